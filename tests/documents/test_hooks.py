"""What the hooks tell an agent."""

import json
import time
from pathlib import Path
from threading import Timer

import pytest

from everyagent.documents import agent_context, choice_detector
from tests.documents import DOCS, configure, write_decision
from tests.hooks.agent import Agent

POOL, PAGE = "src/db/pool.py", "src/web/page.tsx"
CHOICE = "Should we use Postgres or SQLite for the job queue?"


def before_write(agent, path, **fields):
    return json.dumps(agent.write_event("pre-tool", path, **fields))


def test_the_overview_lists_documents_in_force_within_its_limit(project, claude):
    assert claude.send("session-start") == {}
    for number in range(60):
        write_decision(project, f"rule-number-{number}", paths="src/**")
    write_decision(project, "old")
    write_decision(project, "everywhere", supersedes="old")
    write_decision(project, "which-queue", status="open")
    recap = claude.send("session-start")["additionalContext"]
    _, *listed, rest = recap.splitlines()
    assert listed[:2] == ["- open question `which-queue`: which-queue", "- decision `everywhere`: everywhere"]
    assert rest == f"... and {62 - len(listed)} more; search for them."
    assert len(recap) <= agent_context.MAX_OVERVIEW


def test_a_constraint_comes_once_and_again_after_compaction(project, claude):
    write_decision(project, "old", "MARK-old", paths="src/db/**")
    write_decision(project, "pool", "MARK-pool", paths="[src/db/**, '!*.sql']", supersedes="old")
    write_decision(project, "idea", "MARK-idea", paths="src/db/**", status="draft", supersedes="pool")
    assert before_write(claude, PAGE) == before_write(claude, "src/db/x.sql") == "{}"
    assert claude.write_event("pre-tool", POOL)["additionalContext"].count("MARK") == 1
    assert before_write(claude, "src/db/other.py") == "{}"
    assert "MARK-pool" in before_write(claude, POOL, agent_id="a subagent")
    claude.send("compact")
    assert "MARK-pool" in before_write(claude, POOL)
    write_decision(project, "pool", "MARK-changed", paths="src/db/**", supersedes="old")
    assert "MARK-changed" in before_write(claude, POOL)
    gemini = Agent(project, "gemini")
    assert before_write(gemini, POOL) == "{}"
    assert "MARK-changed" in json.dumps(gemini.write_event("post-tool", POOL))


def test_what_does_not_fit_is_named_and_comes_with_the_next_write(project, claude):
    for name in "abc":
        write_decision(project, name, f"MARK-{name} " + "long " * 700, paths="*.py")
    first = claude.write_event("pre-tool", POOL)["additionalContext"]
    assert ("MARK-b" in first, "MARK-c" in first, first.endswith(f"{DOCS}/c.md")) == (True, False, True)
    assert "MARK-c" in before_write(claude, POOL)


def test_among_many_documents_an_edit_in_place_is_seen_before_the_next_write(project, claude):
    for number in range(301):
        write_decision(project, f"d{number}", f"MARK-{number}", paths=POOL if number == 7 else "")
    time.sleep(0.05)  # until the files' stamps count as settled
    claude.send("prompt")
    write_decision(project, "d7", "MARK-edited", paths=POOL)
    assert "MARK-edited" in before_write(claude, POOL)
    write_decision(project, "d8", "MARK-page", paths=PAGE)
    assert "MARK-page" in before_write(claude, PAGE)


def test_a_direct_write_is_refused_and_names_the_hosts_own_tool(project, claude):
    configure(project, '[docs]\nfolders = ["adr"]')
    assert "mcp__everyagent__create_document" in before_write(claude, f"{DOCS}/x.md")
    assert "update_document" in claude.shell(f"echo x >> {DOCS}/x.md")
    assert claude.before_shell(f"cat {DOCS}/x.md > copy.md") == {}
    output = before_write(Agent(project, "cline"), f"{DOCS}/x.md")
    assert ("everyagent docs new" in output, "create_document" in output) == (True, False)
    assert before_write(claude, "adr/x.md") == "{}"
    write_decision(project, "x", folder="adr", related="nobody")
    assert "names 'nobody'" in json.dumps(claude.write_event("post-tool", "adr/x.md"))


def test_an_unrecorded_choice_makes_the_agent_continue_once(project, claude):
    def stop(message, agent=claude):
        return agent.send("stop", last_assistant_message=message)

    assert stop("Anything else?") == {}
    assert CHOICE in stop(f"The worker is done. {CHOICE}")["reason"]
    assert stop("To repeat: would you prefer Postgres or rather SQLite?") == {}
    assert stop(CHOICE) == stop(CHOICE, Agent(project, "codex")) == {}
    write_decision(project, "ids", "Keys could be UUIDs or integers.", status="open")
    assert stop("Should the keys be UUIDs or integers?") == {}
    assert stop("Should prices be stored in cents or as decimals?")


def logged_turn(reply, timestamp):
    message = {"type": "assistant.message", "data": {"content": reply}}
    stop = {"type": "hook.start", "data": {"hookType": "agentStop", "input": {"timestamp": timestamp}}}
    return f"{json.dumps(message)}\n{json.dumps(stop)}\n"


@pytest.mark.parametrize("earlier", ["", logged_turn("Done.", 1799000000001)], ids=["missing", "behind"])
def test_a_transcript_that_is_written_late_is_awaited(project, earlier):
    project.run("init", "--host=copilot")
    transcript = project.root / "events.jsonl"
    if earlier:
        transcript.write_text(earlier)
    Timer(0.3, transcript.write_text, [earlier + logged_turn(CHOICE, 1799000000002)]).start()
    reply = Agent(project, "copilot").send("stop", transcriptPath=str(transcript), timestamp=1799000000002)
    assert CHOICE in reply["reason"]


def test_a_host_that_cannot_continue_leaves_the_choice_in_the_handoff(project):
    assert Agent(project, "cline").send("stop", turn={"outputText": CHOICE}) == {}
    (kept,) = (project.root / ".git/everyagent/handoff/questions").iterdir()
    assert json.loads(kept.read_text())["text"] == CHOICE


def score(name):
    """How many choices were found, how many were missed, and how many other endings were taken for one."""
    lines = (Path(__file__).parent / "endings" / name).read_text().splitlines()
    results = [
        (line[0], bool(choice_detector.find_question(line[2:].replace("\\n", "\n"))))
        for line in lines
        if line[0] != "#"
    ]
    return results.count(("+", True)), results.count(("+", False)), results.count(("-", True))


def test_precision_on_endings():
    """These are made up, and only guard against a regression. The manual's figures are from real ones."""
    assert score("tuning.txt")[1:] == (0, 0)
    right, missed, wrong = score("held-out.txt")
    assert right / (right + wrong) >= 0.95
    assert right / (right + missed) >= 0.7
