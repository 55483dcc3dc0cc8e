"""The config's denials and the team's own hooks, through the launcher."""

import json
import os
import re

import pytest

from tests.hooks.agent import Agent, set_up

CONFIG = ".everyagent/config.toml"
DENIALS = """
[mcp.my-db]
command = "db"
[permissions]
deny = ["Bash(rm -rf:*)", "Bash(dd *)", "Read(*.pem)", "Read(~/.ssh/**)", "Edit(./dist)", "mcp__my-db__drop"]
"""


def configured(repo, text, host="copilot"):
    repo.write(CONFIG, text)
    return Agent(set_up(repo, host), host)


def test_denials_apply_in_every_ordinary_spelling_and_nothing_else_is_refused(repo):
    agent = configured(repo, DENIALS)
    refused = ["rm -rf x", "cd a && sudo /bin/rm  -rf x", "bash -c 'rm -rf x'", "dd", "echo $(dd if=a)"]
    refused += ["cat sub/key.pem", "head ~/.ssh/id", "echo x > dist/a.js", "cp a.txt dist/"]
    passed = ["rm -r x", "echo rm -rf x", "git add dist key.pem", "cat dist/a.js", "cp dist/a.js sub/dist"]
    assert [command for command in refused + passed if agent.before_shell(command)] == refused
    assert agent.send("pre-tool", "view", {"path": "sub/key.pem"})["permissionDecision"] == "deny"
    assert agent.write_event("pre-tool", "dist/deep/a.js")["permissionDecision"] == "deny"
    assert "mcp__my-db__drop" in agent.send("pre-tool", "my-db-drop", {})["permissionDecisionReason"]
    assert agent.send("pre-tool", "my-db-select", {"query": "drop"}) == {}


def hook(event, command, extra=""):
    return f'[hooks.mine]\nevent = "{event}"\ncommand = {json.dumps(command)}\n{extra}'


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("""echo '{"decision": "block", "reason": "No."}'""", {"permissionDecisionReason": "No."}),
        ("""echo '{"hookSpecificOutput": {"additionalContext": "Note."}}'""", {"additionalContext": "Note."}),
        ("""echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'""", {}),
        ("echo broke >&2; exit 1", {"additionalContext": "did NOT check this. It exited 1. broke"}),
        ("sleep 9", {"additionalContext": "did not finish in time"}),
    ],
)
def test_a_team_hooks_answer_is_translated_for_the_host(repo, command, reply):
    got = configured(repo, hook("pre-tool", command, "timeout = 0.5")).send("pre-tool", "any_tool", {})
    assert bool(got) == bool(reply) and all(text in got[key] for key, text in reply.items())


def test_a_hook_runs_only_once_sync_has_shown_it(repo):
    configured(repo, hook("session-start", "touch first"))
    clone = repo.clone()
    assert "does NOT run" in Agent(clone, "copilot").send("session-start")["additionalContext"]
    assert "touch first" in clone.run("sync").stdout
    clone.write(CONFIG, clone.read(CONFIG) + hook("session-start", "touch second").replace("mine", "more"))
    Agent(clone, "copilot").send("session-start")
    assert clone.exists("first") and not clone.exists("second")


def test_a_stop_hook_is_told_when_it_has_already_made_the_agent_continue(repo):
    agent = configured(
        repo, hook("stop", """grep -q '"stop_hook_active": true' || { echo Test it. >&2; exit 2; }""")
    )
    assert [agent.send("stop").get("reason") for _ in range(3)] == ["Test it.", None, "Test it."]


def test_denials_apply_in_a_host_where_each_tool_is_an_event(repo):
    agent = configured(repo, DENIALS, "windsurf")
    drop = {"mcp_server_name": "my-db", "mcp_tool_name": "drop", "mcp_tool_arguments": {}}
    calls = [("pre_mcp_tool_use", drop), ("pre_read_code", {"file_path": str(repo.root / "key.pem")})]
    assert [agent.send("pre-tool", *call)["status"] for call in calls] == [2, 2]
    assert agent.send("pre-tool", "pre_mcp_tool_use", drop | {"mcp_tool_name": "drop_hint"}) == {}


def test_a_denial_that_a_hook_cannot_recognise_is_reported(repo):
    repo.write(CONFIG, DENIALS)
    notes = [
        note for note in repo.report("init", "--host=vscode")["notes"] if note["feature"] == "permissions"
    ]
    assert [(note["names"], "NOT enforced" in note["text"]) for note in notes] == [
        (["deny mcp__my-db__drop"], True)
    ]


def pull_a_blocking_hook(repo):
    """Returns a teammate's clone, which has never run everyagent."""
    configured(repo, DENIALS + hook("pre-tool", "exit 2"), "cline")
    repo.run("init", "--host=claude")
    repo.commit()
    return repo.clone()


def test_status_names_the_hooks_and_denials_that_are_not_in_force(repo):
    clone = pull_a_blocking_hook(repo)
    assert "hook mine: not trusted in this clone" in clone.run("status").stdout
    missing = clone.report("status", env={"PATH": os.defpath})["not_in_force"]
    assert {"hook mine", "deny Bash(dd *)"} <= {one["name"] for one in missing}
    assert not [one for one in missing if one["reason"].startswith("in claude")]
    clone.run("sync")
    assert "NOT in force" not in clone.run("status", env={"PATH": os.defpath}).stdout
    clone.run("init", "--host=zed")
    assert "hook mine: in zed: " in clone.run("status").stdout


def test_without_the_program_the_notice_names_the_hooks_and_denials(repo):
    reply = Agent(pull_a_blocking_hook(repo), "claude", env={"PATH": os.defpath}).send("session-start")
    assert re.search(r"hooks are NOT in force.*`mine`.*denials .*`Bash\(dd \*\)`", reply["additionalContext"])


def test_the_teams_text_in_the_launcher_stays_text(repo):
    name = 'it\'s "$(touch ran)" `touch ran` %s \\ @NOTICE_CASES@\ntouch ran é'
    configured(repo, f'[hooks.{json.dumps(name)}]\nevent = "stop"\ncommand = "true"\n')
    clone = repo.clone()
    assert (
        name in Agent(clone, "copilot", env={"PATH": os.defpath}).send("session-start")["additionalContext"]
    )
    assert not clone.exists("ran")
