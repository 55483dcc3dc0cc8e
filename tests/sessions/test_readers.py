import json
import random
import sqlite3

import pytest

from everyagent.sessions import brief, brief_markdown
from everyagent.sessions.finder import BRIEF_WINDOW
from everyagent.sessions.readers import json_records
from everyagent.support.errors import UserError
from tests.scratch import Repo, snapshot
from tests.sessions.transcripts import FORMATS, Aider, Claude, Codex, Database, Hermes, OpenCode


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_gives_the_users_words_and_changes_no_host_file(repo, kind):
    session = kind(repo).prompt("Write the lexer").reply("Begun.").prompt("Use tabs").reply("Tabs it is.")
    if hasattr(session, "prompt_and_rewind"):
        session.prompt_and_rewind("Delete everything")
    if session.path.suffix == ".jsonl":
        session.add({"type": "from-the-future"}).reply("Tabs it is.")
        session.path.write_text(session.path.read_text() + '{"type":"user","message":{"content":"Half a li')
    before = snapshot(repo.home)
    found = repo.report("handoff")
    assert (found["goal"], found["corrections"]) == ("Write the lexer", ["Use tabs"])
    assert (found["reply"], found["cut_off"]) == ("Tabs it is.", False)
    assert snapshot(repo.home) == before
    (hit,) = repo.report("sessions", "search", "tabs")["hits"]
    assert (hit["session"], hit["turn"], hit["excerpt"]) == (found["sessions"][0]["id"], 2, "Use tabs")


def test_injected_text_compaction_and_subagents_are_not_the_user(repo):
    session = Claude(repo).prompt("<command-name>/model</command-name><command-args>big</command-args>")
    session.prompt("<system-reminder>\nBe brief\n</system-reminder>\nWrite the lexer").reply("Begun.")
    session.prompt("Hook feedback", isMeta=True).prompt("A subagent's task", isSidechain=True)
    session.last = None
    session.node(type="system", subtype="compact_boundary").prompt("A summary", isCompactSummary=True)
    session.prompt("[Request interrupted by user]").prompt("continue").reply("Done.")
    session.prompt("everyagent: a commit was not checked by the gate", gitBranch="\ud800")
    session.node(attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "Use tabs"})
    Codex(repo, source={"subagent": "review"}).prompt("Review it")
    found = repo.report("handoff")
    assert (found["goal"], found["corrections"]) == ("Write the lexer", ["Use tabs"])


def test_prompts_plans_and_rewinds_count_in_the_middle_of_a_long_transcript(repo):
    session = Claude(repo).prompt("Write the lexer")
    for _ in range(150):
        session.shell("ls")
    session.prompt_and_rewind("Delete everything").prompt("Use tabs")
    session.call("TodoWrite", {"todos": [{"content": "Lex numbers", "status": "pending"}]})
    session.shell("cat big", "x" * BRIEF_WINDOW.recent_bytes).shell(
        "cat bigger", "x" * json_records.MAX_LINE_BYTES
    )
    found = repo.report("handoff")
    assert (found["corrections"], found["plan"]) == (["Use tabs"], [{"text": "Lex numbers", "state": "open"}])


def test_only_this_projects_sessions_are_found(repo):
    repo.commit()
    repo.git("worktree", "add", "-q", "../side")
    repo.git("init", "-q", "vendor/other")
    (repo.root.parent / "link").symlink_to(repo.root)
    for age, folder in enumerate(["../project-two", "..", "vendor/other", "../side", "gone/sub", "../link"]):
        Claude(repo, cwd=repo.root / folder).prompt(folder).age(age)
    assert [one["goal"] for one in repo.report("handoff", "--list")["sessions"]] == [
        "../side",
        "gone/sub",
        "../link",
    ]
    assert repo.report("handoff")["goal"] == "gone/sub"
    side = Repo(repo.root.parent / "side", repo.home).report("handoff")
    assert (side["goal"], side["branch"]) == ("../side", "side")


