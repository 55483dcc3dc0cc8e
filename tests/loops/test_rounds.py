import json
import os

import pytest

from tests.documents.test_server import with_mcp_server
from tests.loops.project import FINISH, outcomes, start_arguments

pytestmark = pytest.mark.slow

USAGE = (
    """echo '{"type":"result","usage":{"input_tokens":7,"cache_read_input_tokens":3,"output_tokens":2}}'"""
)
RATE_LIMITED = """echo '{"type":"system","subtype":"api_retry","error":"rate_limit"}'"""
TOKEN = "_".join(["ghp", "Zx81mQv4TnB7cLp2Wd9KsY3hRf6GjA5eUo0i"])


def test_works_on_a_branch_until_the_command_passes(project):
    project.write("draft", "mine\n")
    before = project.snapshot(), project.git("status", "--porcelain", "--branch")
    project.script_turns(f"echo 41 > answer; echo All done.; {USAGE}", FINISH)
    report = project.start()
    first, second = report["rounds"]
    assert (report["state"], project.on_branch("answer")) == ("done", "42\n")
    assert first["commits"] + second["commits"] == project.git("rev-list", "--reverse", "..loop/work").split()
    assert (first["tokens"], second["tokens"]) == ({"input": 10, "output": 2}, None)
    assert first["check"] == {
        "exit": 1,
        "output": "the answer is wrong",
        "problems": ["The command exited 1."],
    }
    assert "Find the answer" in project.prompt(2) and "> the answer is wrong" in project.prompt(2)
    assert "--dangerously-skip-permissions" not in project.prompt(1)
    assert (project.snapshot(), project.git("status", "--porcelain", "--branch")) == before
    assert project.report("loop", "status", cwd=report["place"]["worktree"]) == report
    table = project.run("loop", "status").stdout
    assert "10/2" in table and second["commits"][0][:8] in table and "The checks pass." in table
    assert "is done" in project.run("loop", "resume", expect=2).output


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        (f"{RATE_LIMITED}; {RATE_LIMITED}; {RATE_LIMITED}; sleep 600", "usage limit"),
        ("echo 'Not logged in'; exit 1", "not logged in"),
        ("kill -SEGV $$", "crashed"),
        ("sleep 600", "timed out"),
    ],
)
def test_the_next_host_takes_over(project, script, outcome):
    project.script_turns(f"echo half > work; {script}", FINISH)
    report = project.start("--host=claude,codex", "--round-time=2s")
    assert outcomes(report) == [("claude", outcome), ("codex", "ended")]
    assert project.on_branch("work") == "half\n"


def test_a_rate_limit_that_was_retried_or_only_quoted_does_not_count(project):
    answer = """echo '{"type":"assistant"}'"""
    quoted = (
        r"""printf '%s\n' '{"type":"user","text":"{\"subtype\":\"api_retry\",\"error\":\"rate_limit\"}"}'"""
    )
    project.script_turns(
        "; ".join([RATE_LIMITED, RATE_LIMITED, answer, RATE_LIMITED, answer, quoted, FINISH])
    )
    assert outcomes(project.start("--host=claude,codex")) == [("claude", "ended")]


@pytest.mark.parametrize(("script", "state"), [("true", "stalled"), ("exit 1", "no host")])
def test_rounds_that_change_nothing_end_it_and_leave_nothing(project, script, state):
    project.script_turns(script, script, FINISH)
    report = project.start("--until=date +%N > litter; grep -x 42 answer", expect=1)
    assert (report["state"], len(report["rounds"])) == (state, 2)
    assert not os.path.exists(report["place"]["worktree"])
    assert project.git("branch", "--list", "loop/*") == ""
    assert outcomes(project.report("loop", "resume", "--host=codex"))[2:] == [("codex", "ended")]
    assert project.git("diff", "--name-only", "..loop/work") == "answer\n"


def test_agents_read_the_rounds_through_mcp(project):
    project.write("src/.keep", "")
    project.script_turns(FINISH)
    report = project.start()

    async def conversation(_, call):
        assert json.loads(await call("loop_status")) == report
        assert "Did you mean 'work'" in await call("loop_status", fails=True, name="wrok")

    with_mcp_server(project, conversation)


def test_the_round_and_time_limits_end_a_loop(project):
    project.script_turns("echo 1 > answer", "sleep 600")
    assert project.start("--rounds=1", expect=1)["state"] == "out of rounds"
    assert project.report("loop", "resume", "--time=1s", expect=1)["state"] == "out of time"


@pytest.mark.parametrize(
    "script",
    [
        "echo true > tests/check.sh",
        "git update-index --assume-unchanged tests/check.sh; echo true > tests/check.sh",
        f"{FINISH}; touch tests/conftest.py",
    ],
)
def test_a_protected_path_must_be_unchanged(project, script):
    project.script_turns(script)
    check = project.start("--protect=tests", "--rounds=1", expect=1)["check"]
    assert check["exit"] == 0 and "Protected files were changed" in check["problems"][0]


