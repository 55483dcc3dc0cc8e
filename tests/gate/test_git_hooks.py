"""Our git hooks in the clones that people have, beside their own hooks."""

import os
import subprocess
import sys

import pytest

from everyagent.gate.git_hooks import hook_scripts, hooks, install
from tests.gate.project import CONFLICT, TOKEN, Project
from tests.hooks.agent import Agent
from tests.released import restore
from tests.released.freeze import OWN_HOOK
from tests.scratch import PROGRAMS, snapshot

pytestmark = [pytest.mark.usefixtures("any_git"), pytest.mark.slow]

LOGGING = '#!/bin/sh\necho "{name}" >> "$HOME/log"\n'
BY_NAME = LOGGING.format(name="$(basename $0)")
BAD_COMMIT = f"echo {TOKEN} >> sub/b.txt; git commit -am Save"


def assert_gate_and_other_hooks_run(project, log):
    """The gate refuses a bad commit, and a good one runs the gate and the other hooks, each once."""
    project.stage("a.txt", CONFLICT)
    project.refuses()
    project.stage("a.txt", project.head())
    project.stage(f"{project.head().strip()}.bak", "")
    project.write("../home/log", "")
    assert project.accepts("git commit -m Save >&2").count("[junk, does not block]") == 1
    assert project.read("../home/log").split() == log


def hooks_and_config(project):
    folders = (project.root / ".git/hooks", project.root / ".githooks")
    return list(map(snapshot, folders)), project.read(".git/config"), project.read(".git/info/exclude")


def in_folder(project, folder):
    """Returns another checkout, with the same programs."""
    other = Project(folder, project.home)
    other.env = project.env
    return other


def own_hook(project):
    project.write(".git/hooks/pre-commit", LOGGING.format(name="pre-commit") + "exit 0", mode=0o755)
    project.write(".git/hooks/post-commit", BY_NAME, mode=0o755)


def dispatcher(project, folder=".git/hooks"):
    project.write(f"{folder}/every", BY_NAME, mode=0o755)
    for name in ("pre-commit", "post-commit"):
        os.symlink("every", project.root / folder / name)


def parts_folder(project):
    own_hook(project)
    project.write(".git/hooks/pre-commit", '#!/bin/bash -eu\nfor part in "$0".d/*; do "$part"; done\n', 0o755)
    project.write(".git/hooks/pre-commit.d/log", LOGGING.format(name="pre-commit"), mode=0o755)


def other_language(project):
    own_hook(project)
    code = "import os; print(os.path.basename(__file__), file=open(os.path.expanduser('~/log'), 'a'))"
    project.write(".git/hooks/pre-commit", f"#!{sys.executable}\n{code}\n", mode=0o755)


def tracked_folder(project):
    dispatcher(project, ".githooks")
    project.git("config", "core.hooksPath", ".githooks")


def global_folder(project):
    dispatcher(project, "../home/hooks")
    project.git("config", "--global", "core.hooksPath", "~/hooks")


def linked_folder(project):
    os.rename(project.root / ".git/hooks", project.home / "hooks")
    os.symlink(project.home / "hooks", project.root / ".git/hooks")
    own_hook(project)


@pytest.mark.parametrize("theirs", [own_hook, dispatcher, parts_folder, other_language, tracked_folder])
def test_other_hooks_keep_working_and_are_restored(ungated, theirs):
    theirs(ungated)
    before, hooks_path = hooks_and_config(ungated), ungated.git("config", "core.hooksPath", expect=None)
    ungated.configure()
    assert ungated.git("config", "core.hooksPath", expect=None) == hooks_path
    assert_gate_and_other_hooks_run(ungated, ["pre-commit", "post-commit"])
    ungated.call_in_process(install.remove, str(ungated.root))
    assert hooks_and_config(ungated) == before


@pytest.mark.parametrize("theirs", [global_folder, linked_folder])
def test_a_folder_outside_the_clone_is_left_alone_and_the_printed_line_works(ungated, any_git, theirs):
    theirs(ungated)
    before = snapshot(ungated.home / "hooks")
    output = ungated.run("init", "--host=codex").stdout
    assert snapshot(ungated.home / "hooks") == before
    assert hook_scripts.LINE in ungated.run("doctor", expect=None).stdout.replace("\n", "")
    if not any_git:
        assert "does NOT check commits" in output and hook_scripts.LINE in output
        assert ungated.report("status")["gate"] == "not wired"
        for name in ("commit-msg", "pre-push"):
            ungated.write(f"../home/hooks/{name}", f"#!/bin/sh\n{hook_scripts.LINE}\n", mode=0o755)
    assert ungated.report("status")["gate"] == "wired"
    assert_gate_and_other_hooks_run(ungated, ["pre-commit", "post-commit"])


