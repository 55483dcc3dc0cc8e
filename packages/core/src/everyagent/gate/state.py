"""The gate's files in git's folder, which all worktrees and all projects of a clone share.

Hooks load this, so it imports only `os` and starts no git.
"""

import os

from everyagent import project
from everyagent.support.files import read, write_atomically

VERSION = "1"


def path(root: str, *names: str) -> str:
    return os.path.join(project.clone_state(project.checkout(root) or root), *names)


def write(file: str, data: bytes, *, executable: bool = False) -> bool:
    """Writes only what differs, and says whether anything did."""
    if read(file) == data and (not executable or os.access(file, os.X_OK)):
        return False
    write_atomically(file, data, executable=executable)
    return True


def read_lines(file: str) -> list[str]:
    """The lines that `write_lines` stored; none if they are of another version."""
    version, *lines = os.fsdecode(read(file)).split("\n")
    return lines[:-1] if version == VERSION else []


def write_lines(file: str, lines: list[str]) -> bool:
    return write(file, os.fsencode("".join(f"{line}\n" for line in [VERSION, *lines])))


def note(root: str, subject: str) -> str:
    """The file for a note about one project in one worktree, which may be lost without harm."""
    from zlib import crc32

    return path(root, "notes", f"{subject}-{crc32(os.fsencode(root)):08x}")
