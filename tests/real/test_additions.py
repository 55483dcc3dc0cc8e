"""What a person adds in one clone reaches the real hosts once, beside the team's setup."""

import sys

import pytest

from everyagent.verify import mock_mcp_server
from everyagent.verify.steps import shell
from tests.real.test_setup import counted, echo, marks, set_up

TEAM = {"AGENTS.md": "Use pnpm. MARK-root\n", ".everyagent/rules/tone.md": "Be brief. MARK-rule\n"}
HOSTS = ["claude", "codex", "opencode", "cline", "copilot", "crush", "kilo", "pi", "qwen"]


@pytest.mark.parametrize("host", HOSTS)
def test_a_personal_rule(repo, drive, host):
    set_up(repo, TEAM)
    repo.commit()
    repo.write(".everyagent/rules/me.local.md", "Call me Sam. MARK-mine\n")
    repo.run("sync")
    assert repo.git("status", "--porcelain") == ""
    assert marks(drive(host).turns[0].text) == counted("root rule mine")


@pytest.mark.parametrize("host", ["claude", "codex", "opencode", "kilo"])
def test_a_personal_host_with_a_personal_server(repo, drive, host, tmp_path):
    for path, text in TEAM.items():
        repo.write(path, text)
    repo.run("init", "--host=gemini")
    repo.commit()
    server = f"command = '{sys.executable}'\nargs = ['{mock_mcp_server.__file__}', '{tmp_path}/log']\n"
    repo.write(".everyagent/config.local.toml", f"hosts = ['{host}']\n[mcp.notes]\n{server}")
    repo.run("sync")
    assert repo.git("status", "--porcelain") == ""
    outcome = drive(host, echo(host, "notes"), shell("git commit --no-verify --allow-empty -m Unchecked"))
    assert "Unchecked" not in repo.git("log")  # Our hooks run in an added host too.
    assert marks(outcome.turns[0].text) == counted("root rule")
    assert "echo: notes" in outcome.heard
