"""Making a loop belong to this clone, after the clone was moved or copied."""

import os
from shutil import rmtree
from uuid import uuid4

from msgspec.structs import replace

from everyagent import project
from everyagent.loops import worktree
from everyagent.loops.model import Loop


def into(root: str, loop: Loop) -> Loop:
    """The caller must hold the runner's lock. The original of a copy, and its processes, are left alone."""
    place, here, common = loop.place, project.checkout(root) or root, _common_dir(root)
    if project.checkout(place.checkout) == place.checkout and _common_dir(place.checkout) == common:
        return loop
    as_copy = replace(loop, git_dir="", marker=uuid4().hex)
    if not place.has_own_worktree:
        return replace(as_copy, place=replace(place, checkout=here, worktree=here))
    place = replace(place, checkout=here)
    git_dir = os.path.join(common, "worktrees", os.path.basename(loop.git_dir))
    if loop.git_dir and os.path.isdir(git_dir):
        if _is_free_for(git_dir, place.worktree):
            moved = replace(loop, place=place, git_dir=git_dir)
            worktree.restore_git_files(moved)
            return moved
        rmtree(git_dir)  # It is this clone's record of the original's worktree.
    return replace(as_copy, place=replace(place, worktree=worktree.folder_for(here, loop.name)))


def _common_dir(root: str) -> str:
    return os.path.realpath(os.path.dirname(project.clone_state(root)))


def _is_free_for(git_dir: str, folder: str) -> bool:
    """Whether the worktree exists, and no other clone has it."""
    if project.checkout(folder) != folder:
        return False
    owner = project.git_dir(folder) or ""
    return not os.path.isdir(owner) or os.path.samefile(owner, git_dir)
