"""Keeping a file that we make for one clone out of `git status`, through `.git/info/exclude`."""

import os
import re

from everyagent import project
from everyagent.gate import state
from everyagent.support import files


def is_in_worktree(root: str, file: str) -> bool:
    """Whether git could commit the file."""
    name = _name(root, file)
    return not project.is_outside(name) and ".git" not in name.lower().split("/")


def is_excluded(root: str, file: str) -> bool:
    return _entry(root, file) in files.read(state.in_git_folder(root, "info", "exclude"))


def set_excluded(root: str, file: str, *, excluded: bool) -> None:
    if not is_in_worktree(root, file) or is_excluded(root, file) == excluded:
        return
    exclude_file, entry = state.in_git_folder(root, "info", "exclude"), _entry(root, file)
    text = files.read(exclude_file)
    files.write_atomically(exclude_file, entry + text if excluded else text.replace(entry, b""))


def _name(root: str, file: str) -> str:
    return project.relative(os.path.realpath(project.checkout(root) or root), os.path.realpath(file))


def _entry(root: str, file: str) -> bytes:
    pattern = re.sub(r"[*?\[\\]", r"\\\g<0>", _name(root, file))
    return os.fsencode(f"# For everyagent's commit gate\n/{pattern}\n")
