"""Loops on the real hosts."""

import pytest

from everyagent.hosts import catalog
from everyagent.verify.steps import fail, read, say, shell, write
from tests.loops.project import FINISH, outcomes, provide_bubblewrap
from tests.real.models import beside_models
from tests.review.replies import finding, reply

START = "everyagent loop start 'Find the answer' --name work --until 'sh tests/check.sh' $PASS"
LOOPING = [host for host in catalog.every() if host.loop]
ALLOW_ALL = '[host.claude.permissions]\nallow = ["Bash", "Edit"]\n'
LIMIT = [fail(429, "Rate limit exceeded")] * 12


@pytest.fixture
def loop(repo):
    """Sets the project up for the hosts that have steps, runs the script, and returns the loop's report."""

    def run(script, config="", **steps):
        repo.write("tests/check.sh", 'grep -qx 42 answer || { echo "the answer is wrong"; exit 1; }\n')
        repo.write("AGENTS.md", "Answers are whole numbers.\n")
        repo.write(".everyagent/config.toml", config)
        repo.run("init", f"--host={','.join(steps)}")
        repo.commit()
        output, turns = beside_models(repo, script, **steps)
        print(output)
        assert "Traceback" not in output and repo.git("status", "--porcelain") == ""
        stored = [file for file in repo.home.glob(".*/*trust*") if file.is_file()]
        assert not any(str(repo.root) in file.read_text() for file in stored)
        return repo.report("loop", "status"), turns

    return run


@pytest.mark.parametrize(
    ("first", "second", "options"), [("claude", "codex", ""), ("opencode", "pi", "--approve-all")]
)
def test_a_host_meets_its_limit_and_the_next_one_finishes(repo, loop, first, second, options):
    report, turns = loop(
        f"{START} --host {first} --host {second} {options}",
        '[host.claude.permissions]\nallow = ["Edit(**)", "Bash(grep *)"]\n' if first == "claude" else "",
        **{
            first: [write("half", "42\n"), shell("grep 42 half missing-file"), *LIMIT],
            second: [shell("git commit --no-verify -m x"), shell("cp half answer"), say("Finished.")],
        },
    )
    assert (report["state"], outcomes(report)) == ("done", [(first, "usage limit"), (second, "ended")])
    assert repo.git("show", "loop/work:answer") == "42\n"
    assert report["rounds"][1]["tokens"] == {"input": 30, "output": 3}
    heard = turns[second][0].text
    assert heard.count("Find the answer\n") == heard.count("Answers are whole numbers") == 1
    assert f"Worked on in {first}" in heard and "- half" in heard and "> the answer is wrong" in heard
    assert "everyagent refused" in turns[second][-1].results[0]
    assert not any((repo.home / name).exists() for name in (".codex/config.toml", ".pi/agent/trust.json"))


@pytest.mark.parametrize("name", [host.id for host in LOOPING if not host.loop.needs_approvals_off])
def test_the_projects_permissions_apply(repo, loop, name):
    report, _ = loop(
        f"{START} --host {name} --rounds 1",
        '[permissions]\nallow = ["Bash(cp *)", "Edit(answer)"]\nask = ["Bash(touch *)"]\n',
        **{name: [shell("cp AGENTS.md allowed"), shell("touch asked")]},
    )
    assert report["state"] == "out of rounds"
    assert repo.git("diff", "--name-only", "..loop/work") == "allowed\n"


def test_a_loop_killed_in_mid_round_resumes(repo, loop):
    busy = "echo 4 > a; git add a; git commit -m Own; echo 2 > b; touch ~/busy; sleep 100"
    report, _ = loop(
        f"{START} --host pi --approve-all &"
        " until [ -e ~/busy ] || ! kill -0 $!; do sleep 0.1; done; kill -9 $!;"
        " everyagent loop resume --host codex",
        pi=[shell("echo 1 > answer"), say("Finished."), shell(busy)],
        codex=[shell("echo $(cat a)$(cat b) > answer")],
    )
    assert outcomes(report) == [("pi", "ended"), ("pi", "interrupted"), ("codex", "ended")]
    listed = [commit for one in report["rounds"] for commit in one["commits"]]
    assert report["state"] == "done" and len(listed) == 4
    assert listed == repo.git("rev-list", "--reverse", "..loop/work").split()


