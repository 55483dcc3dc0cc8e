"""What `sync` writes for documents, and how a scoped rule gets to each host once."""

import json
import os
import pty
import subprocess

import pytest

from tests.documents import write_decision
from tests.hooks.agent import Agent
from tests.sync import files_containing, replace

OURS = {"command": "everyagent", "args": ["mcp", "serve"]}
RULE = "---\npaths: [src/db/**]\n---\nMARK-rule\n"


def test_init_adds_the_server_and_the_hint_and_remove_deletes_them(repo):
    repo.write("AGENTS.md", "Be brief.\r\n")
    before = repo.snapshot()
    output = repo.run("init", "--docs", "--host=claude", "--host=hermes").stdout
    assert "mcp add --global --host hermes everyagent -- everyagent mcp serve" in " ".join(output.split())
    assert json.loads(repo.read(".mcp.json")) == {"mcpServers": {"everyagent": OURS}}
    assert repo.read("AGENTS.md").startswith("Be brief.\r\n\r\n<!-- everyagent:begin docs -->\r\n")
    once = repo.snapshot()
    repo.run("init", "--host=claude")
    assert repo.snapshot() == once
    repo.run("remove", "--all")
    assert repo.snapshot() == before


def test_one_setting_switches_it_all_off(project, claude):
    write_decision(project, "pool", paths="src/**", related="nobody")
    replace(project, ".everyagent/config.toml", "without = []", 'without = ["docs"]')
    project.run("sync")
    assert (project.read("AGENTS.md"), files_containing(project, '"serve"')) == ("Be brief.\n", [])
    assert claude.send("session-start") == claude.write_event("pre-tool", ".everyagent/docs/x.md") == {}
    assert "switched off" in project.run("docs", "list", expect=2).output
    project.run("check", "--all")


@pytest.mark.parametrize(("answer", "has_server"), [(b"y\n", True), (b"\n", False)])
def test_init_asks_on_a_terminal(repo, answer, has_server):
    ours, theirs = pty.openpty()
    os.write(ours, answer + b"n\n")
    streams = {"stdin": theirs, "stdout": theirs}
    subprocess.run(
        ["everyagent", "init", "--host=zed"], cwd=repo.root, env=repo.env, check=True, timeout=60, **streams
    )
    assert bool(files_containing(repo, '"serve"')) == has_server


def test_a_new_project_gets_nothing_for_documents_until_it_has_one(repo):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.run("init", "--host=claude")
    repo.commit()
    agent = Agent(repo, "claude")
    choice = {"last_assistant_message": "Should we use Postgres or SQLite for the queue?"}
    assert (repo.read("AGENTS.md"), repo.exists(".mcp.json")) == ("Be brief.\n", False)
    assert agent.send("stop", **choice) == {}
    refusal = agent.write_event("pre-tool", ".everyagent/docs/x.md")["permissionDecisionReason"]
    assert "`everyagent docs new" in refusal and "mcp__" not in refusal

    assert "Run `everyagent sync`" in repo.run("docs", "new", "note", "One", "--body=x").stdout
    assert "sync" not in repo.run("docs", "new", "note", "Two", "--body=x").stdout
    assert "no open decision" in agent.send("stop", **choice)["reason"]
    repo.git("add", "-A")
    assert "Run `everyagent sync`" in repo.call("git", "commit", "-m", "Add notes", expect=1).output
    repo.run("sync")
    repo.git("add", "-A")
    repo.git("commit", "-m", "Add notes")
    assert "search_documents" in repo.read("AGENTS.md")
    assert json.loads(repo.read(".mcp.json")) == {"mcpServers": {"everyagent": OURS}}


def test_a_waiting_project_starts_with_an_option_or_a_folder_of_its_own(repo):
    repo.run("init", "--host=claude")
    repo.commit()
    clone = repo.clone()
    repo.run("init", "--docs")
    replace(clone, ".everyagent/config.toml", "[docs]", '[docs]\nfolders = ["adr"]')
    clone.run("sync")
    assert repo.exists(".mcp.json") and clone.exists(".mcp.json")


def test_a_config_without_the_key_keeps_the_server(repo):
    repo.write(".everyagent/config.toml", 'hosts = ["claude"]\n')
    repo.run("init", "--host=codex")
    assert files_containing(repo, '"serve"') == [".codex/config.toml", ".mcp.json"]


def test_our_server_is_not_adopted_when_the_lock_is_lost(project):
    (project.root / ".everyagent/lock.json").unlink()
    project.run("init")
    assert project.report("mcp", "list") == {"servers": {}}


def test_agents_md_is_made_only_for_documents_and_hides_nothing(repo):
    repo.run("init", "--docs", "--host=gemini", "--host=pi", "--without=gate")
    assert not repo.exists("AGENTS.md")
    write_decision(repo, "first")
    repo.run("sync")
    assert "search_documents" in repo.read("AGENTS.md")
    repo.run("sync", "--check")
    repo.write("CLAUDE.md", "Plan first.\n")
    repo.run("sync")
    assert not repo.exists("AGENTS.md")
    repo.run("sync", "--check")


def test_a_scoped_rule_reaches_each_host_once(project):
    def hook_reply(host):
        return json.dumps(Agent(project, host).write_event("pre-tool", "src/db/pool.py"))

    project.write(".everyagent/rules/db.md", RULE)
    project.write(".clinerules/own.md", RULE.replace("MARK-rule", "MARK-own"))
    project.run("init")
    assert files_containing(project, "MARK-rule") == [".claude/rules/db.md", ".everyagent/rules/db.md"]
    assert "`src/db/**`" in project.read(".codex/config.toml")
    assert ".everyagent/rules/db.md" in project.read(".codex/config.toml")
    assert [hook_reply(host).count("MARK-") for host in ("claude", "codex", "cline")] == [0, 2, 1]
    assert "MARK-own" in project.read(".clinerules/own.md")
    project.run("init", "--without=docs")
    assert ("MARK-rule" in project.read(".codex/config.toml"), hook_reply("codex")) == (True, "{}")
