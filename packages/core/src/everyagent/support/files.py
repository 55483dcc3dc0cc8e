"""Reading files that may be missing, writing files atomically, and telling whether a file has changed."""

import os
import stat
import time

from everyagent.support.errors import UserError

MAX_BYTES = 128 * 2**20
DRAFT_SUFFIX = ".everyagent-draft"
MISSING_STAMP = "-"
# File times advance in ticks. A file that changed less than a tick ago can change again and keep its times.
TICK_NS = 20_000_000
# Windows cannot rename over a file that is open. Readers and virus scanners usually close it soon.
_RENAME_RETRY_SECONDS = 2 if os.name == "nt" else 0


def read(path: str) -> bytes:
    """Returns no bytes for a missing file, and also for a device or a pipe, which might never end."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return b""
        check_size(path, status.st_size)
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError, NotADirectoryError:
        return b""


def can_write_in(folder: str) -> bool:
    """Whether files can be created in the folder, which need not exist yet."""
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK)


def check_size(path: str, size: int) -> None:
    """Raises UserError for a file that is too large to be read into memory."""
    if size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MiB, the limit for one file.")


def tail(path: str, size: int) -> bytes:
    """Returns the last `size` bytes of a file."""
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - size, 0))
        return file.read()


def write_atomically(
    path: str, data: bytes, *, executable: bool | None = None, mode: int = 0o666, flush: bool = True
) -> None:
    """Writes a temporary file and renames it, so that readers see all of the old content or all of the new.

    A symlink is followed, and an existing file keeps its permissions. `mode` applies only to a new file.
    With `flush`, the new content reaches the disk before it replaces the old, so that a power failure cannot
    lose both. That is slow, and needless for a file that can be made again.
    """
    if os.path.islink(path):
        path = os.path.realpath(path)
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    try:
        old_mode = stat.S_IMODE(os.stat(path).st_mode)
    except FileNotFoundError:
        old_mode = None
    temporary = os.path.join(folder, f".{name[:100]}.{os.getpid()}{DRAFT_SUFFIX}")
    try:
        with open(temporary, "xb", opener=lambda p, flags: os.open(p, flags, old_mode or mode)) as file:
            file.write(data)
            if flush and old_mode is not None:
                file.flush()
                os.fsync(file.fileno())
        if old_mode is not None or executable:
            base_mode = old_mode or stat.S_IMODE(os.stat(temporary).st_mode)
            os.chmod(temporary, _with_executable(base_mode, executable))
        _replace(temporary, path)
    except BaseException:
        delete(temporary)
        raise


def write_link(path: str, text: bytes) -> None:
    """Makes a symlink to a folder, in place of a file or a link."""
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    temporary = os.path.join(folder, f".{name[:100]}.{os.getpid()}{DRAFT_SUFFIX}")
    os.symlink(os.fsdecode(text).replace("/", os.sep), temporary, target_is_directory=True)
    _replace(temporary, path)


def link_above(root: str, path: str) -> str:
    """Returns the first folder of the relative `path` that is a symlink, or an empty string."""
    end = path.find("/")
    while end > 0 and not os.path.islink(f"{root}/{path[:end]}"):
        end = path.find("/", end + 1)
    return path[:end] if end > 0 else ""


def write_if_changed(path: str, data: bytes, *, executable: bool = False) -> None:
    """Leaves a file alone if it is already as wanted, so that its stamp stays the same."""
    if read(path) != data or (executable and not os.access(path, os.X_OK)):
        write_atomically(path, data, executable=executable)


def delete_drafts(folder: str) -> None:
    """Deletes the temporary files that a killed `write_atomically` left. Nobody may be writing there now."""
    if not os.path.isdir(folder):
        return
    for name in os.listdir(folder):
        if name.endswith(DRAFT_SUFFIX):
            delete(os.path.join(folder, name))


def delete(path: str) -> None:
    """Deletes a file or a symlink, if it exists."""
    if os.name == "nt" and os.path.isfile(path) and not os.path.islink(path):
        os.chmod(path, stat.S_IWRITE)  # Windows refuses to delete a read-only file.
    if os.path.lexists(path):
        os.unlink(path)


def _replace(source: str, target: str) -> None:
    deadline = time.monotonic() + _RENAME_RETRY_SECONDS
    while True:
        try:
            return os.replace(source, target)
        except PermissionError as error:
            if time.monotonic() >= deadline:
                reason = "It is read-only, or another program has it open"
                raise PermissionError(error.errno, reason, target) from None
            time.sleep(0.02)


def _with_executable(mode: int, executable: bool | None) -> int:
    if executable is None or executable == bool(mode & stat.S_IXUSR):
        return mode
    if executable:
        return mode | (mode & 0o444) >> 2  # Whoever may read it may run it.
    return mode & ~0o111


def stamp(paths: list[str], *, strict: bool = False) -> str:
    """Returns a line that changes when one of the files or folders does. It reads none of them.

    A `strict` stamp is for caches that must never be stale. It also notices an edit that restores the size
    and the modification time, at the price of sometimes changing although the content is the same.
    """
    return " ".join(_stamp(path, strict) for path in paths)


def settled_stamp(status: os.stat_result) -> str:
    """Returns a strict stamp, or nothing if the file has changed so lately that it could again unnoticed."""
    # A file system that stores no fractions of a second may round to two seconds.
    tick = TICK_NS if status.st_ctime_ns % 10**9 else 2 * 10**9
    if abs(time.time_ns() - status.st_ctime_ns) < tick:
        return ""
    return f"{_loose_stamp(status)}:{status.st_ctime_ns}"


def _stamp(path: str, strict: bool) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return MISSING_STAMP
    if not strict:
        return _loose_stamp(status)
    return settled_stamp(status) or f"changing-at-{time.time_ns()}"  # No later stamp will be equal to that.


def _loose_stamp(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_mode}"
