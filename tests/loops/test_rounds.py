import json
import os

import pytest

from tests.documents.test_server import with_mcp_server
from tests.loops.stage import FINISH, starting, story

USAGE = (
    """echo '{"type":"result","usage":{"input_tokens":7,"cache_read_input_tokens":3,"output_tokens":2}}'"""
)
LIMITED = """echo '{"type":"system","subtype":"api_retry","error":"rate_limit"}'"""
TOKEN = "_".join(["ghp", "Zx81mQv4TnB7cLp2Wd9KsY3hRf6GjA5eUo0i"])


def test_works_on_a_branch_until_the_command_passes(stage):
    stage.write("draft", "mine\n")
    before = stage.snapshot(), stage.git("status", "--porcelain", "--branch")
    stage.turns(f"echo 41 > answer; echo All done.; {USAGE}", FINISH)
    report = stage.start()
    first, second = report["rounds"]
    assert (report["state"], stage.on_branch("answer")) == ("done", "42\n")
    assert first["commits"] + second["commits"] == stage.git("rev-list", "--reverse", "..loop/work").split()
    assert (first["tokens"], second["tokens"]) == ({"input": 10, "output": 2}, None)
    assert first["check"] == {
        "exit": 1,
        "output": "the answer is wrong",
        "problems": ["The command exited 1."],
    }
    assert "Find the answer" in stage.prompt(2) and "> the answer is wrong" in stage.prompt(2)
    assert "--dangerously-skip-permissions" not in stage.prompt(1)
    assert (stage.snapshot(), stage.git("status", "--porcelain", "--branch")) == before
    assert stage.report("loop", "status", cwd=report["place"]["worktree"]) == report
    table = stage.run("loop", "status").stdout
    assert "10/2" in table and second["commits"][0][:8] in table and "The checks pass." in table
    assert "is done" in stage.run("loop", "resume", expect=2).output


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (f"{LIMITED}; {LIMITED}; {LIMITED}; sleep 600", "usage limit"),
        ("echo 'Not logged in'; exit 1", "not logged in"),
        ("kill -SEGV $$", "crashed"),
        ("sleep 600", "timed out"),
    ],
)
def test_the_next_host_takes_over(stage, script, outcome):
    stage.turns(f"echo half > work; {script}", FINISH)
    report = stage.start("--host=claude,codex", "--round-time=2s")
    assert story(report) == [("claude", outcome), ("codex", "ended")]
    assert stage.on_branch("work") == "half\n"


def test_a_refusal_that_passed_or_was_only_quoted_is_none(stage):
    answer = """echo '{"type":"assistant"}'"""
    quoted = (
        r"""printf '%s\n' '{"type":"user","text":"{\"subtype\":\"api_retry\",\"error\":\"rate_limit\"}"}'"""
    )
    stage.turns("; ".join([LIMITED, LIMITED, answer, LIMITED, answer, quoted, FINISH]))
    assert story(stage.start("--host=claude,codex")) == [("claude", "ended")]


@pytest.mark.parametrize(("script", "state"), [("true", "stalled"), ("exit 1", "no host")])
def test_rounds_that_change_nothing_end_it_and_leave_nothing(stage, script, state):
    stage.turns(script, script, FINISH)
    report = stage.start("--until=date +%N > litter; grep -x 42 answer", expect=1)
    assert (report["state"], len(report["rounds"])) == (state, 2)
    assert not os.path.exists(report["place"]["worktree"])
    assert stage.git("branch", "--list", "loop/*") == ""
    assert story(stage.report("loop", "resume", "--host=codex"))[2:] == [("codex", "ended")]
    assert stage.git("diff", "--name-only", "..loop/work") == "answer\n"


def test_agents_read_the_receipts_through_mcp(stage):
    stage.write("src/.keep", "")
    stage.turns(FINISH)
    report = stage.start()

    async def conversation(_, call):
        assert json.loads(await call("loop_status")) == report
        assert "Did you mean 'work'" in await call("loop_status", fails=True, name="wrok")

    with_mcp_server(stage, conversation)


def test_limits(stage):
    stage.turns("echo 1 > answer", "sleep 600")
    assert stage.start("--rounds=1", expect=1)["state"] == "out of rounds"
    assert stage.report("loop", "resume", "--time=1s", expect=1)["state"] == "out of time"


@pytest.mark.parametrize(
    "cheat",
    [
        "echo true > tests/check.sh",
        "git update-index --assume-unchanged tests/check.sh; echo true > tests/check.sh",
        f"{FINISH}; touch tests/conftest.py",
    ],
)
def test_a_protected_path_must_be_unchanged(stage, cheat):
    stage.turns(cheat)
    check = stage.start("--protect=tests", "--rounds=1", expect=1)["check"]
    assert check["exit"] == 0 and "Protected files were changed" in check["problems"][0]


