"""The real hook managers and Git LFS, installed before and after us."""

import os
from pathlib import Path

import pytest

from everyagent.gate.git_hooks import install
from tests.gate.project import CONFLICT, TOKEN, TRAILER, Project
from tests.gate.test_git_hooks import assert_gate_and_other_hooks_run

LOG_COMMAND = 'sh -c "echo theirs >> $HOME/log"'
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


def init(project):
    project.run("init", "--host=codex")
    project.commit()


def assert_a_push_is_checked(project):
    project.write("key.txt", TOKEN)
    project.commit()
    assert "key.txt:1" in project.refuses_push()
    project.git("reset", "-q", "--hard", "HEAD~")
    project.git("push", "-q")


@pytest.mark.slow
@pytest.mark.parametrize("first", ["theirs", "ours"])
@pytest.mark.parametrize("manager", MANAGERS)
def test_a_hook_manager_installed_before_or_after_and_again(ungated, any_git, install_tool, manager, first):
    package, config, text, installer = MANAGERS[manager]
    install_tool(*package)
    ungated.write(config, text)
    ungated.add_remote()
    if first == "theirs":
        ungated.call(*installer.split())
    init(ungated)
    for options in ([], ["-f"] if manager != "husky" else []):
        ungated.call(*installer.split(), *options)
        assert_gate_and_other_hooks_run(ungated, ["theirs"])
    assert ungated.report("status")["gate"] == "wired" and ungated.git("status", "--short") == ""
    assert_a_push_is_checked(ungated)
    ungated.call_in_process(install.remove, str(ungated.root))
    assert ungated.read(config) == text and not ungated.exists("lefthook-local.yml")
    ungated.write("../home/log", "")
    ungated.stage("a.txt", CONFLICT)
    ungated.accepts()
    assert ungated.read("../home/log") == "theirs\n"


@pytest.mark.slow
def test_lefthook_takes_over_every_hook_after_an_edit(ungated, any_git, install_tool):
    package, config, text, installer = MANAGERS["lefthook"]
    install_tool(*package)
    own = "# Mine.\npre-commit:\n  commands:\n    mine:\n      run: 'true'\n"
    ungated.write("lefthook-local.yml", own)
    ungated.write(".gitignore", "lefthook-local.yml\n")
    ungated.write(config, text)
    ungated.add_remote()
    init(ungated)
    ungated.write(
        config, text + "".join(text.replace("pre-commit", name) for name in ("commit-msg", "pre-push"))
    )
    ungated.call(*installer.split())
    assert_gate_and_other_hooks_run(ungated, ["theirs", "theirs"])
    assert "[attribution]" in ungated.refuses(f"git commit -am Save -m '{TRAILER}'")
    assert_a_push_is_checked(ungated)
    ungated.call_in_process(install.remove, str(ungated.root))
    assert ungated.read("lefthook-local.yml") == own


@pytest.mark.slow
def test_husky_is_adopted_after_init(ungated, any_git, install_tool):
    package, config, text, installer = MANAGERS["husky"]
    install_tool(*package)
    init(ungated)
    ungated.write(config, text)
    ungated.call(installer)
    if not any_git:  # Git now runs no file of ours, so nothing can notice.
        assert ungated.report("status")["gate"] == "not wired"
        ungated.run("sync")
    assert_gate_and_other_hooks_run(ungated, ["theirs"])


@pytest.mark.slow
@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_pre_commit_can_have_the_push_hook(ungated, any_git, install_tool, manager):
    package, config, text, installer = MANAGERS[manager]
    install_tool(*package)
    ungated.write(config, f"default_install_hook_types: [pre-commit, commit-msg, pre-push]\n{text}")
    ungated.add_remote()
    init(ungated)
    ungated.call(*installer.split())
    ungated.git("push", "-q")
    assert_gate_and_other_hooks_run(ungated, ["theirs", "theirs"])
    assert_a_push_is_checked(ungated)


@pytest.mark.slow
@pytest.mark.parametrize("hooks_path", [False, True])
@pytest.mark.parametrize("first", ["theirs", "ours"])
def test_lfs_installs_and_uploads_as_without_us(ungated, any_git, install_tool, first, hooks_path):
    install_tool("conda-forge", "git-lfs", "3.7.1")
    ungated.add_remote()
    if hooks_path:
        ungated.write(".githooks/pre-commit", "#!/bin/sh\ntrue\n", mode=0o755)
        ungated.git("config", "core.hooksPath", ".githooks")
    ungated.git("lfs", "install", *(["--skip-repo"] if first == "ours" else []))
    init(ungated)
    ungated.git("lfs", "track", "*.bin")
    ungated.write("model.bin", "weights")
    ungated.accepts("git add -A; git commit -m Save")
    ungated.git("lfs", "install")
    assert_a_push_is_checked(ungated)
    uploaded = [file for file in (ungated.root.parent / "remote/lfs/objects").rglob("*") if file.is_file()]
    assert [file.read_text() for file in uploaded] == ["weights"]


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
