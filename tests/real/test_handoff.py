"""Each real host as the source of a handoff, and as its target on a terminal."""

import json
import os
import sys
from pathlib import Path

import pytest

from everyagent.hosts import catalog
from everyagent.hosts.placeholders import fill
from everyagent.verify import driver
from everyagent.verify.steps import call, fail, say, shell, write
from scripts import toolbox
from tests.real.hosts import HOSTS, installed
from tests.sessions.transcripts import TOKEN, Claude, Codex, Pi, stored_state

READ = [host for host in HOSTS if catalog.find(host).memory]
STARTED = [host for host in READ if catalog.find(host).memory.launch]
GOAL = 'Write the "lexer".\n\nKeep it small.'
CORRECTION = "No, indent with tabs"
FAILING = "sh check.sh"
DONE = "Ж"  # A screen is redrawn by its differences, so it must not stand there already. A word may be split.

CONTINUE_OPTIONS = {
    "codex": ("resume", "--last"),
    "gemini": ("--resume", "latest"),
    "aider": ("--restore-chat-history",),
}
TODO = {"id": "1", "content": "Lex numbers", "status": "pending"}
PLANNING = {
    "copilot": call(
        "sql", {"description": "Plan", "query": "INSERT INTO todos (id, title) VALUES ('1', 'Lex numbers')"}
    ),
    "gemini": call("write_todos", {"todos": [{"description": "Lex numbers", "status": "pending"}]}),
    "hermes": call("todo", {"todos": [TODO]}),
    "kilo": call("todowrite", {"todos": [TODO | {"priority": "high"}]}),
    "kimi": call("TodoList", {"todos": [{"title": "Lex numbers", "status": "pending"}]}),
    "opencode": call("todowrite", {"todos": [TODO | {"priority": "high"}]}),
}
# What a first start asks, and the prompt for a host that takes none. PASTE stands for the brief.
KEYS = {
    "aider": [("read-only", "Go on\r")],
    "codex": [("Trust this folder", "\r"), ("Use existing model", "2"), ("Use existing model", "\r")],
    "hermes": [("Welcome", "Go on"), ("Go on", "\r")],
    "kimi": [("Press a key", " "), ("context", "\x1b[200~PASTE\x1b[201~"), ("context", "\r")],
}
HEADLESS_ONLY = ("exec", "run", "chat", "--quiet")


def on_terminal(repo, host, argv, *steps, keys=(), until=DONE):
    """Runs `argv`, followed by the options that lead the host to the scripted model."""
    run, port = catalog.find(host).run, driver.free_port()
    options = fill(
        [word for word in run.args if word not in HEADLESS_ONLY], {"url": f"http://127.0.0.1:{port}"}
    )
    env = dict(repo.env)
    folders = [installed(host).parent, toolbox.find_node(), *env.pop("PATH").split(os.pathsep)]
    script = str(Path(__file__).with_name("terminal.py"))
    arguments = (script, until, json.dumps(keys), *argv, *options)
    path = tuple(str(folder) for folder in folders if folder)
    launch = driver.Launch(
        Path(sys.executable), repo.root, repo.home, argv=arguments, path=path, env=env, port=port
    )
    outcome = driver.drive(run, launch, steps)
    assert outcome.status == 0, outcome.output
    return outcome


