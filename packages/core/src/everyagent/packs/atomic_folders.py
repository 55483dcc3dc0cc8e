"""Creating, replacing and deleting a whole folder in one step.

A folder is built as a draft and then renamed into place. The `drafts` folder must therefore be on the same
file system as the destination.
"""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from typing import Any

from everyagent.support.files import delete as delete_file
from everyagent.sync.tree.stores import Blob, Disk

_SWAP_UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EXDEV)
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2  # macOS calls it RENAME_SWAP, and gives it the same value.
_draft_numbers = count()


def new_draft_path(drafts: str) -> str:
    if not os.path.isdir(drafts):
        os.makedirs(drafts)
    return os.path.join(drafts, f"{os.getpid()}-{next(_draft_numbers)}")


def build_draft(drafts: str, files: dict[str, Blob], *, read_only: bool = False) -> str:
    """Writes `files` into a new folder, and returns its path."""
    draft = new_draft_path(drafts)
    os.mkdir(draft)
    for folder in sorted({os.path.dirname(name) for name in files} - {""}):
        os.makedirs(os.path.join(draft, folder), exist_ok=True)
    for name, blob in files.items():
        mode = 0o777 if blob.executable else 0o666
        if read_only:
            mode &= 0o555
        with open(os.path.join(draft, name), "xb", opener=partial(os.open, mode=mode)) as file:
            file.write(blob.data)
    return draft


def read(folder: str) -> dict[str, Blob] | None:
    """Returns the folder's files, without caches such as `__pycache__`.

    Returns None if the folder is missing, is a link, or holds anything but regular files.
    """
    if os.path.islink(folder) or not os.path.isdir(folder):
        return None
    disk = Disk(folder)
    kinds = {name: disk.kind(name) for name in disk.walk("")}
    if any(kind not in ("file", "executable") for kind in kinds.values()):
        return None
    return {name: Blob(disk.data(name), kind == "executable") for name, kind in kinds.items()}


def read_link(path: str) -> str | None:
    """Returns where a link points, or None if `path` is not a link."""
    try:
        return os.readlink(path).removeprefix("\\\\?\\")  # Windows puts this before an absolute path.
    except OSError:
        return None


def move_into_place(draft: str, path: str) -> None:
    """Moves a folder or link to `path`, and deletes what was there."""
    if not os.path.lexists(path):
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        os.rename(draft, path)
    elif _swap(draft, path):
        delete(draft)
    else:
        # For an instant the path is missing, but it never holds a mix of old and new files.
        delete_atomically(path, os.path.dirname(draft))
        os.rename(draft, path)


def replace_with_link(path: str, target: str, drafts: str) -> None:
    draft = new_draft_path(drafts)
    os.symlink(target, draft, target_is_directory=True)
    move_into_place(draft, path)


def delete_atomically(path: str, drafts: str) -> None:
    """Moves the folder away first, so that nobody sees it half deleted."""
    moved = new_draft_path(drafts)
    os.rename(path, moved)
    delete(moved)


def delete(path: str) -> None:
    """Deletes a folder, file or link, even a read-only one. It may be missing."""

    def retry_as_writable(action: Callable[[str], object], failed_path: str, _error: Any) -> None:
        os.chmod(failed_path, stat.S_IRWXU)
        action(failed_path)

    if os.path.islink(path) or os.path.isfile(path):
        delete_file(path)
    elif os.path.isdir(path):
        shutil.rmtree(path, onerror=retry_as_writable)


def _swap(one: str, other: str) -> bool:
    """Swaps two existing paths atomically. Returns False where the system cannot."""
    if sys.platform == "win32":
        return False
    import ctypes

    libc, first, second = _libc(), os.fsencode(one), os.fsencode(other)
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _RENAME_EXCHANGE)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(first, second, _RENAME_EXCHANGE)
    else:
        return False
    code = ctypes.get_errno()
    if failed and code not in _SWAP_UNSUPPORTED:
        raise OSError(code, os.strerror(code), other)
    return not failed


@cache
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)
