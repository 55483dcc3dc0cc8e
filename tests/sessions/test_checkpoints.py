import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from everyagent.sessions import checkpoints, notes
from tests.hooks.agent import Agent
from tests.sessions.transcripts import TOKEN, Claude, Codex, OpenCode


@pytest.fixture
def project(repo):
    repo.run("init", "--host=claude", "--host=codex", "--host=pi")
    repo.commit()
    return repo


def reminder(project, **fields):
    reply = Agent(project, "claude").send("session-start", **fields)
    return reply and reply["hookSpecificOutput"]["additionalContext"]


def test_hooks_write_checkpoints_and_print_nothing(project):
    project.write("a b.txt", "")
    session = Claude(project, home="only/the/host/knows").prompt("Write the lexer")
    for host, kind in (("claude", "stop"), ("claude", "compact"), ("pi", "interrupt")):
        given = {"transcript_path": str(session.path)} if host == "claude" else {}
        assert Agent(project, host, session.id).send(kind, **given) == {}
    payload = {"type": "agent-turn-complete", "thread-id": "thread", "cwd": str(project.root)}
    assert project.run("hook", "codex", "stop", json.dumps(payload)).output == ""

    first, *others = checkpoints.read(str(project.root))
    assert first | {"time": 0} == {
        "version": 1,
        "time": 0,
        "reason": "stop",
        "host": "claude",
        "session": session.id,
        "branch": "main",
        "head": project.git("rev-parse", "HEAD").strip(),
        "transcript": str(session.path),
        "position": session.path.stat().st_size,
    }
    assert project.report("checkpoint")["changed"] == ["a b.txt"]
    assert [(one["host"], one["reason"]) for one in others] == [
        ("claude", "compact"),
        ("pi", "interrupt"),
        ("codex", "stop"),
    ]
    assert others[-1]["session"] == "thread"
    assert project.report("handoff")["goal"] == "Write the lexer"


def test_concurrent_agents_keep_twenty_checkpoints_and_every_note(repo):
    def save(number):
        notes.add(str(repo.root), f"Note {number}")
        checkpoints.write(str(repo.root), "command")

    list(ThreadPoolExecutor(8).map(save, range(30)))
    repo.write(".git/everyagent/handoff/notes/torn.json", '{"version": 1, "ti')
    assert len(checkpoints.read(str(repo.root))) == 20
    assert set(repo.report("handoff")["notes"]) == {f"Note {number}" for number in range(30)}
    assert "A note needs" in repo.run("checkpoint", "-m", " ", expect=2).stderr


def test_a_new_session_is_told_only_about_recent_unfinished_work_on_its_branch(project):
    assert not reminder(project)
    session = Codex(project).prompt(f"Write the lexer with {TOKEN}").age(120)
    assert reminder(project) == (
        "everyagent: codex left unfinished work on this branch 2 minutes ago: it was cut off.\n"
        "Its last request, quoted: Write the lexer with [redacted]\n"
        f"If the user wants to continue it, run `everyagent handoff --session {session.id}` for the brief."
    )
    assert not reminder(project, source="compact")
    session.age(4 * 24 * 3600)
    assert not reminder(project)
    session.reply("All done.")
    assert not reminder(project)
    session.prompt("And the parser").age(60)
    project.git("switch", "-qc", "other")
    assert not reminder(project)
    project.git("switch", "-q", "main")
    assert reminder(project)


def test_the_cached_reminder_follows_every_change(project):
    session = Claude(project).prompt("Write the lexer")
    session.call("Write", {"file_path": str(project.root / "new/[a].py")}).reply("Done.")
    assert not reminder(project)
    project.write("new/a.py", "")
    assert not reminder(project)
    project.write("new/[a].py", "")
    assert "its changes are not committed" in reminder(project)
    assert not Agent(project, "claude", session.id).send("session-start")
    project.commit()
    assert not reminder(project)
    project.write("new/[a].py", "x = 1\n")
    assert "its changes are not committed" in reminder(project)
    session.age(3600)
    database = OpenCode(project).prompt("Write the parser")
    assert "Write the lexer" in reminder(project)  # That session is from 1970.
    database.execute("UPDATE session SET time_updated = ?", time.time())
    assert "Write the parser" in reminder(project)


def test_the_reminder_reads_only_changed_transcripts_of_this_project(project, tmp_path):
    def imported():
        _, python, boot = project.read(".git/everyagent/program").splitlines()
        argv = python, "-IS", "-X", "importtime", "-c", boot, "hook", "claude", "session-start"
        done = project.call(*argv, stdin=Agent(project, "claude").payload(None, None))
        assert "Write the " in done.stdout
        modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
        return modules & {
            "msgspec",
            "dataclasses",
            "kingfisher_sdk",
            "typing",
            "everyagent.sessions.session_facts",
        }

    session, foreign = Codex(project).prompt("Write the lexer"), Claude(project, tmp_path).prompt("Other")
    reminder(project)
    assert not imported()
    foreign.prompt("More")
    assert not imported()
    Claude(project, tmp_path).prompt("Another")
    assert not imported()
    session.prompt("Write the parser too")
    assert imported() == {"everyagent.sessions.session_facts"}


def test_the_feature_can_be_switched_off(repo):
    repo.run("init", "--host=claude", "--without=handoff")
    Codex(repo).prompt("Write the lexer")
    Agent(repo, "claude").send("stop")
    assert not reminder(repo) and not repo.exists(".git/everyagent/handoff")


def test_status(project):
    Claude(project).prompt("Write the lexer")
    project.run("checkpoint")
    project.write(".everyagent/hook.sh", "")
    assert project.run("status").stdout.splitlines() == [
        f"project     {project.root}",
        "hosts       claude, codex, pi",
        "setup       nothing to share yet",
        "drift       1 file. Run `everyagent sync`.",
        "            .everyagent/hook.sh: edited by hand",
        "gate        installed in git's hooks",
        "branch      main, 1 path not committed",
        "work        claude, just now: Write the lexer",
        "            Unfinished: it was cut off. `everyagent resume HOST` continues it.",
        "checkpoint  just now",
    ]
    project.write(".everyagent/config.toml", "hosts = [")
    broken = project.report("status")
    assert (broken["drift"], broken["gate"], broken["work"]["host"]) == (None, "not checked", "claude")


def test_a_folder_without_git_or_setup_still_has_a_handoff(repo):
    repo.call("rm", "-rf", ".git")
    Claude(repo).prompt("Write the lexer")
    repo.run("checkpoint", "-m", "A note")
    assert repo.report("handoff")["notes"] == ["A note"]
    assert "Run `everyagent init`" in repo.run("status").stdout
