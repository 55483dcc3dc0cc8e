"""What reaches the agent in VS Code, and what its hooks refuse."""

import pytest

from everyagent.verify.driver import free_port
from everyagent.verify.steps import Reply, call, read, say, shell, write
from tests.documents import write_decision
from tests.hooks.agent import CONFLICT, TOKEN, head, set_up
from tests.real import test_own_hooks as own_hooks
from tests.real import test_setup as setup
from tests.real.test_setup import counted, marks
from tests.real.traps import starts

CHOICE = "Should we use Postgres or SQLite for the queue?"


@pytest.mark.parametrize("hand_written", [{}, setup.HAND_WRITTEN], ids=["plain", "hand-written"])
def test_the_setup_arrives_once_beside_every_other_host(repo, drive, hand_written):
    port, log = free_port(), repo.home / "starts.jsonl"
    setup.set_up(repo, setup.PROJECT | hand_written | setup.servers(log, port))
    outcome = drive(read("web/page.tsx"), prompt="/mend 4711", env=setup.TOKENS, port=port)
    assert marks(outcome.heard) == counted("root rule skill agent command" + " claude" * bool(hand_written))
    assert outcome.heard.count("<applyTo>web/**/*.{ts,tsx}</applyTo>") == 1  # the model must open that rule
    assert "4711" in outcome.heard
    assert [start["env"]["TRACKER_TOKEN"] for start in starts(repo, log.name)] == ["tracker-value"]
    assert {sent.headers["authorization"] for sent in outcome.requests if sent.path == "/mcp"} == {
        "Bearer wiki-value"
    }


@pytest.mark.parametrize("hosts", [["vscode"], ["vscode", "copilot", "claude"]], ids=",".join)
def test_the_gate_and_the_documents_bind_a_session(repo, drive, hosts):
    write_decision(repo, "pool-size", "MARK-decision", paths="sub/**")
    before = head(set_up(repo, *hosts))
    repo.write("a.txt", CONFLICT)
    task = {"label": "commit", "type": "shell", "command": "git", "args": ["commit", "-anm", "Bad"]}
    outcome = drive(
        shell("git commit -am Bad --no-verify"),
        call("create_and_run_task", {"workspaceFolder": str(repo.root), "task": task}),
        shell("git commit -am Bad"),
        write("sub/keys.py", f'KEY = "{TOKEN}"\n'),
        Reply(CHOICE, delay=3),  # the editor takes a moment to save
        say(CHOICE),
    )
    assert head(repo) == before
    expected = ["would get around", "would get around", "a.txt:1", "MARK-decision"]
    assert [result.count(words) for result, words in zip(outcome.results, expected, strict=True)] == [1] * 4
    assert [outcome.heard.count(words) for words in ("decision `pool-size`", "MARK-decision")] == [1, 1]
    assert "keys.py:1" in outcome.heard and "no open decision records" in outcome.heard


def test_a_denial_holds_and_a_teams_hook_fires_once(repo, drive):
    repo.write("guard.sh", own_hooks.GUARD)
    repo.write(
        ".everyagent/config.toml",
        'permissions.deny = ["Bash(touch denied:*)"]\n'
        'hooks.guard = { event = "pre-tool", matcher = "Bash|Write|Read", command = "sh guard.sh" }\n',
    )
    repo.run("init", "--host=vscode,copilot")
    outcome = drive(shell("touch denied"), *own_hooks.STEPS)
    assert "the permissions deny" in outcome.results[0] and not repo.exists("denied")
    own_hooks.check(repo, "vscode", outcome)


def test_without_the_program_the_agent_is_told(repo, drive):
    set_up(repo, "vscode")
    (repo.root / ".git/everyagent/program").unlink()
    repo.env["PATH"] = "/usr/bin"
    assert drive(shell("true")).heard.count("commit gate did NOT run") == 1


def test_a_persons_own_denial_holds_in_any_repository(repo, drive):
    repo.write(
        repo.home / ".config/everyagent/.everyagent/config.toml",
        'permissions.deny = ["Bash(touch denied:*)"]\n',
    )
    repo.run("init", "--global", "--host=copilot")  # VS Code runs that host's
    assert "the permissions deny" in drive(shell("touch denied")).results[0]
    assert not repo.exists("denied")
