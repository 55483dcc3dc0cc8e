"""What real sessions are like, each case in a small transcript."""

import json

import pytest

from everyagent.sessions import brief, brief_markdown
from tests.sessions.transcripts import Claude, Codex, Cursor, OlderCodex

REJECTED = "The user doesn't want to proceed with this tool use."


@pytest.fixture
def build(repo, monkeypatch):
    """Builds the brief in this process, which is much quicker than the command."""
    monkeypatch.setattr("os.environ", repo.env)
    return lambda **options: brief.build(str(repo.root), **options)


def said(found):
    return [message.text for message in found.conversation]


def test_a_codex_fork_or_rewind_keeps_what_came_before(repo, build):
    first = Codex(repo).prompt("Rename the button").reply("Done.")
    point = first.here()
    first.prompt("Make it blink").reply("It blinks.").age(60)
    rewound = (
        Codex(repo, thread=first.id, history_base=point).prompt("Make it red").reply("It is red.").age(30)
    )
    fork = Codex(repo, history_base=rewound.here()).prompt("Now try green")
    found = build()
    assert (found.request, said(found)) == (
        "Now try green",
        ["Rename the button", "Done.", "Make it red", "It is red."],
    )
    assert build(session=first.id).corrections == ["Make it red"]
    assert [one["session"] for one in repo.report("sessions", "list")["sessions"]] == [fork.id, first.id]


def test_codexs_older_format_has_commands_too(repo, build):
    session = OlderCodex(repo).prompt("Add a CSV export")
    session.shell("pytest", "Wall time: 1\nProcess exited with code 1\nOutput:\nno header")
    session.shell("rm -rf build", "exec command rejected by user")
    found = build()
    assert (found.failure.command, found.failure.output) == ("pytest", "no header")
    assert "rm -rf" not in brief_markdown.render(found)


def test_codexs_plan_inside_a_script(repo, build):
    steps = """{step:"Test \\"it\\"",status:"in_progress"},{status:'completed',"step":`Write`}"""
    script = "await tools.update_plan({plan:[" + steps + "]})"
    Codex(repo).prompt("Add it").add(
        {"payload": {"type": "custom_tool_call", "name": "exec", "input": script}}
    )
    assert [(step.text, step.state) for step in build().plan] == [('Test "it"', "doing"), ("Write", "done")]


def test_a_newest_session_that_cannot_be_read_is_named(repo):
    Claude(repo).prompt("An older task").age(60)
    unknown = Codex(repo).add({"payload": {"type": "a-later-format", "text": "The newer task"}})
    folder = repo.home / ".claude/projects" / str(repo.root).replace("/", "-")
    folder.mkdir()
    (folder / "garbled.jsonl").write_bytes(b"\xff\0 not JSON")
    text = repo.run("handoff").stdout
    assert f"Newer work may be missing: {unknown.path} could not be read" in text and "garbled.jsonl" in text
    assert "a format that this release" in repo.run("handoff", "--session", unknown.id, expect=2).stderr


# The commands in order, where `!` marks one that failed; and the failure that is still open.
RUNS = [
    (["!make lint 2>&1", "make fmt && make lint 2>&1 | tail -5"], None),
    (["!go test ./a -run TestOne", "mise run test:ci"], None),
    (["!go build ./...", "go test ./..."], None),
    (["!npm test", "git commit -am 'Fix'"], None),
    (["!ls missing", "!cd a && grep -r x . | head", "!gh pr view 1"], None),
    (["!git push", "git pull --rebase"], None),
    (["!T=$(git tag | head); cat missing"], None),
    (["!go test", "python3 - <<'EOF'\nedit()\nEOF\ngo test ./..."], None),
    (["!git push", "git status"], "git push"),
    (["!pytest", "ruff check", "cat tests/test_a.py", "git add tests"], "pytest"),
    (["pytest -q", "!CI=1 pytest -x"], "CI=1 pytest -x"),
]


def test_only_a_failure_that_is_still_open_is_shown(repo, build):
    for commands, still_open in RUNS:
        session = Claude(repo).prompt("Add a CSV export")
        for command in commands:
            session.shell(command.removeprefix("!"), "output", failed=command.startswith("!"))
        failure = build(session=session.id).failure
        assert (failure and failure.command) == still_open, commands
    missing = Claude(repo).prompt("Review it").shell("go test", "bash: go: command not found", failed=True)
    assert not build(session=missing.id).failure
    session = Claude(repo).prompt("Fix it").shell("go test | tail", "--- FAIL: TestOne")
    session.call("Edit", {"file_path": "a.go"})
    assert build(session=session.id).failure.edited_since
    assert not build(session=session.reply("That one is flaky.").id).failure
    session.shell("make lint", failed=True).reply("One warning is left.").prompt("Now something else")
    assert build(session=session.id).failure and not build(session=session.shell("ls").id).failure


def test_a_command_that_did_not_run_is_never_offered(repo, build):
    session = Claude(repo).prompt("Clean up")
    for number, reason in enumerate(
        [REJECTED, "<tool_use_error>Sibling", "Exit code 137\n[Request interrupted"]
    ):
        session.shell(f"make test-danger{number}", reason, failed=True)
    session.shell("make test-danger3", None)
    result = {"type": "tool_result", "tool_use_id": session.last_call, "content": "No.", "is_error": True}
    session.message("user", [result], toolUseResult="Error: No.").shell("make test-danger4", None)
    assert "danger" not in json.dumps(repo.report("handoff"))


