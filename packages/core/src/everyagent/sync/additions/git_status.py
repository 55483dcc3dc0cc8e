"""Keeping personal files out of `git status`, through a marked block in `.git/info/exclude`.

All worktrees of a clone, and all projects in them, share that file. Each has a block of its own.
"""

import os
import posixpath
from collections.abc import Iterable

from everyagent import project
from everyagent.formats import blocks
from everyagent.support import files, git
from everyagent.sync.lockfile.hashes import digest

_BLOCK_PREFIX = "personal-"
_FIRST_LINE = "# Personal additions in "


class GitStatus:
    """What git says about a project's paths, before this run changes anything."""

    def __init__(self, root: str) -> None:
        self._root = root
        is_in_git = project.git_dir(root) is not None
        tracked = git.split(git.run(root, "ls-files", "-z")) if is_in_git else []
        self._tracked = {path.casefold() for path in tracked}
        self._excluded = {line for text in _read_blocks(root).values() for line in text.splitlines()}

    def is_tracked(self, path: str) -> bool:
        """Whether git tracks the file, or a submodule that holds it. Some disks ignore letter case."""
        while path and path.casefold() not in self._tracked:
            path = posixpath.dirname(path)
        return bool(path)

    def is_excluded_by_us(self, path: str) -> bool:
        return _pattern(self._root, path) in self._excluded


def exclude(root: str, paths: Iterable[str]) -> None:
    """Makes this project's block list exactly these paths."""
    if not project.git_dir(root):
        return
    before, name = _read_blocks(root), _BLOCK_PREFIX + digest(os.fsencode(root))[:8]
    wanted = {other: text for other, text in before.items() if other != name and not _is_left_over(text)}
    if lines := sorted(_pattern(root, path) for path in paths):
        wanted[name] = "".join(f"{line}\n" for line in [_FIRST_LINE + root, *lines])
    if wanted != before:
        file = _exclude_file(root)
        files.write_atomically(file, blocks.write(files.read(file), file, wanted))


def _is_left_over(block: str) -> bool:
    """Whether the block is for a worktree that was moved or deleted."""
    first_line = block.partition("\n")[0]
    return first_line.startswith(_FIRST_LINE) and not os.path.isdir(first_line.removeprefix(_FIRST_LINE))


def _read_blocks(root: str) -> dict[str, str]:
    file = _exclude_file(root)
    data = files.read(file)
    return blocks.read(data, file) if _BLOCK_PREFIX.encode() in data else {}


def _exclude_file(root: str) -> str:
    return f"{os.path.dirname(project.clone_state(root))}/info/exclude"


def _pattern(root: str, path: str) -> str:
    return git.ignore_pattern(project.from_top(root, path))
