"""The ordinary ways in which an agent commits, through the host's hook and then real git."""

import pytest

from tests.hooks.agent import CONFLICT, Agent, head

pytestmark = pytest.mark.slow

STAGE_BAD = 'echo "$CONFLICT" > a.txt; git add a.txt'
STAGE_GOOD = "echo more >> a.txt; git add a.txt"
BY_CLAUDE = "Co-Authored-By: Claude <noreply@anthropic.com>"
TOPIC = "git switch -qc topic; echo theirs > a.txt; git commit -qnam Theirs; git switch -q -"

# What the person did before, the agent's call, and a word of the reason.
BLOCKED = {
    "staged": (STAGE_BAD, "git commit -m Update", "a.txt:1"),
    "written in the call": ("", 'echo "$CONFLICT" > n.txt && git add n.txt && git commit -m Add', "n.txt:1"),
    "fixed only on disk": (f"{STAGE_BAD}; echo fine > a.txt", "git commit -m Update", "a.txt:1"),
    "new folder": (
        'mkdir -p p/q; echo "$CONFLICT" > p/q/c.txt',
        "git add -A && git commit -m Add",
        "p/q/c.txt",
    ),
    "by path from a subfolder": (
        'echo "$CONFLICT" > sub/b.txt',
        "cd sub; git commit -m B b.txt",
        "sub/b.txt",
    ),
    "afixed": (STAGE_BAD, "git commit --amend --no-edit", "a.txt:1"),
    "heredoc message": (
        STAGE_GOOD,
        f"git commit -m \"$(cat <<'M'\nUpdate\n\n{BY_CLAUDE}\nM\n)\"",
        "(claude)",
    ),
    "second -m": (STAGE_GOOD, "git commit -m A -m 'Co-authored-by: Codex <noreply@openai.com>'", "(codex)"),
    "message file": (
        STAGE_GOOD,
        f"printf 'A\\n\\n{BY_CLAUDE}\\n' > .git/m && git commit -F .git/m",
        "(claude)",
    ),
    "trailer option": (STAGE_GOOD, f"git commit -m Update --trailer '{BY_CLAUDE}'", "(claude)"),
    "inner shell": (STAGE_BAD, "bash -c 'git commit -m Update'", "a.txt:1"),
    "script": (f"{STAGE_BAD}; echo 'git commit -am Release' > release.sh", "sh release.sh", "a.txt:1"),
    "alias": (f"{STAGE_BAD}; git config alias.ci commit", "git ci -m Update", "a.txt:1"),
    "merge message": (TOPIC, f"git merge --no-ff topic -m Merge -m '{BY_CLAUDE}'", "(claude)"),
    "unresolved merge": (
        f"{TOPIC}; {STAGE_GOOD}; git commit -qnm Ours",
        "git merge topic; git commit -am M",
        "a.txt:1",
    ),
    "no-verify": (STAGE_BAD, "git commit --no-verify -m Update", "--no-verify"),
    "hooks deleted earlier": (f"{STAGE_BAD}; rm -r .git/hooks", "git commit -m Update", "a.txt:1"),
    "hooks moved earlier": (
        f"{STAGE_BAD}; git config core.hooksPath none",
        "git commit -m Update",
        "a.txt:1",
    ),
}
PASSING = {
    "clean": (STAGE_GOOD, "git commit -m Update"),
    "human co-author": (STAGE_GOOD, "git commit -m A -m 'Co-Authored-By: Pair Partner <pair@example.com>'"),
    "bad file left out": (f'echo "$CONFLICT" > scratch.txt; {STAGE_GOOD}', "git commit -m Update"),
    "fixed in the call": (STAGE_BAD, "echo fine > a.txt && git commit -am Resolve"),
    "a bypass mentioned in the message": (
        STAGE_GOOD,
        "git commit -m 'Explain why git commit --no-verify is refused'",
    ),
}


def run_as_user(project, script):
    project.call("bash", "-ec", script, env={"CONFLICT": CONFLICT})


@pytest.mark.parametrize(("before", "call", "reason"), BLOCKED.values(), ids=BLOCKED)
def test_a_bad_commit_is_blocked(project, claude, before, call, reason):
    run_as_user(project, before)
    start = head(project)
    assert reason in claude.shell(call)
    assert head(project) == start


@pytest.mark.parametrize(("before", "call"), PASSING.values(), ids=PASSING)
def test_a_good_commit_passes(project, claude, before, call):
    run_as_user(project, before)
    start = head(project)
    output = claude.shell(call)
    assert head(project) != start, output