def test_the_current_request_leads_with_what_it_answers(repo, build):
    options = "The cause is the retry in pay.py. A lock did not help: there are two servers."
    options += "\n1. Drop it\n2. Send a key"
    session = Claude(repo).prompt("where were we").reply("The invoice page.").prompt("Build the invoice page")
    session.reply("Built.").prompt("Stop the duplicate orders").reply(options).prompt("go with 2")
    session.call("Read", {"file_path": "pay.py"}).reply("Now the handlers:")
    found = build()
    assert (found.request, found.goal, found.cut_off) == ("go with 2", "Build the invoice page", True)
    assert said(found)[-2:] == ["Stop the duplicate orders", options]
    assert (found.steps, found.files_read) == (["Read pay.py"], ["pay.py"])
    assert build(session=session.prompt("please continue").id).request == "go with 2"
    assert build(session=session.reply("Shall I commit?").prompt("yes").id).request == "yes"
    for number in range(40):
        session.reply(f"Step {number}. " + "More words. " * 40).prompt(f"Now do step {number}")
    found = build()
    assert (found.findings, found.dead_ends) == (
        ["The cause is the retry in pay.py."],
        ["A lock did not help: there are two servers."],
    )


def test_a_message_typed_during_a_turn_is_the_request(repo, build):
    session = Claude(repo).prompt("Write the lexer").shell("ls")
    session.add({"type": "queue-operation", "operation": "enqueue", "content": "In C, please"})
    session.add({"type": "queue-operation", "operation": "remove"}).reply("In C, then.")
    assert (build().request, build().goal) == ("In C, please", "Write the lexer")


def test_a_compaction_summary_fills_spare_room(repo, build):
    session = Claude(repo).prompt("Fix the flaky test").reply("Looking.")
    session.prompt("Findings: the clock is mocked twice.", isCompactSummary=True).shell("ls")
    assert (build().summary, build().request) == (
        "Findings: the clock is mocked twice.",
        "Fix the flaky test",
    )


def test_the_hosts_own_text_is_not_the_users(repo, build):
    session = Claude(repo).prompt("Operation stopped by hook: another session is active.").prompt("Rename it")
    answer = (
        'User has answered your questions: "Alias?"="No", "Tests?"="Yes". You can now continue with them.'
    )
    session.call("AskUserQuestion", {"questions": [{"question": "Alias?"}, {"question": "Tests?"}]}, answer)
    session.reply("Renamed.").prompt("<bash-input>git add .</bash-input>")
    session.prompt("A task has ended", origin={"kind": "task-notification"})
    found = build()
    assert (found.goal, found.request, found.corrections) == (
        "Rename it",
        "Rename it",
        ["(Asked: Alias?) No\n(Asked: Tests?) Yes"],
    )


def test_plan_mode_is_followed_to_the_session_that_made_the_plan(repo, build):
    earlier = (
        Claude(repo)
        .prompt("Prices load slowly")
        .call("ExitPlanMode", {"plan": "Add a cache"}, REJECTED, True)
    )
    pointer = (
        f"If you need specific details from before exiting plan mode, read it at: {earlier.age(60).path}"
    )
    session = Claude(repo).prompt(f"Implement the following plan:\n\nAdd a cache\n\n{pointer}")
    session.call("Edit", {"file_path": f"{repo.home}/.claude/plans/blue-fox.md"}).call(
        "Edit", {"file_path": "cache.py"}
    )
    found = build()
    assert (found.goal, found.request) == (
        "Prices load slowly",
        "Implement the following plan:\n\nAdd a cache",
    )
    assert (found.files, len(found.sessions)) == (["cache.py"], 2)


def test_the_persons_work_wins_over_a_background_run_and_a_quick_question(repo, build):
    work = Claude(repo).prompt("Add a CSV export").reply("Written; tests are next.").age(60)
    Claude(repo).prompt("Check this diff", entrypoint="sdk-py").call("StructuredOutput", {}).age(30)
    question = Codex(repo).prompt("what does git add -p do?").reply("It stages parts.")
    found = build()
    assert found.request == "Add a CSV export"
    assert f"2 newer sessions passed over (codex {question.id}, a quick question)" in found.picked
    work.age(4 * 24 * 3600)
    assert build().request == "what does git add -p do?"


def test_cursor_records_no_results_so_its_commands_are_not_offered(repo, build):
    session = Cursor(repo).prompt("Write the lexer").call("StrReplace", {"path": f"{repo.root}/lexer.py"})
    session.call("Shell", {"command": "rm -rf build"}).add({"type": "turn_ended", "status": "aborted"})
    found = build()
    assert (found.files, found.cut_off, found.sessions[0].started) == (["lexer.py"], True, 1787601660)
    assert "rm -rf" not in brief_markdown.render(found)
    assert "cannot be started" in repo.run("resume", "cursor", "--dry-run").stderr
