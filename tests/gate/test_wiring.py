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


def both_run(project, log):
    """The gate refuses a bad commit, and a good one runs the other hooks, each once."""
    project.stage("a.txt", CONFLICT)
    project.refuses()
    project.stage("a.txt", project.head())
    project.write("../home/log", "")
    project.accepts()
    assert project.read("../home/log").split() == log


def gits_setup(project):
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
def test_other_hooks_keep_working_and_are_restored(bare, theirs):
    theirs(bare)
    shared = [bare.home / "hooks", bare.root / ".githooks"]
    before, outside = gits_setup(bare), list(map(snapshot, shared))
    bare.configure()
    assert list(map(snapshot, shared)) == outside
    both_run(bare, ["pre-commit", "post-commit"])
    bare.inside(install.remove, str(bare.root))
    assert gits_setup(bare) == before


def test_their_refusal_stands_and_their_changes_are_judged(bare):
    bare.write(
        ".git/hooks/commit-msg", f'#!/bin/sh\ngrep -q Ticket "$1" && echo "{TRAILER}" >> "$1"', mode=0o755
    )
    bare.configure()
    bare.git("commit", "--allow-empty", "-m", "Save", expect=1)
    assert "[attribution]" in bare.refuses("git commit --allow-empty -m Ticket")


def test_init_sync_and_remove(bare):
    before = gits_setup(bare)
    assert "Installed the commit gate" in bare.run("init", "--host", "codex").stdout
    assert "gate" not in bare.run("sync").stdout
    wired, config = gits_setup(bare), bare.read(".everyagent/config.toml")
    bare.write(".everyagent/config.toml", config.replace("without = []", 'without = ["gate"]'))
    assert "Uninstalled" in bare.run("sync").stdout and gits_setup(bare) == before
    bare.write(".everyagent/config.toml", config)
    bare.run("sync")
    assert gits_setup(bare) == wired != before
    bare.run("remove", "--all")
    assert gits_setup(bare) == before


def test_a_fresh_clone_is_wired_but_not_trusted(gated):
    gated.write(".everyagent/lock.json", "{}")
    gated.configure('commands.test.run = "true"')
    clone = gated.clone()
    fresh = Project(clone.root, clone.home)
    assert not fresh.inside(hooks.is_installed, str(fresh.root))
    fresh.inside(install.ensure_installed, str(fresh.root))
    assert fresh.inside(hooks.is_installed, str(fresh.root))
    assert "not trusted" in fresh.refuses("echo more >> a.txt; git commit -am Save")
    fresh.git("config", "core.hooksPath", "elsewhere")
    assert not fresh.inside(hooks.is_installed, str(fresh.root))


def test_a_moved_clone_keeps_the_other_hooks(bare):
    tracked_folder(bare)
    bare.configure()
    moved = Project(bare.root.rename(bare.root.parent / "moved"), bare.home)
    moved.accepts("git commit --allow-empty -m Save")
    assert moved.read("../home/log").split() == ["pre-commit", "post-commit"]
    moved.run("sync")
    both_run(moved, ["pre-commit", "post-commit"])


def test_our_own_folder_runs_nothing_of_the_repositorys(bare):
    own_hook(bare)
    bare.configure()
    bare.git("config", "core.hooksPath", bare.inside(hooks.gate_only_folder, str(bare.root)))
    both_run(bare, [])


@pytest.mark.parametrize("gone", [sys.executable, "__main__.py"])
def test_the_record_finds_the_program_and_without_it_nothing_is_blocked(gated, gone):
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
def test_a_hook_manager_installed_before_or_after_and_again(bare, tool, manager, first):
    package, config, text, installer = MANAGERS[manager]
    tool(*package)
    bare.write(config, text)
    if first == "theirs":
        bare.call(*installer.split())
    bare.configure()
    if first == "theirs":
        both_run(bare, ["theirs"])
    for _ in range(2):
        bare.call(*installer.split())
        both_run(bare, ["theirs"])
    bare.inside(install.remove, str(bare.root))
    bare.write("../home/log", "")
    bare.stage("a.txt", CONFLICT)
    bare.accepts()
    assert bare.read("../home/log") == "theirs\n"


@pytest.mark.slow
def test_the_gate_as_a_pre_commit_repository(bare, tool):
    tool(*MANAGERS["pre-commit"][0])
    ours = Project(bare.root.parent / "ours", bare.home)
    ours.git("init", "-q")
    ours.write(".pre-commit-hooks.yaml", (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    ours.commit()
    wanted = "[{id: everyagent}, {id: everyagent-message}]"
    bare.write(
        ".pre-commit-config.yaml", f"repos:\n- repo: {ours.root}\n  rev: {ours.head()}  hooks: {wanted}\n"
    )
    bare.configure(trust=False)
    bare.call("pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg")
    assert "[attribution]" in bare.refuses(f"git commit --allow-empty -m Save -m '{TRAILER}'")
    bare.stage("a.txt", CONFLICT)
    assert "a.txt:1" in bare.refuses()
    assert "did NOT run" in bare.accepts(env={"PATH": os.defpath})
