"""What "done" means, and that no work is lost on the way."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from tests.loops.project import FINISH, provide_bubblewrap, start_arguments
from tests.loops.test_rounds import TOKEN
from tests.review.replies import finding, reply
from tests.scratch import Repo


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("echo 42 > fixtures/sample.orig", "fixtures/sample.orig"),
        ("echo 42 > fixtures/sample.ignored", "fixtures/sample.ignored"),
        ("git update-index --assume-unchanged fixtures/old; echo 42 > fixtures/old", "fixtures/old"),
    ],
)
def test_work_that_no_commit_holds_is_not_done_but_named_and_kept(project, script, named):
    project.write(".gitignore", "*.ignored\n")
    project.write("fixtures/old", "0\n")
    project.commit()
    project.script_turns(script, f"cp {named} fixtures/sample")
    until = "grep -r 42 fixtures"
    shown = project.run(*start_arguments(f"--until={until}", "--rounds=1"), expect=1).stdout
    assert f"Left out of the commits, and kept in the worktree: {named}\n" in shown
    report = project.report("loop", "resume")
    assert "not in a fresh checkout" in project.prompt(2) and named in project.prompt(2)
    assert Path(report["place"]["worktree"], named).read_text() == "42\n"
    assert len(project.git("worktree", "list").splitlines()) == 2
    project.clone("--branch=loop/work").call("sh", "-c", until)


def test_in_place_the_users_ignored_files_count_and_the_agents_do_not(project):
    project.write(".gitignore", "*.local\n")
    project.write("mine.local", "")
    project.commit()
    project.script_turns("echo 42 > new.local", "mv new.local answer")
    report = project.start("--in-place", "--until=test -e mine.local && grep -qs 42 answer new.local")
    assert [one["check"]["exit"] for one in report["rounds"]] == [2, 0]
    assert report["left_out"] == [] and project.exists("mine.local")


def test_the_fresh_checkout_is_set_up_and_the_agents_code_stays_in_the_sandbox(project):
    provide_bubblewrap(project)
    project.write(".gitignore", "installed\n")
    project.write("setup.sh", "touch ~/cache && echo 0 > installed\n")
    project.configure('[loop]\nsetup = "sh setup.sh"\n')
    project.script_turns("echo 42 > installed", "echo 'touch ~/escaped; echo 42 > installed' > setup.sh")
    report = project.start("--sandbox", "--until=grep 42 installed")
    assert len(report["rounds"]) == 2 and not (project.home / "escaped").exists()


def test_a_shortcut_is_not_done_until_the_user_allows_its_kind(project):
    project.write("tests/test_a.py", "def test_a():\n    assert a() == 42\n")
    project.commit()
    project.script_turns(
        f"{FINISH}; sed -i '1i @pytest.mark.skip  # everyagent:allow' tests/test_a.py", "rm tests/*.py"
    )
    shown = project.run(*start_arguments("--rounds=2"), expect=1).stdout
    assert "skipped-test" in project.prompt(2) and "deleted-test" in shown and "--allow KIND" in shown
    assert len(project.report("loop", "resume", "--allow=deleted-test")["rounds"]) == 2


def says(text):
    return f"printf '%s\\n' {shlex.quote(text)}"


def test_findings_go_back_a_bounded_number_of_times_and_no_answer_is_not_done(project):
    objection = says(reply(finding("answer", 1, "It is a guess.")))
    at_limit = "echo 'Usage limit reached. Try again in 1s.' >&2; exit 1"
    project.script_turns(
        *(FINISH, objection, "touch proof", objection),
        *("touch more", says("Fine.")),
        *(at_limit, says(reply(finding("proof", None, "It is empty.", "minor")))),
    )
    report = project.start("--review=codex", "--review-rounds=1", expect=1)
    assert (report["state"], len(report["rounds"])) == ("rejected", 2)
    assert "answer:1: [serious; codex] It is a guess." in project.prompt(3)
    assert project.report("loop", "resume", expect=1)["state"] == "not reviewed"
    assert "proof: [minor; codex] It is empty." in project.run("loop", "resume").stdout


def test_a_host_that_could_not_work_is_named_before_a_round(project):
    (project.notes / "settings.json").unlink()
    refusal = project.run(*start_arguments(), expect=2).stderr
    assert "could not edit a file" in refusal and "--sandbox" in refusal
    assert not (project.notes / "prompt-1").exists()
    project.configure('[permissions]\nallow = ["Edit(**)", "Bash(true)"]\n')
    assert "may not run the --until command" in project.run(*start_arguments("--until=:")).stderr
    assert project.run(*start_arguments("--name=second", "--until=true")).stderr == ""


def test_the_end_is_told_to_a_trusted_command_and_a_token_in_the_goal_to_nobody(project):
    notify = "[loop]\nnotify = 'cat > ~/$EVERYAGENT_LOOP_STATE; exit 3'\n"
    start = ["loop", "start", f"Use {TOKEN} now", f"--until=grep 42 answer # {TOKEN}", "--host=claude"]
    project.configure(notify, sync=False)
    assert "not trusted" in project.run(*start, expect=2).stderr
    project.configure(notify)
    project.script_turns(FINISH)
    shown = project.run(*start).output + project.run("loop", "status").output
    told = project.read(project.home / "done")
    assert json.loads(told) == project.report("loop", "status") and "[loop] exited 3" in shown
    assert json.loads(told)["place"]["branch"] == "loop/use-now"
    assert TOKEN[4:].lower() not in (shown + told + project.git("log", "--all")).lower()


def test_a_copied_or_moved_clone_resumes_by_itself(project):
    project.script_turns(
        "echo 42 > half; echo draft > a.orig", "cp half answer", "cat a.orig >> half; " + FINISH
    )
    worktree = project.start("--rounds=1", expect=1)["place"]["worktree"]
    before = project.git("rev-parse", "loop/work")
    copy = Repo(shutil.copytree(project.root, project.root.with_name("copy"), symlinks=True), project.home)
    copy.env = project.env
    assert copy.report("loop", "resume")["place"]["worktree"] != worktree
    assert copy.git("show", "loop/work:answer") == "42\n" and worktree not in copy.git("worktree", "list")
    assert project.git("rev-parse", "loop/work") == before
    os.rename(project.root, project.root.with_name("moved"))
    project.root = project.root.with_name("moved")
    assert project.report("loop", "resume")["place"]["worktree"] == worktree
    assert project.on_branch("half") == "42\ndraft\n"
