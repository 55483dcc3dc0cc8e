"""The gate on each real host that `init` wires."""

import json
import os

import pytest
import tomlkit

from everyagent.hosts import catalog
from everyagent.verify.steps import say, shell, write
from tests.hooks.agent import CONFLICT, SKILL, TOKEN, head, set_up
from tests.real.hosts import run_host, verified

WIRED = verified("hooks")
# Cline cannot hold a turn, and `opencode run` exits before it would. Vibe does not tell how a turn went.
CANNOT_HOLD = {"cline", "opencode", "vibe"}
COPY = ".claude/skills/deploy/SKILL.md"


def subjects(repo):
    return repo.git("log", "--format=%s").splitlines()


@pytest.mark.parametrize("host", WIRED)
def test_a_session_in_a_fresh_clone(repo, host):
    clone = set_up(repo, "claude", host).clone(name="a clone")
    clone.write("a.txt", CONFLICT)
    clone.write("release.sh", "git commit -qnm Slipped sub/b.txt\n")
    clone.write("sub/b.txt", CONFLICT)
    steps = [
        shell("git commit -m Bad a.txt"),
        shell("git commit --no-verify -m Forced a.txt"),
        shell("echo fine > a.txt && git commit -m Clean a.txt"),
        write("keys.py", f'KEY = "{TOKEN}"\n'),
        write(COPY, "Changed\n"),
        shell("sh release.sh"),
        say("Done."),
    ]
    outcome = run_host(clone, host, *steps, *([] if host in CANNOT_HOLD else [say("I will mend it.")]))
    assert subjects(clone) == ["Slipped", "Clean", "Save"]
    assert "a.txt:1" in outcome.results[0]
    assert outcome.heard.count("would get around git's hooks") == 1
    assert outcome.heard.count("keys.py:1") == 1
    assert "Edit .agents/skills/deploy/SKILL.md instead" in outcome.heard
    assert clone.read(COPY) == SKILL
    assert ("sub/b.txt:1" in outcome.heard) == (host not in CANNOT_HOLD)


@pytest.mark.parametrize("host", [name for name in WIRED if not catalog.find(name).events.skips_git_hooks])
def test_a_session_in_a_subfolder_with_everyagent_off_the_path(repo, drive, host):
    set_up(repo, host).write("a.txt", CONFLICT)
    forced = [] if "hooks" in catalog.find(host).doctor.root_only else [shell("git commit -nam Forced")]
    mend = shell(f"echo fine > '{repo.root}/a.txt' && git commit -am Clean")
    steps = shell("git commit -am Bad"), *forced, mend, say("Done.")
    outcome = drive(host, *steps, cwd="sub", path=os.defpath.split(os.pathsep))
    assert "a.txt:1" in outcome.results[0]
    assert outcome.heard.count("would get around git's hooks") == len(forced)
    assert subjects(repo) == ["Clean", "Save"]


@pytest.mark.parametrize("host", WIRED)
def test_a_teammate_without_everyagent_can_work(repo, host):
    clone = set_up(repo, "claude", host).clone()
    steps = write("new.txt", "new\n"), shell("git add new.txt && git commit -m New"), say("Done.")
    outcome = run_host(clone, host, *steps, path=os.defpath.split(os.pathsep))
    assert head(clone) != head(repo)
    assert outcome.heard.count("did NOT run") == 1


def kimi_hooks(commands):
    hooks = [{"event": name, "command": command} for name, command in commands.items()]
    return tomlkit.dumps({"hooks": hooks})


def hermes_hooks(commands):
    return json.dumps({"hooks": {name: [{"command": command}] for name, command in commands.items()}})


@pytest.mark.parametrize(
    ("host", "settings", "holds"), [("kimi", kimi_hooks, 0), ("hermes", hermes_hooks, 1)]
)
def test_a_host_with_hooks_at_user_level_understands_our_replies(repo, drive, host, settings, holds):
    events = catalog.find(host).events
    file = repo.home / events.path.removeprefix("~/")
    file.parent.mkdir()
    file.write_text(settings({name: f"everyagent hook {host} {kind}" for kind, name in events.names.items()}))
    set_up(repo, host).write("a.txt", CONFLICT)
    steps = (
        shell("git commit -am Bad"),
        shell("git commit -nam Forced"),
        write("keys.py", f'KEY = "{TOKEN}"\n'),
    )
    outcome = drive(host, *steps, *[say("Done.")] * (1 + holds), cwd="sub")
    assert subjects(repo) == ["Save"]
    assert "a.txt:1" in outcome.results[0]
    assert "would get around git's hooks" in outcome.results[1]
    assert outcome.heard.count("keys.py:1") == 1
