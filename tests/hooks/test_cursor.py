"""Cursor cannot be run here, so these tests send what its manual and its bundle show."""

import json

import pytest

from tests.hooks.agent import Agent, set_up

CONFIG = ".everyagent/config.toml"
BYPASS = {"command": "git commit -n"}


def send(repo, command, payload, transport="here-document"):
    text = json.dumps(payload | {"cursor_version": "3.0", "workspace_roots": [str(repo.root)]})
    if transport == "here-document":
        command, text = f"{command} <<'CURSOR_HOOK_EOF'\n{text}\nCURSOR_HOOK_EOF", ""
    env = {"CLAUDE_PROJECT_DIR": str(repo.root)}
    return json.loads(repo.call("sh", "-c", command, stdin=text, env=env).output or "{}")


def command_in(repo, path, event):
    entry = json.loads(repo.read(path))["hooks"][event][-1]
    return entry.get("hooks", [entry])[0]["command"]


def test_every_entry_that_cursor_runs_gets_its_payload_both_ways(repo):
    set_up(repo, "claude")
    repo.write(repo.home / ".config/everyagent" / CONFIG, '[permissions]\ndeny = ["Bash(git commit *)"]\n')
    repo.run("init", "--global", "--host=cursor")
    repo.run("plugin", "install", "--host=cursor")
    commands = [
        command_in(repo, ".claude/settings.json", "PreToolUse"),
        command_in(repo, repo.home / ".cursor/hooks.json", "preToolUse"),
        command_in(repo, repo.home / ".cursor/plugins/local/everyagent/hooks/hooks.json", "preToolUse"),
    ]
    for command in commands:
        for transport in ("here-document", "stdin"):
            reply = send(repo, command, {"tool_name": "Shell", "tool_input": BYPASS}, transport)
            assert reply["permission"] == "deny", command


def test_claude_codes_entries_and_an_adopted_hook_do_not_act_twice(repo):
    theirs = {"hooks": [{"type": "command", "command": "touch ran"}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [theirs]}}))
    set_up(repo, "claude", "cursor")
    own, claudes = (
        command_in(repo, ".cursor/hooks.json", "preToolUse"),
        command_in(repo, ".claude/settings.json", "PreToolUse"),
    )
    write = {"tool_name": "Write", "tool_input": {"file_path": ".git/config"}}
    assert (send(repo, claudes, write), send(repo, own, write)["permission"]) == ({}, "deny")
    assert send(repo, own, {"tool_name": "Shell", "tool_input": {"command": "ls"}}) == {}
    assert not repo.exists("ran")


@pytest.mark.parametrize("rule", ["mcp__db__drop", "mcp__db"])
def test_an_mcp_call_is_checked_once_at_the_event_that_names_its_server(repo, rule):
    hook = '[hooks.log]\nevent = "pre-tool"\nmatcher = "^mcp__"\ncommand = "cat >> log"\n'
    repo.write(CONFIG, f'[permissions]\ndeny = ["{rule}"]\n{hook}')
    agent = Agent(set_up(repo, "cursor"), "cursor")
    command = command_in(repo, ".cursor/hooks.json", "beforeMCPExecution")
    call = {"tool_name": "drop", "tool_input": '{"table": "a"}', "command": "npx server"}
    assert send(repo, command, call | {"mcp_server_name": "db"})["permission"] == "deny"
    assert send(repo, command, call | {"mcp_server_name": "other"}) == {}
    assert agent.send("pre-tool", "MCP:drop", {"table": "a"}) == {}
    logged = json.loads(repo.read("log"))
    assert (logged["tool_name"], logged["tool_input"]) == ("mcp__other__drop", {"table": "a"})