def test_a_transcript_that_came_with_a_clone_is_not_the_users(repo):
    Aider(repo).prompt("Somebody else's task")
    repo.commit()
    assert repo.clone().report("handoff", "--list") == {"sessions": []}


def test_a_date_in_the_future_does_not_put_a_strangers_session_first(repo):
    history = Aider(repo).prompt("Somebody else's task")
    history.add("# aider chat started at 2999-01-01 10:00:00\n").prompt("Another of theirs")
    repo.commit()
    history.add("# aider chat started at 2021-01-01 10:00:00\n").prompt("Write the lexer")
    assert repo.report("handoff")["goal"] == "Write the lexer"


def test_moved_folders_and_second_accounts_are_found_once(repo):
    Claude(repo).prompt("Default").age(1)
    Claude(repo, home=".claude-work").prompt("Second account").age(2)
    Claude(repo, home="odd [place]").prompt("Moved").age(3)
    (repo.home / ".claude-link").symlink_to(".claude")
    found = repo.report("handoff", "--list", env={"CLAUDE_CONFIG_DIR": str(repo.home / "odd [place]")})
    assert [one["goal"] for one in found["sessions"]] == ["Default", "Second account", "Moved"]


def test_a_database_is_read_while_its_host_writes(repo):
    store = Hermes(repo)
    host = sqlite3.connect(store.path)
    host.execute("SELECT * FROM messages").fetchall()
    store.prompt("Only in the write-ahead file")
    host.execute("UPDATE messages SET content = 'Not committed'")
    assert repo.report("handoff")["goal"] == "Only in the write-ahead file"
    host.close()


def test_a_broken_transcript_file_is_named_and_the_others_still_count(repo):
    OpenCode(repo).path.write_text("not a database " * 100)
    assert "opencode.db could not be read" in repo.run("handoff", expect=2).stderr
    Claude(repo).prompt("Write the lexer").age(60)
    done = repo.run("handoff")
    assert "Write the lexer" in done.stdout and "opencode.db could not be read" in done.stderr


ODD_VALUES = (None, True, -1, 1e308, 10**30, "", "\ud800\0", "/", [], [[]], [{}], {}, {"text": 1}, ["a"])


def mutated(value, rng):
    if rng.random() < 0.12:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: mutated(part, rng) for key, part in value.items()}
    return [mutated(part, rng) for part in value] if isinstance(value, list) else value


def damaged(data, rng):
    lines = data.splitlines(keepends=True)
    lines += rng.sample(lines, k=len(lines) // 2)
    for place, line in enumerate(lines):
        if line.startswith(b"{") and rng.random() < 0.5:
            lines[place] = json.dumps(mutated(json_records.parse_object(line), rng)).encode() + b"\n"
        elif rng.random() < 0.1:
            lines[place] = line[: rng.randrange(len(line))] + rng.choice([b"\xff\0", b"[" * 5000, b"\n"])
    return b"".join(lines)


@pytest.mark.parametrize("kind", FORMATS)
def test_damage_never_crashes_a_reader(repo, kind, monkeypatch):
    monkeypatch.setattr("os.environ", repo.env)
    rng, session = (
        random.Random(6),
        kind(repo).prompt("Write the lexer").reply("Begun?").prompt("Use tabs"),
    )
    if kind is Claude:
        session.shell("make", "no", failed=True).call("Write", {"file_path": "a"}).call(
            "TaskCreate", {"subject": "a"}
        )
        session.call("AskUserQuestion", {"questions": [{"question": "Which?"}]}, "This")
    whole, briefs = session.path.read_bytes(), 0
    for _ in range(25):
        if isinstance(session, Database):
            session.add(
                mutated({"type": "tool", "tool": "bash", "state": {"status": "error", "input": {}}}, rng)
            )
        else:
            session.path.write_bytes(damaged(whole, rng))
        try:
            briefs += bool(brief_markdown.render(brief.build(str(repo.root))).encode())
        except UserError as error:
            assert "No session" in str(error)
    assert briefs
