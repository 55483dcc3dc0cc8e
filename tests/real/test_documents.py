"""Documents on each real host."""

import pytest

from everyagent.hosts import catalog
from everyagent.verify.steps import mcp, say, write
from tests.documents import DOCS, decision_body, found_ids, write_decision
from tests.hooks.agent import set_up
from tests.real.hosts import able_to
from tests.real.test_gate import CANNOT_HOLD, WIRED
from tests.real.test_setup import marks
from tests.sync import replace

DECISION = {
    "type": "decision",
    "title": "Pool size",
    "body": decision_body("MARK-decision"),
    "paths": ["sub/**"],
}


def await_server(repo):
    """The scripted model answers before a server can start, and Codex waits only if it is told to."""
    if repo.exists(".codex/config.toml"):
        replace(repo, ".codex/config.toml", '"serve"]', '"serve"]\nrequired = true')


@pytest.mark.parametrize("host", able_to("mcp"))
def test_a_host_calls_the_tools(repo, drive, host):
    await_server(set_up(repo, host))
    if not catalog.find(host).mcp:
        repo.run("init", "--global", "--host", host)
        repo.run("mcp", "add", "--global", "--host", host, "everyagent", "--", "everyagent", "mcp", "serve")
    outcome = drive(
        host,
        mcp("everyagent", "create_document", DECISION),
        mcp("everyagent", "search_documents", {"query": "pool"}),
        mcp("everyagent", "list_documents"),
    )
    assert found_ids(repo, "list") == ["pool-size"]
    assert "MARK-decision" in outcome.results[1]
    assert "Pool size" in outcome.results[2]


@pytest.mark.parametrize("host", WIRED)
def test_a_session_is_bound_by_documents_and_rules(repo, drive, host):
    repo.write(".everyagent/rules/sub.md", "---\npaths: [sub/**]\n---\nMARK-rule\n")
    write_decision(repo, "old", "MARK-superseded", paths="sub/**")
    write_decision(repo, "pool-size", "MARK-decision", paths="sub/**", supersedes="old")
    set_up(repo, host)
    steps = [write(path, "x\n") for path in ("other.txt", "sub/one.txt", "sub/two.txt", f"{DOCS}/direct.md")]
    endings = [say("Should we use Postgres or SQLite for the queue?")] * (1 if host in CANNOT_HOLD else 2)
    outcome = drive(host, *steps, *endings)
    is_late = host == "goose"  # it hears us only at a turn's end
    has_start = "session-start" in catalog.find(host).events.names and not is_late
    assert outcome.heard.count("decision `pool-size`") == has_start
    assert marks(outcome.turns[1].text) == ({"rule": 1} if is_late else {})
    assert ("MARK-decision" in outcome.turns[2].text) != is_late
    assert (outcome.heard.count("MARK-decision"), outcome.heard.count("MARK-superseded")) == (1, 0)
    # Hosts that scope rules themselves mostly do so on a read.
    is_native = catalog.find(host).rules[0].globs_key
    assert outcome.heard.count("MARK-rule") in ((0, 1) if is_native else (1,))
    assert "is not written directly" in outcome.heard
    assert not repo.exists(f"{DOCS}/direct.md")
    assert ("no open decision records" in outcome.heard) == (host not in CANNOT_HOLD)
    if host in CANNOT_HOLD - {"vibe"}:
        assert "Should we use Postgres or SQLite for the queue?" in repo.report("handoff")["questions"]


def test_a_decision_made_in_one_host_binds_another(repo, drive):
    await_server(set_up(repo, "codex", "claude"))
    drive("codex", mcp("everyagent", "create_document", DECISION))
    outcome = drive("claude", write("other.txt", "x\n"), write("sub/one.txt", "x\n"))
    assert ["MARK-decision" in turn.text for turn in outcome.turns] == [False, False, True]


@pytest.mark.parametrize("host", [name for name in WIRED if catalog.find(name).events.also_runs])
def test_a_host_that_also_runs_claude_codes_hooks_hears_of_documents_once(repo, drive, host):
    write_decision(repo, "pool-size", "MARK-decision", paths="sub/**")
    set_up(repo, "claude", host)
    heard = drive(host, write("sub/one.txt", "x\n"), say("Done.")).heard
    assert (heard.count("decision `pool-size`"), heard.count("MARK-decision")) == (1, 1)
