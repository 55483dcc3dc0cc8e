"""`context`, the budget, and what `init` and `sync` say of a larger start."""

import sys

from everyagent.verify import mock_mcp_server
from tests.doctor.helpers import findings, write
from tests.sessions.transcripts import Claude

SKILL = "---\nname: {0}\ndescription: {1}\n---\n" + "A long body that is not loaded. " * 50
PARAGRAPH = "Keep each migration append-only, because the replicas replay them in order. " * 4
FILES = {
    "AGENTS.md": f"{PARAGRAPH}\n\n@docs/style.md\n",
    "docs/style.md": "Write short sentences. " * 100,
    "api/first.sql": "",
    "api/AGENTS.md": "Validate input.\n",
    ".everyagent/rules/sql.md": '---\npaths: ["api/**/*.sql"]\n---\n' + "Name each index. " * 40,
    ".agents/skills/deploy/SKILL.md": SKILL.format("deploy", "Deploys the shop"),
    ".everyagent/agents/critic.md": "---\ndescription: Reviews\n---\nReview it.\n",
}


def set_up(repo, *hosts, files=FILES):
    write(repo, files)
    return repo.run("init", *(f"--host={host}" for host in hosts)).output


def rows(section):
    return [(row["kind"], row["path"]) for row in section["sources"] if row["kind"] != "host"]


def test_the_start_and_a_path(repo):
    set_up(repo, "claude", "codex")
    before = repo.snapshot()
    claude, codex = repo.report("context", "new.sql", cwd="api")["hosts"]
    assert rows(claude["start"]) == [
        ("import", "docs/style.md"),
        ("instructions", "AGENTS.md"),
        ("subagent", ".claude/agents/critic.md"),
        ("skill", ".claude/skills/deploy/SKILL.md"),
    ]
    assert rows(claude["path"]) == [("rule", ".claude/rules/sql.md"), ("instructions", "api/AGENTS.md")]
    assert rows(codex["start"])[0] == ("rule", ".codex/config.toml")
    assert rows(codex["path"]) == [
        ("everyagent", ".everyagent/rules/sql.md"),
        ("instructions", "api/AGENTS.md"),
    ]
    assert claude["twice"] == codex["twice"] == []

    output = repo.run("context", "--host", "codex", "api").output
    assert "█" * 20 in output and "1% of its limit for AGENTS.md, 32,768 bytes" in output
    assert "only if it is started in api" in output and "claude" not in output
    assert "outside the project" in repo.run("context", "..", expect=2).output
    assert repo.snapshot() == before


def test_before_init_with_repeated_text_and_the_users_own_setup(repo):
    write(
        repo,
        {
            "CLAUDE.md": PARAGRAPH,
            ".claude/rules/db.md": f"# Data\n\n{PARAGRAPH}",
            ".claude/rules/x.md": "---\n",
        },
    )
    write(
        repo,
        {"~/.claude/CLAUDE.md": "Be brief.", "~/.claude/skills/own/SKILL.md": SKILL.format("own", "Mine")},
    )
    output = repo.run("context", "--host=claude").output
    assert "Twice: 76 tokens of CLAUDE.md are also in .claude/rules/db.md" in output and "~/" not in output
    found = rows(repo.report("context", "--host=claude", "--user")["hosts"][0]["start"])
    assert {("instructions", "~/.claude/CLAUDE.md"), ("skill", "~/.claude/skills/own/SKILL.md")} < {*found}


def test_our_own_additions_and_servers_only_on_request(repo):
    set_up(repo, "claude")
    repo.run("docs", "new", "guide", "Deploying", "--status=accepted", "--body=Tag first.")
    repo.run("mcp", "add", "tracker", "--", sys.executable, mock_mcp_server.__file__, repo.home / "log")
    repo.run("mcp", "add", "broken", "--", "sh", "-c", "touch started")
    found = rows(repo.report("context")["hosts"][0]["start"])
    assert {("everyagent", "the hint about documents"), ("everyagent", "the list of documents")} < {*found}
    assert not repo.exists("started")

    sources = repo.report("context", "--mcp")["hosts"][0]["start"]["sources"]
    servers = {row["name"]: row for row in sources if row["kind"] == "server"}
    assert servers["everyagent"]["tokens"] > servers["tracker"]["tokens"] > 0
    assert servers["broken"]["note"].startswith("NOT COUNTED")


def test_a_budget_fails_doctor_and_the_gate_reports_growth_beyond_it(repo):
    set_up(repo, "claude")
    config = repo.read(".everyagent/config.toml")
    repo.write(".everyagent/config.toml", f"{config}\n[gate.context]\nmax_tokens = 1000\n")
    repo.commit()
    assert findings(repo) == []

    repo.write("docs/style.md", "Write short sentences. " * 200)
    assert [(one["code"], one["host"], one["level"]) for one in findings(repo)] == [
        ("over-budget", "claude", "problem")
    ]
    assert "[context, does not block] The budget is 1,000" in repo.call("git", "commit", "-am", "More").output

    repo.write("docs/style.md", "Write short sentences. " * 190)
    assert "context" not in repo.call("git", "commit", "-am", "Less").output


def test_init_and_sync_say_when_a_start_grows_much(repo):
    rule = "---\nalwaysApply: true\n---\n" + "Prefer small functions. " * 1000
    output = set_up(repo, "claude", "cursor", files={"AGENTS.md": "Hi.\n", ".cursor/rules/big.mdc": rule})
    assert "claude now starts with 6," in output and "cursor now" not in output

    repo.write(".everyagent/rules/small.md", "Be kind.\n")
    assert "now starts" not in repo.run("sync").output
    repo.write(".everyagent/rules/small.md", "Be kind. " * 4000)
    assert [one["host"] for one in repo.report("sync")["growth"]] == ["claude", "cursor"]

    repo.write(".everyagent/rules/small.md", "Be kind. " * 4001)
    imports = repo.run("sync", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "context.growth" in imports and "context.loads" not in imports and "markdown_it" not in imports


def test_what_costs_tokens_and_was_never_used(repo):
    set_up(repo, "claude", "codex")
    Claude(repo).prompt("Ship it").call("Skill", {"skill": "deploy"})
    claude, codex = repo.report("context", "--unused")["hosts"]
    assert claude["unused"]["names"] == ["subagent critic"] and codex["unused"]["names"] == []
    assert "Never used in 1 session: subagent critic" in repo.run("context", "--unused").output
