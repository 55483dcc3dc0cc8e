"""A temporary checkout of the index or of a commit, for running commands when the working tree differs."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from everyagent import project
from everyagent.gate.finding import NotChecked
from everyagent.support import files, git


def edited(root: str, revision: str | None) -> list[str]:
    """Returns the tracked files that differ on disk from `revision`, or without one from the index."""
    compared = [revision] if revision else []
    options = "--name-only", "-z", "--ignore-submodules", "--relative"
    return git.split(git.run(root, "diff", *options, *compared, "--"))


def untracked(root: str) -> list[str]:
    return git.split(git.run(root, "ls-files", "-z", "--others", "--exclude-standard"))


@contextmanager
def checked_out(root: str, revision: str | None) -> Iterator[str]:
    """Yields the project's root in the copy. Tools need ignored files and submodules, so those are linked."""
    top = project.checkout(root) or root
    with TemporaryDirectory(prefix="everyagent-", ignore_cleanup_errors=True) as scratch:
        copy = os.path.join(scratch, "tree", os.path.basename(top))
        env = dict(os.environ)
        try:
            os.makedirs(os.path.join(copy, project.prefix(root)))
            if revision:
                env["GIT_INDEX_FILE"] = os.path.join(scratch, "index")
                _git(top, env, "read-tree", revision)
            _git(top, env, "checkout-index", "--all", f"--prefix={copy}/")
            pointer = os.fsencode(f"gitdir: {project.git_dir(top)}\n")
            files.write_atomically(os.path.join(copy, ".git"), pointer)
            for path in _paths_to_link(top):
                _link(top, copy, path)
        except (OSError, subprocess.CalledProcessError) as error:
            raise NotChecked(f"No copy could be made ({error}). Stage or stash the other changes.") from None
        yield os.path.join(copy, project.prefix(root))


def _git(top: str, env: dict[str, str], *arguments: str) -> None:
    subprocess.run(["git", "-C", top, *arguments], env=env, check=True, capture_output=True)


def _paths_to_link(top: str) -> list[str]:
    ignored = git.run(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    tracked = git.split(git.run(top, "ls-files", "-z", "--stage"))
    submodules = [entry.split("\t", 1)[1] for entry in tracked if entry.startswith(git.SUBMODULE_MODE)]
    # Python could take the working tree's bytecode for that of the copy's sources.
    return [path.rstrip("/") for path in git.split(ignored) if "__pycache__" not in path] + submodules


def _link(top: str, copy: str, path: str) -> None:
    link = os.path.join(os.path.realpath(copy), path)
    folder = os.path.dirname(link)
    if not os.path.isdir(folder) or os.path.realpath(folder) != os.path.normpath(folder):
        return  # Its folder is not in the copy, or is itself a link out of it.
    if os.path.isdir(link) and not os.path.islink(link) and not os.listdir(link):
        os.rmdir(link)  # Git creates an empty folder for a submodule.
    if not os.path.lexists(link):
        os.symlink(os.path.join(top, path), link)