def test_a_committed_line_does_nothing_for_a_teammate_without_everyagent(ungated):
    tracked_folder(ungated)
    assert "Added the gate's line to .githooks/every, .githooks/commit-msg." in ungated.configure()[1]
    ungated.commit()
    assert ungated.git("ls-files", ".githooks/pre-push") == ""
    clone = ungated.clone("--config=core.hooksPath=.githooks")
    assert clone.call("sh", "-c", BAD_COMMIT, env={"PATH": os.defpath}).stderr == ""
    assert clone.read(clone.home / "log").split() == ["pre-commit", "post-commit"]


def test_a_session_edits_the_teams_hooks_only_if_git_needs_that(ungated, any_git):
    ungated.run("init", "--host=claude")
    tracked_folder(ungated)
    ungated.commit()
    Agent(ungated, "claude").send("session-start")
    assert (ungated.git("status", "--short") == "") == any_git
    ungated.refuses(BAD_COMMIT)


def test_a_hook_that_links_out_of_the_clone_is_not_written(ungated):
    ungated.write("../home/.profile", "umask 077\n")
    (ungated.root / ".husky").mkdir()
    os.symlink(ungated.home / ".profile", ungated.root / ".husky/pre-commit")
    os.symlink("../.git/description", ungated.root / ".husky/commit-msg")
    description = ungated.read(".git/description")
    ungated.configure()
    assert (ungated.read("../home/.profile"), ungated.read(".git/description")) == (
        "umask 077\n",
        description,
    )


def test_what_the_teams_hook_stages_is_checked(ungated):
    ungated.write(".git/hooks/pre-commit", f"#!/bin/sh\necho {TOKEN} > made; git add made\n", mode=0o755)
    ungated.configure()
    assert "made:1" in ungated.refuses("git commit --allow-empty -m Save")
    ungated.git("rm", "-qf", "made")
    assert "Your message is kept" in ungated.refuses("GIT_EDITOR='echo Save >' git commit --allow-empty")


def test_with_an_editor_the_gate_runs_once_and_before_the_editor(gated):
    gated.configure('commands.log.run = "echo gate >> $HOME/log"')
    editor = {"GIT_EDITOR": "echo editor >> $HOME/log; echo Save >"}
    gated.accepts("echo more >> a.txt; git commit -a", env=editor)
    assert gated.read("../home/log").split() == ["gate", "editor"]


def test_an_editors_older_git_runs_the_gate_too(gated):
    gated.refuses(BAD_COMMIT, env={"PATH": os.defpath})


def test_init_sync_and_remove_install_and_uninstall_the_hooks(ungated):
    before = hooks_and_config(ungated)
    assert "Installed the commit gate" in ungated.run("init", "--host", "codex").stdout
    assert "gate" not in ungated.run("sync").stdout
    installed, config = hooks_and_config(ungated), ungated.read(".everyagent/config.toml")
    ungated.write(".everyagent/config.toml", config.replace("without = []", 'without = ["gate"]'))
    assert "Uninstalled" in ungated.run("sync").stdout and hooks_and_config(ungated) == before
    ungated.write(".everyagent/config.toml", config)
    ungated.run("sync")
    assert hooks_and_config(ungated) == installed != before
    ungated.run("remove", "--all")
    assert hooks_and_config(ungated) == before


def test_a_fresh_clone_gets_the_hooks_but_no_trust(gated):
    gated.write(".everyagent/lock.json", "{}")
    gated.configure('commands.test.run = "true"')
    fresh = in_folder(gated, gated.clone().root)
    assert not fresh.call_in_process(hooks.is_installed, str(fresh.root))
    fresh.call_in_process(install.ensure_installed, str(fresh.root))
    assert "not trusted" in fresh.refuses("echo more >> a.txt; git commit -am Save")


def test_status_says_what_git_would_run(gated, any_git):
    gated.git("config", "core.hooksPath", os.devnull)
    assert gated.report("status")["gate"] == ("wired" if any_git else "not wired")
    gated.git("config", "hook.everyagent-commit-msg.enabled", "false")
    assert gated.report("status")["gate"] == "not wired"


def test_eight_sessions_at_once_lose_nothing_of_the_teams_hook(ungated):
    ungated.run("init", "--host=claude")
    ungated.commit()
    clone = in_folder(ungated, ungated.clone().root)
    own_hook(clone)
    theirs = clone.read(".git/hooks/pre-commit")
    script = f"echo '{{}}' | {PROGRAMS / 'everyagent'} hook claude session-start"
    sessions = [subprocess.Popen(["sh", "-c", script], cwd=clone.root, env=clone.env) for _ in range(8)]
    assert [session.wait() for session in sessions] == [0] * 8
    assert clone.read(".git/hooks/pre-commit").replace(f"{hook_scripts.LINE}\n", "", 1) == theirs
    assert clone.read(".git/config").count("everyagent") == 1
    assert_gate_and_other_hooks_run(clone, ["pre-commit", "post-commit"])


