"""Running the `--until` command on a fresh checkout of the branch, which has only what was committed."""

import os
import re
from shutil import rmtree
from uuid import uuid4

from msgspec.structs import replace

from everyagent.headless import throwaway
from everyagent.loops import left_out, processes, sandbox, worktree
from everyagent.loops.model import Loop
from everyagent.support import files, programs


def run_until(loop: Loop, log: str, seconds: float) -> int | None:
    """Returns the exit status of the command, or of the setup command if that fails first."""
    parent = worktree.state_folder(loop.place.checkout, f"{loop.name}.check")
    rmtree(parent, ignore_errors=True)  # A runner that was killed leaves its checkout here.
    # The path is new each time, because a container may leave files that we cannot delete.
    folder = os.path.join(parent, uuid4().hex[:8], os.path.basename(loop.place.worktree))
    fresh = replace(loop, place=replace(loop.place, worktree=folder))
    try:
        with throwaway.worktree(loop.place.checkout, loop.head, folder):
            if loop.setup and loop.place.has_own_worktree:
                if (status := _set_up(fresh, log, seconds)) != 0:
                    return status
            else:
                fresh = _borrow_from(loop, fresh)
            return run_confined(fresh, loop.until, log, seconds)
    finally:
        worktree.restore_git_files(loop)  # The command could write there, for the sake of borrowed folders.
        rmtree(parent, ignore_errors=True)


def run_confined(loop: Loop, command: str, log: str, seconds: float) -> int | None:
    return processes.run(loop, [*sandbox.prefix(loop), programs.shell(), "-c", command], log, seconds)


def _set_up(fresh: Loop, log: str, seconds: float) -> int | None:
    if fresh.sandbox in (None, "wrapper"):
        _check_out(fresh, fresh.head)
        return run_confined(fresh, fresh.setup, log, seconds)
    # The setup command needs the user's package caches, and the agent's code must stay in the sandbox. So
    # it runs outside on the first commit. Inside, it adds what it can, and `--until` shows if that is enough.
    _check_out(fresh, fresh.place.base)
    status = processes.run(fresh, [programs.shell(), "-c", fresh.setup], log, seconds)
    if status == 0:
        _check_out(fresh, fresh.head)
        run_confined(fresh, fresh.setup, log, seconds)
    return status


def _borrow_from(loop: Loop, fresh: Loop) -> Loop:
    """Without a setup command, links what is installed, and in place also the user's own ignored files."""
    _check_out(fresh, fresh.head)
    for path in worktree.unseen_by_git(loop.place):
        is_the_users = not loop.place.has_own_worktree and path not in loop.left_out
        if "__pycache__" not in path and (is_the_users or re.search(left_out.DEPENDENCY_FOLDER, path)):
            _link(loop.place.worktree, fresh.place.worktree, path.rstrip("/"))
    return replace(fresh, writable=(*loop.writable, loop.place.worktree))


def _link(source: str, target: str, path: str) -> None:
    link = os.path.join(target, path)
    if files.link_above(target, path):
        return
    if os.path.isdir(link) and not os.path.islink(link) and not os.listdir(link):
        os.rmdir(link)  # Git creates an empty folder for a submodule.
    if not os.path.lexists(link):
        os.makedirs(os.path.dirname(link), exist_ok=True)
        os.symlink(os.path.join(source, path), link)


def _check_out(fresh: Loop, commit: str) -> None:
    worktree.run(fresh.place, "reset", "--quiet", "--hard", "--no-recurse-submodules", commit)
