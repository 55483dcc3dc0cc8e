"""Finding the work in a loop's worktree that no commit holds."""

import os
import re
from hashlib import sha256

from msgspec.structs import replace

from everyagent.hosts import catalog
from everyagent.loops import worktree
from everyagent.loops.model import Loop, Workspace
from everyagent.support import files, globs

DEPENDENCY_FOLDER = r"(?:^|/)(?:node_modules|\.?venv)(?:/|$)"
_CACHE = r"(?:^|/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache)/"


def record_leftovers(loop: Loop) -> Loop:
    """Call it after the setup command or a check. What they leave behind is not the agent's work."""
    return replace(loop, leftovers=frozenset(_stamps(loop.place).values()))


def after_round(loop: Loop) -> tuple[str, ...]:
    """Returns what an agent has written, in this round or an earlier one, that is not staged."""
    stamps = _stamps(loop.place)
    is_host_file = globs.matcher(host_files(loop))
    written = [
        path
        for path, stamp in stamps.items()
        if (stamp not in loop.leftovers or path in loop.left_out or _shortened(path) in loop.left_out)
        and not (is_host_file(path.rstrip("/")) or re.search(_CACHE, path))
    ]
    return tuple(sorted(set(map(_shortened, written))))


def host_files(loop: Loop) -> tuple[str, ...]:
    """Returns globs of the files that the loop's hosts keep in a project."""
    hosts = map(catalog.find, sorted({one.host for one in loop.rounds}))
    return tuple(glob for host in hosts if host.loop for glob in host.loop.own_files)


def _shortened(path: str) -> str:
    """Names a folder of dependencies in place of its many files."""
    found = re.search(DEPENDENCY_FOLDER, path)
    return path[: found.end()] if found else path


def _stamps(place: Workspace) -> dict[str, str]:
    unseen = {path: _deep_stamp(place, path) for path in worktree.unseen_by_git(place)}
    return worktree.unstaged_stamps(place) | unseen


def _deep_stamp(place: Workspace, path: str) -> str:
    top = os.path.join(place.worktree, path)
    if not path.endswith("/"):
        return f"{path!a} {files.stamp([top])}"
    digest = sha256()
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {"__pycache__", ".git"})
        digest.update(files.stamp([os.path.join(folder, name) for name in sorted(names)]).encode())
    return f"{path!a} {digest.hexdigest()}"
