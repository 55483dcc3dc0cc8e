"""What `init` adds for the hooks must be little, and easy to review."""

import json
import re

import pytest

from everyagent.hosts import catalog


def test_a_first_pull_request_is_small(repo):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.commit()
    repo.run("init", "--host=claude,codex,cursor,opencode")
    repo.git("add", "-A")
    rows = [row.split("\t") for row in repo.git("diff", "--cached", "--numstat").splitlines()]
    lines = {path: int(added) + int(deleted) for added, deleted, path in rows}
    assert len(lines) <= 8 and sum(lines.values()) <= 250, lines


def test_every_command_is_one_short_line(template):
    paths = template.git("grep", "-l", "hook.sh", "--", ":!.everyagent", ":!.gitattributes").splitlines()
    commands = []
    for path in paths:
        for line in template.read(path).splitlines():
            quoted = re.search(r'[:=] (".*hook\.sh.*")', line)
            if quoted and not path.endswith(".sh"):
                commands.append(json.loads(quoted[1]))
            elif "hook.sh" in line:
                commands.append(line)
    own_files = {host.events.path for host in catalog.every() if host.events and host.events.layout != "user"}
    assert len(paths) >= len(own_files)
    assert [command for command in commands if len(command) > 120 or "\n" in command] == []


@pytest.mark.parametrize(
    ("options", "more_events", "watches_shell"),
    [
        ("--without=gate,handoff", [], False),
        ("--without=handoff", ["UserPromptSubmit", "Stop"], True),
        ("--without=gate", ["PreCompact", "Stop"], False),
        ("--without=gate,handoff --docs", ["PreCompact", "Stop"], True),
    ],
)
def test_only_the_events_in_use_are_registered(repo, options, more_events, watches_shell):
    repo.run("init", "--host=claude", *options.split())
    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    assert {*hooks} == {"SessionStart", "PreToolUse", "PostToolUse", *more_events}
    assert ("Bash" in hooks["PreToolUse"][0]["matcher"]) == watches_shell
