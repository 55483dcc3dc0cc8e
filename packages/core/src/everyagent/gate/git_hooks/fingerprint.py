"""Telling, without starting git, whether anything that affects the git hooks has changed."""

import os

from everyagent import project
from everyagent.gate import state
from everyagent.support import files

_HOOKS = ("pre-commit", "commit-msg", "pre-push")
_MANAGERS_FILES = (".husky", ".pre-commit-config.yaml", ".config")


def is_up_to_date(root: str) -> bool:
    """Whether nothing has changed since `mark_up_to_date`."""
    if project.checkout(root) is None:
        return True
    note = project.clone_store(root).read_lines(state.note(root, "hooks"))
    return bool(note) and note == _fingerprint(root, note[0])


def mark_up_to_date(root: str, hooks_folder: str) -> None:
    """Records that the hooks are now as the config wants them."""
    project.clone_store(root).write_lines(state.note(root, "hooks"), _fingerprint(root, hooks_folder))


def _fingerprint(root: str, hooks_folder: str) -> list[str]:
    store, home, top = project.clone_store(root), os.path.expanduser("~"), project.checkout(root) or root
    git_configs = [
        state.in_git_folder(root, "config"),
        os.path.join(project.git_dir(root) or root, "config.worktree"),
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
    ]
    folders = [hooks_folder, os.path.join(top, ".husky")]
    hooks = [os.path.join(folder, name) for folder in folders for name in ("", *_HOOKS)]
    names = sorted(name for name in os.listdir(top) if "lefthook" in name or name in _MANAGERS_FILES)
    managers = [os.path.join(top, name) for name in names]
    ours = [store.path(name) for name in (state.PROJECTS, state.GIT_CONFIG, state.GATE_SCRIPT)]
    ours += [os.path.join(root, project.CONFIG), __file__]
    return [hooks_folder, ascii(root), files.stamp([*git_configs, *hooks, *managers, *ours])]
