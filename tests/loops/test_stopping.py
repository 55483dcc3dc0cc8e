import shutil
import signal

import pytest

from tests.loops.project import FINISH, is_alive, outcomes, start_arguments

pytestmark = pytest.mark.slow

# One child leaves the session, and one drops its environment.
BUSY = """echo own > a; git add a; git commit -qm Own; echo draft > b
(setsid sleep 600 & echo $! > "$notes/daemon"); (env -i sleep 600 & echo $! > "$notes/bare")
echo $$ > "$notes/host"; sleep 600"""


def running_pids(project):
    return [project.wait_for_line(name) for name in ("daemon", "bare", "host")]


@pytest.mark.parametrize("method", ["stop", "Ctrl-C"])
def test_stopping_ends_every_process_and_keeps_the_work(project, method):
    project.script_turns(BUSY)
    runner = project.spawn()
    pids = running_pids(project)
    assert "is running" in project.run("loop", "resume", expect=2).output
    if method == "stop":
        project.run("loop", "stop")
    else:
        runner.send_signal(signal.SIGINT)
    assert runner.wait(60) == 1
    report = project.report("loop", "status")
    assert (report["state"], outcomes(report)) == ("stopped", [("claude", "interrupted")])
    assert not any(map(is_alive, pids))
    assert project.on_branch("b") == "draft\n"


def test_a_killed_loop_resumes_with_nothing_lost(project):
    project.script_turns(
        "echo 1 > answer", f'{BUSY} & touch "$(git rev-parse --git-dir)/index.lock"; wait', FINISH
    )
    runner = project.spawn()
    pids = running_pids(project)
    runner.kill()
    runner.wait()
    assert project.report("loop", "status")["state"] == "killed"
    report = project.report("loop", "resume", "--host=codex")
    assert outcomes(report) == [("claude", "ended"), ("claude", "interrupted"), ("codex", "ended")]
    listed = [commit for one in report["rounds"] for commit in one["commits"]]
    assert len(listed) == 4 and listed == project.git("rev-list", "--reverse", "..loop/work").split()
    assert (project.on_branch("a"), project.on_branch("b")) == ("own\n", "draft\n")
    assert not any(map(is_alive, pids))


def test_a_deleted_worktree_is_made_again_from_the_branch(project):
    project.script_turns("echo 42 > half", "cp half answer")
    shutil.rmtree(project.start("--rounds=1", expect=1)["place"]["worktree"])
    assert project.report("loop", "resume")["state"] == "done"


def test_a_detached_loop_can_be_followed(project):
    project.script_turns(f'until [ -e "$notes/go" ]; do sleep 0.05; done; {FINISH}')
    assert project.start("--detach")["state"] == "running"
    (project.notes / "go").touch()
    assert "Loop work: done." in project.run("loop", "status", "--follow").stdout


def test_a_damaged_record_is_named(project):
    project.run(*start_arguments("--until=true"))
    project.write(".git/everyagent/loops/work/loop.json", '{"version": 1, "na')
    assert "loop.json is damaged" in project.run("loop", "status", expect=2).output
