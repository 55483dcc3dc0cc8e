"""Reading a file that may be missing, and writing one so that it is always wholly old or wholly new."""

import os
import stat
import time

from everyagent.support.errors import UserError

MAX_BYTES = 128 * 2**20
DRAFT_SUFFIX = ".everyagent-draft"
# Windows renames nothing over a file that is open, and readers and virus scanners soon let go.
_PATIENCE_SECONDS = 2 if os.name == "nt" else 0


def read(path: str) -> bytes:
    """Nothing, unless it is a regular file: a device or a pipe may never end."""
    try:
        if not stat.S_ISREG((status := os.stat(path)).st_mode):
            return b""
        check_size(path, status.st_size)
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def check_size(path: str, size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MiB, the limit for one file.")


def tail(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - size, 0))
        return file.read()


def write_atomically(path: str, data: bytes, *, executable: bool | None = None, mode: int = 0o666) -> None:
    """Writes through a symlink and keeps an existing file's mode; `mode` is for a new file."""
    if os.path.islink(path):
        path = os.path.realpath(path)
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    try:
        kept = stat.S_IMODE(os.stat(path).st_mode)
    except FileNotFoundError:
        kept = None
    draft = os.path.join(folder, f".{name[:100]}.{os.getpid()}{DRAFT_SUFFIX}")
    try:
        with open(draft, "xb", opener=lambda p, flags: os.open(p, flags, kept or mode)) as file:
            file.write(data)
        if kept is not None or executable:
            os.chmod(draft, _with_executable(kept or stat.S_IMODE(os.stat(draft).st_mode), executable))
        _replace(draft, path)
    except BaseException:
        delete(draft)
        raise


def delete_drafts(folder: str) -> None:
    """What a killed run left. The caller holds the lock of those who write there."""
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith(DRAFT_SUFFIX):
            delete(os.path.join(folder, name))


def delete(path: str) -> None:
    """A file or link that may be missing."""
    if os.name == "nt" and os.path.isfile(path) and not os.path.islink(path):
        os.chmod(path, stat.S_IWRITE)  # or Windows would refuse
    if os.path.lexists(path):
        os.unlink(path)


def _replace(draft: str, path: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return os.replace(draft, path)
        except PermissionError as error:
            if time.monotonic() >= deadline:
                raise PermissionError(
                    error.errno, "It is read-only, or another program has it open", path
                ) from None
            time.sleep(0.02)


def _with_executable(mode: int, executable: bool | None) -> int:
    if executable is None or executable == bool(mode & stat.S_IXUSR):
        return mode
    return mode | (mode & 0o444) >> 2 if executable else mode & ~0o111


def stamp(paths: list[str]) -> str:
    """A line that changes whenever one of `paths` does."""
    return " ".join(map(_stamp, paths))


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return "-"
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_mode}"
