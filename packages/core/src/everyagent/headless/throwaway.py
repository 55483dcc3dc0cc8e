"""A git worktree that is deleted after use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from shutil import rmtree

from everyagent import project
from everyagent.support import git

# An agent could write a hook or an fsmonitor script in a worktree. We would run it outside the sandbox.
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


@contextmanager
def worktree(checkout: str, commit: str, folder: str) -> Iterator[None]:
    """Makes `folder` a worktree whose HEAD is `commit`. It has no files yet, and nothing in it is kept."""
    options = ("--quiet", "--force", "--detach", "--no-checkout")
    git.run(checkout, *NO_HOOKS, "worktree", "add", *options, folder, commit)
    git_dir = project.git_dir(folder)
    assert git_dir
    try:
        yield
    finally:
        # `git worktree remove` would refuse a worktree whose `.git` was changed.
        rmtree(folder, ignore_errors=True)
        rmtree(git_dir, ignore_errors=True)
