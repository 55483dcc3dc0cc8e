"""Installing and uninstalling the git hooks, and asking git whether they run.

A clone can hold several projects. They share one set of hooks.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from everyagent import project
from everyagent.gate import state
from everyagent.gate.git_hooks import first_format, git_config, hook_files, hook_line, hook_scripts, program
from everyagent.support import files, mutex
from everyagent.support.errors import UserError
from everyagent.support.light_record import LightRecord

_WAIT_SECONDS = 30
_NEEDED_HOOKS = {"commit-msg": "commits", "pre-push": "pushes"}


class Gap(LightRecord):
    """Something that git does without running the gate."""

    subject: str  # "commits" or "pushes"
    remedy: str  # Empty if installing closes the gap.
    needs_old_git: bool = False  # The git on the PATH is recent, but an editor may bring its own.


def gaps(root: str) -> list[Gap]:
    top = project.checkout(root) or root
    if not git_config.is_loaded(top):
        return [Gap(subject, "") for subject in _NEEDED_HOOKS.values()]
    folder = git_config.hooks_folder(top)
    return [
        Gap(subject, hook_files.remedy(top, folder, name), git_config.runs_hook(top, name))
        for name, subject in _NEEDED_HOOKS.items()
        if not hook_files.runs_gate(top, folder, name)
    ]


def unchecked(root: str) -> list[Gap]:
    """Returns the gaps that the git on the PATH has."""
    return [gap for gap in gaps(root) if not gap.needs_old_git]


def is_installed(root: str) -> bool:
    """Whether the git on the PATH runs the gate for a commit."""
    return all(gap.subject != "commits" for gap in unchecked(root))


def gate_only_folder(root: str) -> str:
    """Creates a hooks folder that runs the gate and none of the repository's hooks, and returns its path."""
    folder = project.clone_store(root).path(state.GATE_ONLY_HOOKS)
    _write_new_hooks(folder)
    return folder


def install_in_new_repository(root: str) -> None:
    """This is for a scratch repository, to which the user's own git settings do not apply."""
    git_config.install(root)
    _write_new_hooks(state.in_git_folder(root, "hooks"))


def install(root: str, *, unasked: bool = False) -> list[str]:
    """Returns the changed files that the team should commit. `unasked` changes those only if git needs it."""
    top = project.checkout(root) or root
    with _locked(root):
        program.record(root)
        listed = sorted({*state.projects(root), project.prefix(root)})
        project.clone_store(root).write_lines(state.PROJECTS, listed)
        git_config.install(top)
        first_format.uninstall(top)
        changed = hook_files.install(top, leave_shared=unasked and git_config.runs_hook(top, "commit-msg"))
        return [project.relative(top, file) for file in changed]


def uninstall(root: str) -> None:
    """Takes this project off the list, and removes the hooks unless another project still uses them."""
    top, store = project.checkout(root) or root, project.clone_store(root)
    with _locked(root):
        if others := [prefix for prefix in state.projects(root) if prefix != project.prefix(root)]:
            store.write_lines(state.PROJECTS, others)
            return
        first_format.uninstall(top)
        hook_files.uninstall(top)
        git_config.uninstall(top)
        store.delete(state.PROJECTS)


def uninstall_from_branch(root: str) -> None:
    """Takes our line out of the committed hooks. What the clone's other branches need stays."""
    with _locked(root):
        if state.projects(root) == [project.prefix(root)]:
            hook_files.uninstall(project.checkout(root) or root, only_shared=True)


def _write_new_hooks(folder: str) -> None:
    for name in hook_scripts.NAMES:
        files.write_if_changed(os.path.join(folder, name), hook_line.added(b""), executable=True)


@contextmanager
def _locked(root: str) -> Iterator[None]:
    """The lock is the clone's, because sessions in several worktrees may start at once."""
    busy = UserError(f"Another everyagent has been installing git hooks for {_WAIT_SECONDS} seconds.")
    with mutex.held(project.clone_store(root).path(state.INSTALL_LOCK), _WAIT_SECONDS, busy):
        yield