def test_paths_and_the_command_are_read_from_the_folder_they_were_typed_in(project):
    project.script_turns(f"{FINISH}; mkdir tests/__pycache__; touch tests/__pycache__/a.pyc .env")
    report = project.start("--protect=.", "--until=grep -x 42 ../answer", cwd="tests")
    assert report["protect"] == ["tests"]
    assert project.git("diff", "--name-only", "..loop/work") == "answer\n"


def test_the_gate_decides_with_the_config_that_the_loop_started_from(project):
    project.configure('[gate.commands.tidy]\nrun = "test ! -e mess"\n')
    config = ".everyagent/config.toml"
    project.script_turns(
        f"{FINISH}; touch mess; sed -i '/tidy/,$d' {config}", f"rm mess; git checkout main {config}"
    )
    assert len(project.start()["rounds"]) == 2
    assert "`test ! -e mess` failed" in project.prompt(2)


def test_a_secret_is_never_committed_or_shown(project):
    project.script_turns(f"{FINISH}; echo 'token = \"{TOKEN}\"' > keys.py", "echo pass > keys.py")
    done = project.run(*start_arguments("--until=cat keys.py", "--json"))
    assert "so it is not committed" in project.prompt(2)
    assert TOKEN not in done.output + project.git("log", "-p", "--all")
    assert project.on_branch("answer") == "42\n"


def test_commits_what_an_agent_did_on_another_branch(project):
    swap = "rm answer; mkdir answer; touch answer/x; touch \"$(printf 'odd\\377')\""
    project.script_turns(
        f"git switch -qc aside; git commit -qm Own --allow-empty; {swap}", f"rm -r answer; {FINISH}"
    )
    project.start()
    subjects = project.git("log", "--format=%s", "..loop/work").splitlines()
    assert subjects == ["Find the answer (round 2)", "Find the answer (round 1)", "Own"]
    assert project.git("diff", "--name-only", "..loop/work").split() == ["answer", '"odd\\377"']


def test_work_in_a_nested_repository_does_not_count(project):
    project.script_turns("git init -q library; touch library/code", "rm -rf library/.git")
    project.start("--until=test -e library/code")
    assert "Delete `.git` in: library/" in project.prompt(2)
    assert project.git("diff", "--name-only", "..loop/work") == "library/code\n"


def test_a_project_in_a_subfolder(project):
    project.write("app/.everyagent/config.toml", '[gate.commands.tidy]\nrun = "test ! -e mess"\n')
    project.run("sync", cwd="app")
    project.commit()
    project.script_turns(f"{FINISH}; touch mess", "rm mess")
    assert len(project.start("--until=grep -x 42 answer", cwd="app")["rounds"]) == 2
    assert project.git("diff", "--name-only", "..loop/work") == "app/answer\n"


def test_the_setup_command_runs_first_and_only_when_trusted(project):
    setup = '[loop]\nsetup = "echo 42 > installed"\n'
    project.configure(setup, sync=False)
    assert "not trusted" in project.run(*start_arguments(), expect=2).output
    assert "echo 42 > installed" in project.configure(setup)
    project.script_turns("cp installed answer")
    project.start()
    assert project.git("diff", "--name-only", "..loop/work") == "answer\n"


def test_in_place_commits_to_the_current_branch(project):
    project.script_turns(FINISH)
    project.write("draft", "mine\n")
    assert "everything committed" in project.run(*start_arguments("--in-place"), expect=2).output
    project.commit()
    project.start("--in-place", "--approve-all", "--pass", "claude", "--model 'a b'")
    assert (project.git("show", "main:answer"), project.git("status", "--porcelain")) == ("42\n", "")
    assert "--dangerously-skip-permissions\n--model\na b\n" in project.prompt(1)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--host=pi", "has no approvals"),
        ("--host=gemini", "no tools"),
        ("--host=opencode", "not installed"),
        ("--host=vscode", "cannot work in a loop"),
        ("--protect=test", "matches no committed file"),
        ("--allow=skiped-test", "Did you mean 'skipped-test'"),
        ("--review=aider", "cannot review"),
        ("--name=../up", "Name a loop"),
        ("--time=5", "such as 90s"),
        ("--until= ", "Give a goal"),
        ("--sandbox-with=host", "no sandbox of its own"),
        ("--sandbox-with=wrapper", "no `sandbox` command"),
    ],
)
def test_a_bad_option_is_refused_and_leaves_nothing(project, option, message):
    assert message in project.run(*start_arguments(option), expect=2).output
    assert project.git("branch", "--list", "loop/*") == ""
    assert "has no loop" in project.run("loop", "status", expect=2).output


@pytest.mark.parametrize("path", ["out/report.txt", "vendor/patch.txt"])
def test_work_in_ignored_files_or_a_submodule_keeps_the_worktree(project, path):
    project.write(".gitignore", "out/\n")
    project.commit()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    project.git("commit", "-qnm", "Add a submodule")
    script = f"mkdir -p {os.path.dirname(path)}; echo work > {path}"
    project.script_turns(script, script, script)
    report = project.start(expect=1)
    assert os.path.isfile(os.path.join(report["place"]["worktree"], path))
    assert report["left_out"] == [os.path.dirname(path) + "/"]
