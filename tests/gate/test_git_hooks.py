"""Our git hooks beside other people's."""

import os
import sys
from pathlib import Path

import pytest

from everyagent.gate.git_hooks import hooks, install
from tests.gate.project import CONFLICT, TRAILER, Project
from tests.scratch import snapshot

LOGGING = '#!/bin/sh\necho "{name}" >> "$HOME/log"\n'
BY_NAME = LOGGING.format(name="$(basename $0)")
LOG_COMMAND = 'sh -c "echo theirs >> $HOME/log"'


def assert_gate_and_other_hooks_run(project, log):
    """The gate refuses a bad commit, and a good one runs the other hooks, each once."""
    project.stage("a.txt", CONFLICT)
    project.refuses()
    project.stage("a.txt", project.head())
    project.write("../home/log", "")
    project.accepts()
    assert project.read("../home/log").split() == log


def hooks_and_config(project):
    return snapshot(project.root / ".git/hooks"), project.read(".git/config")


def own_hook(project):
    project.write(".git/hooks/pre-commit", LOGGING.format(name="pre-commit"), mode=0o755)
    project.write(".git/hooks/post-commit", BY_NAME, mode=0o755)


def dispatcher(project, folder=".git/hooks"):
    project.write(f"{folder}/every", BY_NAME, mode=0o755)
    for name in ("pre-commit", "post-commit"):
        os.symlink("every", project.root / folder / name)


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


@pytest.mark.parametrize("theirs", [own_hook, dispatcher, tracked_folder, global_folder, linked_folder])
def test_other_hooks_keep_working_and_are_restored(ungated, theirs):
    theirs(ungated)
    shared = [ungated.home / "hooks", ungated.root / ".githooks"]
    before, outside = hooks_and_config(ungated), list(map(snapshot, shared))
    ungated.configure()
    assert list(map(snapshot, shared)) == outside
    assert_gate_and_other_hooks_run(ungated, ["pre-commit", "post-commit"])
    ungated.call_in_process(install.remove, str(ungated.root))
    assert hooks_and_config(ungated) == before


def test_another_hook_can_refuse_and_what_it_changes_is_checked(ungated):
    ungated.write(
        ".git/hooks/commit-msg", f'#!/bin/sh\ngrep -q Ticket "$1" && echo "{TRAILER}" >> "$1"', mode=0o755
    )
    ungated.configure()
    ungated.git("commit", "--allow-empty", "-m", "Save", expect=1)
    assert "[attribution]" in ungated.refuses("git commit --allow-empty -m Ticket")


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
    clone = gated.clone()
    fresh = Project(clone.root, clone.home)
    assert not fresh.call_in_process(hooks.is_installed, str(fresh.root))
    fresh.call_in_process(install.ensure_installed, str(fresh.root))
    assert fresh.call_in_process(hooks.is_installed, str(fresh.root))
    assert "not trusted" in fresh.refuses("echo more >> a.txt; git commit -am Save")
    fresh.git("config", "core.hooksPath", "elsewhere")
    assert not fresh.call_in_process(hooks.is_installed, str(fresh.root))


def test_a_moved_clone_keeps_the_other_hooks(ungated):
    tracked_folder(ungated)
    ungated.configure()
    moved = Project(ungated.root.rename(ungated.root.parent / "moved"), ungated.home)
    moved.accepts("git commit --allow-empty -m Save")
    assert moved.read("../home/log").split() == ["pre-commit", "post-commit"]
    moved.run("sync")
    assert_gate_and_other_hooks_run(moved, ["pre-commit", "post-commit"])


def test_the_gate_only_folder_runs_no_other_hooks(ungated):
    own_hook(ungated)
    ungated.configure()
    ungated.git(
        "config", "core.hooksPath", ungated.call_in_process(hooks.gate_only_folder, str(ungated.root))
    )
    assert_gate_and_other_hooks_run(ungated, [])


@pytest.mark.parametrize("gone", [sys.executable, "__main__.py"])
def test_hooks_try_the_recorded_installation_then_the_path_and_else_block_nothing(gated, gone):
    gated.stage("a.txt", CONFLICT)
    gated.refuses(env={"PATH": os.defpath})
    gated.write(
        ".git/everyagent/program", gated.read(".git/everyagent/program").replace(gone, f"{gone}-gone")
    )
    gated.refuses()
    assert gated.accepts(env={"PATH": os.defpath}).count("the commit gate did NOT run") == 1


PRE_COMMIT = f"""repos:
- repo: local
  hooks: [{{id: a, name: a, language: system, entry: '{LOG_COMMAND}', always_run: true}}]
"""
MANAGERS = {
    "husky": (("npm", "husky", "9.1.7"), ".husky/pre-commit", LOG_COMMAND, "husky"),
    "lefthook": (
        ("pypi", "lefthook", "2.2.2"),
        *("lefthook.yml", f"pre-commit:\n  jobs:\n  - run: {LOG_COMMAND}\n", "lefthook install"),
    ),
    "pre-commit": (
        ("pypi", "pre-commit", "4.7.0"),
        ".pre-commit-config.yaml",
        PRE_COMMIT,
        "pre-commit install",
    ),
    "prek": (("pypi", "prek", "0.6.2"), ".pre-commit-config.yaml", PRE_COMMIT, "prek install"),
}


@pytest.mark.slow
@pytest.mark.parametrize("first", ["theirs", "ours"])
@pytest.mark.parametrize("manager", MANAGERS)
def test_a_hook_manager_installed_before_or_after_and_again(ungated, install_tool, manager, first):
    package, config, text, installer = MANAGERS[manager]
    install_tool(*package)
    ungated.write(config, text)
    if first == "theirs":
        ungated.call(*installer.split())
    ungated.configure()
    if first == "theirs":
        assert_gate_and_other_hooks_run(ungated, ["theirs"])
    for _ in range(2):
        ungated.call(*installer.split())
        assert_gate_and_other_hooks_run(ungated, ["theirs"])
    ungated.call_in_process(install.remove, str(ungated.root))
    ungated.write("../home/log", "")
    ungated.stage("a.txt", CONFLICT)
    ungated.accepts()
    assert ungated.read("../home/log") == "theirs\n"


@pytest.mark.slow
def test_the_gate_as_a_pre_commit_repository(ungated, install_tool):
    install_tool(*MANAGERS["pre-commit"][0])
    ours = Project(ungated.root.parent / "ours", ungated.home)
    ours.git("init", "-q")
    ours.write(".pre-commit-hooks.yaml", (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    ours.commit()
    wanted = "[{id: everyagent}, {id: everyagent-message}]"
    ungated.write(
        ".pre-commit-config.yaml", f"repos:\n- repo: {ours.root}\n  rev: {ours.head()}  hooks: {wanted}\n"
    )
    ungated.configure(trust=False)
    ungated.call("pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg")
    assert "[attribution]" in ungated.refuses(f"git commit --allow-empty -m Save -m '{TRAILER}'")
    ungated.stage("a.txt", CONFLICT)
    assert "a.txt:1" in ungated.refuses()
    assert "did NOT run" in ungated.accepts(env={"PATH": os.defpath})
