"""Running git."""

import os
import subprocess
from collections.abc import Iterable

from everyagent.support.errors import UserError


def run(root: str, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    """Git's output; any exit status outside `ok` is reported in git's own words."""
    try:
        done = subprocess.run(["git", "-C", root, *arguments], input=stdin, capture_output=True)
    except FileNotFoundError:
        raise UserError("git is not on the PATH. Install it, then try again.") from None
    if done.returncode not in ok:
        raise UserError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def text(root: str, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
    return os.fsdecode(run(root, *arguments, ok=ok)).strip()


def split(output: bytes) -> list[str]:
    """The fields of output that was asked for with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def ignored(root: str, paths: Iterable[str], *options: str) -> set[str]:
    """Those of `paths` that git would not commit."""
    if not (listed := b"".join(os.fsencode(path) + b"\0" for path in paths)):
        return set()
    return set(split(run(root, "check-ignore", "-z", "--stdin", *options, stdin=listed, ok=(0, 1))))


def committable(root: str, *pathspecs: str) -> list[str]:
    """The tracked files, and the new ones that are not ignored."""
    return split(run(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *pathspecs))


class Blobs:
    """Reads objects through one process, which starts with the first."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._git: subprocess.Popen[bytes] | None = None

    def read(self, name: str, most: int) -> tuple[int, bytes] | None:
        """The size, with the bytes if it is no more than `most`; None if there is no such blob."""
        self._git = self._git or subprocess.Popen(
            ["git", "-C", self._root, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._git.stdin and self._git.stdout
        self._git.stdin.write(f"{name}\n".encode())
        self._git.stdin.flush()
        header = self._git.stdout.readline().split()
        size = int(header[2]) if header[1:2] == [b"blob"] else None
        if size is not None and size <= most:
            return size, self._git.stdout.read(size + 1)[:-1]
        self.close()
        return None if size is None else (size, b"")

    def close(self) -> None:
        if self._git:
            self._git.kill()
            self._git.communicate()
            self._git = None