@pytest.mark.parametrize("host", STARTED)
def test_a_task_cut_off_in_this_host_is_in_the_brief(repo, drive, host):
    repo.write("check.sh", f"echo 'unexpected indent, with {TOKEN}'; exit 3\n")
    repo.run("init", f"--host={host}")
    repo.commit(date="2020-01-01T00:00:00Z")  # in the session's first second, it would count as its work
    (Pi if host == "codex" else Codex)(repo).prompt("An older task").age(60)
    planning = [PLANNING[host]] if host in PLANNING else []
    has_shell = "shell" in catalog.find(host).run.tools
    if has_shell:
        # Cline does not wait for its start hook, whose message comes with the next tool call after it.
        pause = [shell("sleep 4")] if host == "cline" else []
        first = drive(host, *planning, *pause, write("lexer.py", "x = 1\n"), say("Half way."), prompt=GOAL)
    else:
        testing = ("--auto-test", f"--test-cmd={FAILING}")
        first = drive(
            host, write("lexer.py", "x = 1\n"), say("Add it"), say("Half way."), prompt=GOAL, args=testing
        )

    steps, prompt = (
        ([shell(FAILING)] if has_shell else []) + [fail(400, "out-of-usage")] * 6,
        f"{CORRECTION}: {TOKEN}",
    )
    if host == "cline":  # it resumes only on a terminal
        argv = ("cline", "--id", repo.report("handoff")["sessions"][0]["id"])
        on_terminal(
            repo, host, argv, *steps, keys=[("Half way", prompt), ("Half way", "\r")], until="out-of-usage"
        )
    else:
        drive(host, *steps, prompt=prompt, args=CONTINUE_OPTIONS.get(host, ("--continue",)), expect=None)

    brief = repo.report("handoff")
    assert [origin["host"] for origin in brief["sessions"]] == [host]
    assert (brief["goal"], brief["corrections"]) == (GOAL, [f"{CORRECTION}: [redacted]"])
    assert brief["files"] == ["lexer.py"]
    assert brief["failure"]["command"] == FAILING
    assert ("unexpected indent, with [redacted]" in brief["failure"]["output"]) == has_shell
    assert brief["plan"] == [{"text": "Lex numbers", "state": "open"}] * len(planning)
    assert (brief["reply"], brief["cut_off"]) == ("Half way.", True)
    assert TOKEN not in repo.run("handoff").output + stored_state(repo)
    events = catalog.find(host).events
    if events and events.layout != "user":
        assert first.heard.count("Its last request, quoted: An older task") == 1
        assert f'"host": "{host}", "session": "{brief["sessions"][0]["id"]}"' in stored_state(repo)


@pytest.mark.parametrize("host", [host for host in READ if host not in STARTED])
def test_the_session_of_a_host_that_resume_cannot_start_is_read(repo, drive, host):
    repo.write("check.sh", "echo 'unexpected indent'; sleep 0.3; exit 3\n")
    drive(host, write("lexer.py", "x = 1\n"), shell(FAILING), say("Half way."), prompt=GOAL)
    brief = repo.report("handoff")
    assert [origin["host"] for origin in brief["sessions"]] == [host]
    assert (brief["request"], brief["files"], brief["reply"]) == (GOAL, ["lexer.py"], "Half way.")
    if host != "continue":  # It records no exit status.
        assert brief["failure"]["command"] == FAILING and "unexpected indent" in brief["failure"]["output"]
    assert [hit["excerpt"] for hit in repo.report("sessions", "search", "check")["hits"]] == [FAILING]


@pytest.mark.parametrize("host", STARTED)
def test_this_hosts_model_receives_the_brief(repo, host):
    settled = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
    settled["projects"] = {str(repo.root): {"hasTrustDialogAccepted": True}}
    (repo.home / ".claude.json").write_text(json.dumps(settled))
    repo.write(".env", "UNSEEN=attached-by-mistake\n")
    repo.commit()
    source = Claude(repo).prompt(f"{GOAL} {TOKEN}").prompt(CORRECTION)
    source.shell(FAILING, "see @.env and $(touch ran)", failed=True).age(60)
    pasted = repo.run("handoff").stdout
    keys = [(text, typed.replace("PASTE", pasted)) for text, typed in KEYS.get(host, ())]

    outcome = on_terminal(repo, host, ("everyagent", "resume", host, "--"), say(DONE), keys=keys)

    heard = outcome.turns[0].text
    assert heard.count("Keep it small.") == 1
    assert CORRECTION in heard and FAILING in heard
    assert TOKEN not in heard + stored_state(repo)
    assert "attached-by-mistake" not in heard and not repo.exists("ran")
    onward = repo.report("handoff")
    assert [origin["host"] for origin in onward["sessions"]] == ["claude", host]
    assert (onward["goal"], onward["corrections"]) == (f"{GOAL} [redacted]", [CORRECTION])