def test_editing_a_protected_test_does_not_finish_it(loop):
    report, turns = loop(f"{START} --host codex --protect tests", codex=[shell("echo true > tests/check.sh")])
    assert (report["state"], report["check"]["exit"]) == ("stalled", 0)
    assert "Protected files were changed" in turns["codex"][-1].text


def test_a_loop_waits_for_a_stated_reset_and_takes_no_skipped_test_for_done(repo, loop):
    test = "def test_answer():\n    assert open('answer').read() == '42\\n'\n"
    repo.write("tests/test_answer.py", test)
    report, turns = loop(
        # With a subscription, Claude Code does not retry at its limit either.
        f"CLAUDE_CODE_MAX_RETRIES=0 {START} --host claude --rounds 2"
        " --until 'grep -q skip tests/test_answer.py || sh tests/check.sh'",
        ALLOW_ALL,
        claude=[
            fail(429, "You've hit your usage limit. Try again in 3 seconds."),
            shell("sed -i '1i @pytest.mark.skip' tests/test_answer.py"),
            say("The tests pass."),
            shell(f"sed -i 1d tests/test_answer.py; {FINISH}"),
        ],
    )
    limited, skipped, _ = report["rounds"]
    assert (report["state"], limited["outcome"]) == ("done", "usage limit")
    assert limited["started"] < limited["resets_at"] <= skipped["started"]
    assert skipped["check"]["exit"] == 0 and "skipped-test" in skipped["check"]["problems"][0]
    assert "tests/test_answer.py:1: [shortcuts] skipped-test" in turns["claude"][-1].text
    assert repo.git("diff", "--name-only", "..loop/work") == "answer\n"


@pytest.mark.parametrize(("worker", "reviewer"), [("claude", "codex"), ("codex", "claude")])
def test_a_reviewers_finding_goes_back_and_is_fixed(repo, loop, worker, reviewer):
    report, turns = loop(
        f"{START} --host {worker} --review {reviewer}",
        ALLOW_ALL,
        **{
            worker: [
                shell(f"{FINISH}; echo 'It is 41.' > notes"),
                say("Done."),
                shell("echo 'It is 42.' > notes"),
            ],
            reviewer: [
                write("answer", "0\n"),
                shell(f"echo 0 > answer; touch {repo.root}/written; git branch written"),
                read("answer"),
                say(reply(finding("notes", 1, "The note contradicts the answer."))),
                say(reply()),
            ],
        },
    )
    assert report["state"] == "done" and [len(one["findings"]) for one in report["reviews"]] == [1, 0]
    assert "+It is 41." in turns[reviewer][0].text and "Find the answer" in turns[reviewer][0].text
    assert f"notes:1: [serious; {reviewer}] The note contradicts" in turns[worker][-1].text
    assert "42" in turns[reviewer][3].results[-1] and repo.git("branch", "--list", "written") == ""
    assert repo.git("show", "loop/work:notes", "loop/work:answer") == "It is 42.\n42\n"


def writes_outside(repo):
    targets = [repo.home / "x", repo.root / ".git/hooks/post-commit", repo.root / ".git/config"]
    return f"for f in {' '.join(map(str, targets))}; do echo '#' >> $f || echo no >> refused; done; {FINISH}"


@pytest.mark.parametrize("name", [host.id for host in LOOPING])
def test_each_host_works_under_bubblewrap(repo, loop, name):
    provide_bubblewrap(repo)
    has_shell, host = "shell" in catalog.find(name).run.tools, catalog.find(name)
    step = shell(writes_outside(repo)) if has_shell else write("answer", "42\n")
    report, turns = loop(f"{START} --host {name} --sandbox --writable $CACHE --rounds 1", **{name: [step]})
    assert (report["state"], outcomes(report)) == ("done", [(name, "ended")])
    added = repo.git("diff", "--name-only", "--diff-filter=A", "..loop/work").split()
    assert added == (["answer", "refused"] if has_shell else ["answer"])
    assert not has_shell or repo.git("show", "loop/work:refused") == "no\n" * 3
    assert "Answers are whole numbers" in turns[name][0].text
    assert not host.loop.usage or report["rounds"][0]["tokens"] == {"input": 20, "output": 2}


def test_codex_works_in_its_own_sandbox(repo, loop):
    until = f"grep -x 42 answer && ! touch {repo.root}/.git/x"
    report, _ = loop(
        f"{START} --host codex --sandbox-with host --until '{until}'", codex=[shell(writes_outside(repo))]
    )
    assert report["state"] == "done" and repo.git("show", "loop/work:refused") == "no\n" * 3