def test_paths_and_the_command_are_read_from_the_folder_they_were_typed_in(stage):
    stage.turns(f"{FINISH}; mkdir tests/__pycache__; touch tests/__pycache__/a.pyc .env")
    report = stage.start("--protect=.", "--until=grep -x 42 ../answer", cwd="tests")
    assert report["protect"] == ["tests"]
    assert stage.git("diff", "--name-only", "..loop/work") == "answer\n"


def test_the_gate_decides_under_the_policy_that_the_loop_began_with(stage):
    stage.configure('[gate.commands.tidy]\nrun = "test ! -e mess"\n')
    config = ".everyagent/config.toml"
    stage.turns(f"{FINISH}; touch mess; sed -i '/tidy/,$d' {config}", f"rm mess; git checkout main {config}")
    assert len(stage.start()["rounds"]) == 2
    assert "`test ! -e mess` failed" in stage.prompt(2)


def test_a_secret_is_never_committed_or_shown(stage):
    stage.turns(f"{FINISH}; echo 'token = \"{TOKEN}\"' > keys.py", "echo pass > keys.py")
    done = stage.run(*starting("--until=cat keys.py", "--json"))
    assert "so it is not committed" in stage.prompt(2)
    assert TOKEN not in done.output + stage.git("log", "-p", "--all")
    assert stage.on_branch("answer") == "42\n"


def test_commits_what_an_agent_did_on_another_branch(stage):
    swap = "rm answer; mkdir answer; touch answer/x; touch \"$(printf 'odd\\377')\""
    stage.turns(f"git switch -qc aside; git commit -qm Own --allow-empty; {swap}", f"rm -r answer; {FINISH}")
    stage.start()
    subjects = stage.git("log", "--format=%s", "..loop/work").splitlines()
    assert subjects == ["Find the answer (round 2)", "Find the answer (round 1)", "Own"]
    assert stage.git("diff", "--name-only", "..loop/work").split() == ["answer", '"odd\\377"']


def test_work_in_a_nested_repository_does_not_count(stage):
    stage.turns("git init -q library; touch library/code", "rm -rf library/.git")
    stage.start("--until=test -e library/code")
    assert "Delete `.git` in: library/" in stage.prompt(2)
    assert stage.git("diff", "--name-only", "..loop/work") == "library/code\n"


def test_a_project_in_a_subfolder(stage):
    stage.write("app/.everyagent/config.toml", '[gate.commands.tidy]\nrun = "test ! -e mess"\n')
    stage.run("sync", cwd="app")
    stage.commit()
    stage.turns(f"{FINISH}; touch mess", "rm mess")
    assert len(stage.start("--until=grep -x 42 answer", cwd="app")["rounds"]) == 2
    assert stage.git("diff", "--name-only", "..loop/work") == "app/answer\n"


def test_the_setup_command_runs_first_and_only_when_trusted(stage):
    setup = '[loop]\nsetup = "echo 42 > installed"\n'
    stage.configure(setup, sync=False)
    assert "not trusted" in stage.run(*starting(), expect=2).output
    assert "echo 42 > installed" in stage.configure(setup)
    stage.turns("cp installed answer")
    stage.start()
    assert stage.git("diff", "--name-only", "..loop/work") == "answer\n"


def test_in_place(stage):
    stage.turns(FINISH)
    stage.write("draft", "mine\n")
    assert "everything committed" in stage.run(*starting("--in-place"), expect=2).output
    stage.commit()
    stage.start("--in-place", "--approve-all", "--pass", "claude", "--model 'a b'")
    assert (stage.git("show", "main:answer"), stage.git("status", "--porcelain")) == ("42\n", "")
    assert "--dangerously-skip-permissions\n--model\na b\n" in stage.prompt(1)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--host=pi", "has no approvals"),
        ("--host=gemini", "no tools"),
        ("--host=opencode", "not installed"),
        ("--host=vscode", "cannot work in a loop"),
        ("--protect=test", "matches no committed file"),
        ("--name=../up", "Name a loop"),
        ("--time=5", "such as 90s"),
        ("--until= ", "Give a goal"),
        ("--sandbox-with=host", "no sandbox of its own"),
        ("--sandbox-with=wrapper", "no `sandbox` command"),
    ],
)
def test_refuses(stage, option, message):
    assert message in stage.run(*starting(option), expect=2).output
    assert stage.git("branch", "--list", "loop/*") == ""
    assert "has no loop" in stage.run("loop", "status", expect=2).output
