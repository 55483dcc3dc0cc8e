"""A throwaway checkout of what is being judged, for when the working tree is something else."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from everyagent import project
from everyagent.gate.finding import NotChecked
from everyagent.support import files, git


def unstaged(root: str, revision: str | None) -> tuple[list[str], list[str]]:
    """The tracked files that differ on disk from `revision` (or the index), and the untracked files."""
    compared = [revision] if revision else []
    edited = git.run(root, "diff", "--name-only", "-z", "--ignore-submodules", "--relative", *compared, "--")
    return git.split(edited), git.split(git.run(root, "ls-files", "-z", "--others", "--exclude-standard"))


@contextmanager
def checked_out(root: str, revision: str | None) -> Iterator[str]:
    """Yields the project's root in the copy. Ignored files and submodules are linked in: tools need them."""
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
            files.write_atomically(
                os.path.join(copy, ".git"), os.fsencode(f"gitdir: {project.git_dir(top)}\n")
            )
            for path in _borrowed(top):
                _link(top, copy, path)
        except (OSError, subprocess.CalledProcessError) as error:
            raise NotChecked(f"No copy could be made ({error}). Stage or stash the other changes.") from None
        yield os.path.join(copy, project.prefix(root))


def _git(top: str, env: dict[str, str], *arguments: str) -> None:
    subprocess.run(["git", "-C", top, *arguments], env=env, check=True, capture_output=True)


def _borrowed(top: str) -> list[str]:
    ignored = git.run(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    tracked = git.split(git.run(top, "ls-files", "-z", "--stage"))
    submodules = [entry.split("\t", 1)[1] for entry in tracked if entry.startswith("160000")]
    # Bytecode of the working tree's sources could be taken for the copy's.
    return [path.rstrip("/") for path in git.split(ignored) if "__pycache__" not in path] + submodules


def _link(top: str, copy: str, path: str) -> None:
    link = os.path.join(os.path.realpath(copy), path)
    folder = os.path.dirname(link)
    if not os.path.isdir(folder) or os.path.realpath(folder) != os.path.normpath(folder):
        return  # Its folder is not in the copy, or is itself a link out of it.
    if os.path.isdir(link) and not os.path.islink(link) and not os.listdir(link):
        os.rmdir(link)
    if not os.path.lexists(link):
        os.symlink(os.path.join(top, path), link)
