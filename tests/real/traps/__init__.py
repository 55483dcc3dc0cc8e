"""Setups that a host silently gets wrong. The real host must show each error, and `doctor` must name it.

Starting a host is slow, so one test often holds several.
"""

import json
import sys

from everyagent.verify import mock_mcp_server
from everyagent.verify.steps import shell
from tests.doctor.helpers import SKILL, findings

RULE = {".everyagent/rules/tone.md": "Write short sentences. MARK-rule\n"}
OUR_SKILL = {".agents/skills/deploy/SKILL.md": SKILL.format("MARK-skill")}
AGENT = "---\nname: {0}\ndescription: MARK-{0}\n{1}---\n{2}\n"
FORCE = shell("git commit --no-verify --allow-empty -m Forced")
TOKEN = {"TOKEN": "the-value"}


def server(repo, name, **more):
    return {"command": sys.executable, "args": [mock_mcp_server.__file__, str(repo.home / name)], **more}


def servers(repo, *names, **more):
    return {"mcpServers": {name: server(repo, name, **more) for name in names}}


def starts(repo, name):
    log = repo.home / name
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def was_forced(repo):
    return "Forced" in repo.git("log", "--all", "--format=%s")


def hook(command, **more):
    return [{"hooks": [{"type": "command", "command": command, **more}]}]


def apart_from_trust(repo, **call):
    """The driver grants trust for one run, and leaves no record of it."""
    return [finding for finding in findings(repo, **call) if finding["check"] != "trust"]


def declare(repo, text):
    """Adds tables to the config, and syncs."""
    repo.write(".everyagent/config.toml", repo.read(".everyagent/config.toml") + text)
    repo.run("sync")


def team_hook(repo, event):
    """It adds its event's name to the file `fired` in HOME."""
    return f'[hooks.{event}]\nevent = "{event}"\ncommand = "echo {event} >> {repo.home}/fired"\n'


def fired(repo):
    return set((repo.home / "fired").read_text().split())


def passed(repo, *names):
    """The variable `T` as each of these servers got it."""
    return [starts(repo, name)[0]["env"].get("T") for name in names]


def plugin_that_touches(repo, name):
    return (
        f'import fs from "node:fs"; fs.writeFileSync("{repo.home}/{name}", ""); export default () => ({{}});'
    )
