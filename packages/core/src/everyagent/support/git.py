"""Running git."""

import os
import re
import subprocess
from collections.abc import Iterable

from everyagent.support.errors import UserError
from everyagent.support.files import link_above

SUBMODULE_MODE = "160000"
SYMLINK_MODE = "120000"


def run(root: str, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    """Returns git's output. For an exit status outside `ok`, raises UserError with git's own message."""
    try:
        done = subprocess.run(["git", "-C", root, *arguments], input=stdin, capture_output=True)
    except FileNotFoundError:
        raise UserError("git is not on the PATH. Install it, then try again.") from None
    if done.returncode not in ok:
        raise UserError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def text(root: str, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
    """Like `run`, but decodes the output and strips it."""
    return os.fsdecode(run(root, *arguments, ok=ok)).strip()


def split(output: bytes) -> list[str]:
    """Returns the fields in the output of a command that was given `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def has_file(root: str, commit: str, path: str) -> bool:
    """`path` starts at the top of the worktree, or with `./` at `root`."""
    return bool(run(root, "rev-parse", "--quiet", "--verify", f"{commit}:{path}", ok=(0, 1)))


def ignored(root: str, paths: Iterable[str], *options: str) -> set[str]:
    """Returns those of `paths` that git ignores."""
    # Git refuses a path below a symlink, where a commit or a planned change may have a folder.
    asked = {path: link_above(root, path) or path for path in paths}
    if not asked:
        return set()
    listed = b"".join(os.fsencode(path) + b"\0" for path in set(asked.values()))
    found = set(split(run(root, "check-ignore", "-z", "--stdin", *options, stdin=listed, ok=(0, 1))))
    return {path for path in asked if asked[path] in found}


def stage_link(root: str, path: str, text: bytes) -> None:
    """Records a symlink in the index. Without `core.symlinks`, `git add` would record a regular file."""
    name = run(root, "hash-object", "-w", "--stdin", stdin=text).decode().strip()
    run(root, "update-index", "--add", "--replace", "--cacheinfo", SYMLINK_MODE, name, path)


def ignore_pattern(path: str) -> str:
    """Returns the line for an ignore file that matches just this path."""
    return "/" + re.sub(r"([][*?\\ ])", r"\\\1", path).replace("\n", "?")


def committable(root: str, *pathspecs: str, options: tuple[str, ...] = ()) -> list[str]:
    """Returns the tracked files, and the untracked ones that are not ignored."""
    which = ("--cached", "--others", "--exclude-standard")
    return split(run(root, "ls-files", "-z", *options, *which, "--", *pathspecs))


class Blobs:
    """Reads blobs through one `git cat-file` process, which is started by the first read."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._git: subprocess.Popen[bytes] | None = None

    def read(self, name: str, max_bytes: int) -> tuple[int, bytes] | None:
        """Returns the size and the data, or None if there is no such blob. A larger blob's data is empty."""
        if not self._git:
            command = ["git", "-C", self._root, "cat-file", "--batch"]
            self._git = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._git.stdin and self._git.stdout
        self._git.stdin.write(os.fsencode(f"{name}\n"))
        self._git.stdin.flush()
        header = self._git.stdout.readline().split()  # `ID TYPE SIZE`, or `NAME missing`.
        if header[-1:] == [b"missing"]:
            return None
        size = int(header[2]) if header[1:2] == [b"blob"] else None
        if size is not None and size <= max_bytes:
            return size, self._git.stdout.read(size + 1)[:-1]  # A newline follows the data.
        self.close()  # Restarting git is quicker than reading data that we do not want.
        return None if size is None else (size, b"")

    def close(self) -> None:
        if self._git:
            self._git.kill()
            self._git.communicate()
            self._git = None