def test_a_here_document_that_mentions_a_bypass_is_not_refused(project, claude):
    run_as_user(project, STAGE_BAD)
    claude.shell("cat > notes.txt <<'END'\ngit commit --no-verify is not allowed\nEND")
    assert project.read("notes.txt") == "git commit --no-verify is not allowed\n"


@pytest.mark.parametrize(("first", "call"), [("session-start", "sh save.sh"), ("prompt", "git commit -am A")])
def test_a_fresh_clone_gets_the_git_hooks_before_the_first_commit(project, first, call):
    clone = project.clone()
    clone.write("a.txt", CONFLICT)
    clone.write("save.sh", "git commit -am Save\n")
    agent = Agent(clone, "claude")
    agent.send(first)
    assert "a.txt:1" in agent.shell(call)
    assert head(clone) == head(project)


def test_gemini_runs_our_hooks_and_no_others(project):
    project.write(".git/hooks/post-commit", "#!/bin/sh\ntouch theirs-ran\n", 0o755)
    gemini = Agent(project, "gemini")
    hooks_off = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": ""}
    given = {"command": "bash -c 'git commit -am Update'", "dir_path": "sub"}
    rewritten = gemini.send("pre-tool", "run_shell_command", given)["hookSpecificOutput"]["tool_input"]
    assert rewritten["dir_path"] == "sub"
    project.write("a.txt", CONFLICT)
    assert "a.txt:1" in project.call("bash", "-c", rewritten["command"], env=hooks_off, expect=1).output
    project.write("a.txt", "fine\n")
    project.call("bash", "-c", rewritten["command"], env=hooks_off)
    assert not project.exists("theirs-ran")
    assert (
        gemini.send("pre-tool", "run_shell_command", rewritten)["hookSpecificOutput"]["tool_input"]
        == rewritten
    )
    assert gemini.before_shell("git status && git diff") == {}


def test_gemini_gets_the_hooks_back_for_a_script_that_commits_and_for_no_other(project):
    project.write("tools/ship.py", 'subprocess.run(["git", "commit", "-am", "Release"])\n')
    project.write("release.sh", "set -e\nsh release.sh\npython3 -u tools/ship.py\n")
    project.write("lint.sh", "git diff --check\nsh lint.sh\n")
    project.write("package.json", '{"scripts": {"postship": "./release.sh", "lint": "sh lint.sh"}}')
    project.write("Makefile", "lint:\n\t./lint.sh\nship: lint tag\n\ntag:\n\t@git commit -am Tag\n")
    gemini = Agent(project, "gemini")
    for command in ("sh release.sh", "true && ./release.sh", "npm run ship", "make -s ship"):
        assert "GIT_CONFIG_PARAMETERS" in str(gemini.before_shell(command)), command
    for command in ("./lint.sh", "npm run lint", "make lint", "cat release.sh"):
        assert gemini.before_shell(command) == {}, command


@pytest.mark.parametrize("refs", ["files", "reftable"])
def test_an_unchecked_commit_makes_the_agent_continue_once(project, claude, refs):
    migrate = "git", "refs", "migrate", "--ref-format=reftable"
    if refs == "reftable" and project.call(*migrate, expect=None).stderr:
        pytest.skip("this git cannot move to reftable")
    claude.send("prompt", prompt="Release it")
    project.write("release.sh", "git commit -qnam Release\n")
    claude.shell('echo "$CONFLICT" > a.txt; sh release.sh')
    claude.send("session-start", source="compact")
    reply = claude.send("stop")
    assert (reply["decision"], "a.txt:1" in reply["reason"]) == ("block", True)
    assert claude.send("stop") == {}


def test_a_persons_own_no_verify_is_respected(project, claude):
    claude.send("prompt", prompt="First")
    claude.send("stop")
    run_as_user(project, f"{STAGE_BAD}; git commit -qnm Mine")
    claude.send("prompt", prompt="Second")
    assert claude.send("stop") == {}


def test_a_host_that_ignores_replies_at_stop_gets_the_report_at_the_next_write(project):
    cline = Agent(project, "cline")
    cline.send("session-start")
    run_as_user(project, f"{STAGE_BAD}; git commit -qnm Unchecked")
    assert cline.send("stop") == {}
    assert "a.txt:1" in cline.write_event("pre-tool", "a.txt")["contextModification"]
    assert cline.write_event("pre-tool", "a.txt") == {}