def test_a_moved_clone_keeps_the_gate_and_the_other_hooks(ungated):
    tracked_folder(ungated)
    ungated.configure()
    moved = in_folder(ungated, ungated.root.rename(ungated.root.parent / "moved"))
    assert_gate_and_other_hooks_run(moved, ["pre-commit", "post-commit"])


def test_a_sparse_checkout_has_the_gate(gated):
    gated.configure('exclude = ["fixtures/"]')
    gated.git("sparse-checkout", "set", "sub")
    assert not gated.exists(".everyagent")
    gated.stage("sub/fixtures/notes.md", CONFLICT)
    gated.accepts()
    gated.refuses(BAD_COMMIT)


def test_a_worktree_with_its_own_hooks_path(ungated, any_git):
    ungated.run("init", "--host=codex")
    ungated.commit()
    ungated.git("config", "extensions.worktreeConfig", "true")
    ungated.git("worktree", "add", "-q", "../linked")
    linked = in_folder(ungated, ungated.root.parent / "linked")
    linked.git("config", "--worktree", "core.hooksPath", ungated.root / ".git/hooks")
    linked.refuses(BAD_COMMIT)
    linked.git("config", "--worktree", "core.hooksPath", "own-hooks")
    if not any_git:
        linked.run("sync")
    linked.refuses(BAD_COMMIT)


@pytest.mark.parametrize("trial", ["switch -qc trial", "worktree add -q ../trial"])
def test_remove_elsewhere_leaves_the_main_branch_protected(ungated, trial):
    ungated.run("init", "--host=codex")
    ungated.commit()
    ungated.git(*trial.split())
    elsewhere = in_folder(ungated, ungated.root.parent / "trial") if "worktree" in trial else ungated
    assert "stay installed, for the branch main" in elsewhere.run("remove", "--all").stdout
    elsewhere.accepts("git commit -am Remove")
    elsewhere.accepts(BAD_COMMIT)
    ungated.git("switch", "-q", "main")
    ungated.refuses(BAD_COMMIT)


def test_merging_a_branch_from_before_init_is_checked(gated):
    gated.accepts(f"git switch -qc old HEAD~; {BAD_COMMIT}")
    gated.git("switch", "-q", "main")
    assert "sub/b.txt:2" in gated.refuses("git merge old -m Merge")


def test_a_renamed_project_keeps_the_gate(ungated):
    ungated.configure('drift = "off"', folder="sub")
    ungated.accepts("git mv sub app; git commit -m Rename")
    assert "app/b.txt:2" in ungated.refuses(BAD_COMMIT.replace("sub/", "app/"))


@pytest.mark.parametrize("gone", [sys.executable, "__main__.py", str(sys.version_info[:2])[:-1]])
def test_hooks_try_the_recorded_installation_then_the_path_and_else_block_nothing(gated, gone):
    record = gated.read(".git/everyagent/program")
    gated.write(".git/everyagent/program", record.replace(gone, f"{gone}0"))
    gated.refuses(BAD_COMMIT)
    without_us = {"PATH": gated.env["PATH"].replace(f"{PROGRAMS}{os.pathsep}", "")}
    assert gated.accepts(BAD_COMMIT, env=without_us).count("the commit gate did NOT run") == 1


def test_gemini_needs_its_command_rewritten_only_with_older_git(ungated, any_git):
    ungated.run("init", "--host=gemini")
    reply = Agent(ungated, "gemini").before_shell(BAD_COMMIT)
    assert bool(reply) != any_git
    command = reply["hookSpecificOutput"]["tool_input"]["command"] if reply else BAD_COMMIT
    hooks_off = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": ""}
    ungated.refuses(command, env=hooks_off)


@pytest.mark.parametrize(
    ("scenario", "folder"), [("git_hooks", ".git/hooks"), ("relayed_git_hooks", ".githooks")]
)
def test_sync_migrates_a_released_clone(ungated, tmp_path, scenario, folder):
    released = restore(scenario, tmp_path / "released")
    clone = in_folder(ungated, released.root)
    clone.run("sync")
    assert "relay" not in clone.read(".git/config") and not clone.exists(".git/everyagent/relay")
    assert not list(clone.root.glob(".git/hooks/*.before-everyagent"))
    assert clone.read(f"{folder}/pre-commit").replace(f"{hook_scripts.LINE}\n", "") == OWN_HOOK
    assert clone.accepts("git add -A; git commit -m Sync").count("the team hook ran") == 1
    assert "the lint command ran" in clone.refuses("touch bad; git add bad; git commit -m Add")
