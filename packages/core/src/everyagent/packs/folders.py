"""Whole folders that appear, change and go in one step."""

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

_CANNOT_SWAP = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EXDEV)
_numbers = count()


def draft_in(drafts: str) -> str:
    """A new path in `drafts`, which must be on the file system of the place that it is meant for."""
    if not os.path.isdir(drafts):
        os.makedirs(drafts)
    return os.path.join(drafts, f"{os.getpid()}-{next(_numbers)}")


def build(drafts: str, files: dict[str, Blob], *, read_only: bool = False) -> str:
    draft = draft_in(drafts)
    os.mkdir(draft)
    for folder in sorted({os.path.dirname(name) for name in files} - {""}):
        os.makedirs(os.path.join(draft, folder), exist_ok=True)
    for name, blob in files.items():
        mode = (0o777 if blob.executable else 0o666) & (0o555 if read_only else 0o777)
        with open(os.path.join(draft, name), "xb", opener=partial(os.open, mode=mode)) as file:
            file.write(blob.data)
    return draft


def read(folder: str) -> dict[str, Blob] | None:
    """None unless it is a real folder of plain files. What running a script leaves behind does not count."""
    disk = Disk(folder)
    if os.path.islink(folder) or not os.path.isdir(folder):
        return None
    kinds = {name: disk.kind(name) for name in disk.walk("")}
    if any(kind not in ("file", "executable") for kind in kinds.values()):
        return None
    return {name: Blob(disk.data(name), kind == "executable") for name, kind in kinds.items()}


def link_at(path: str) -> str | None:
    try:
        return os.readlink(path).removeprefix("\\\\?\\")  # as Windows spells an absolute one
    except OSError:
        return None


def put(draft: str, path: str) -> None:
    """Moves a folder or link into place. What was there is deleted."""
    if not os.path.lexists(path):
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        os.rename(draft, path)
    elif exchange(draft, path):
        delete(draft)
    else:  # for an instant there is nothing, but never a mixture
        discard(path, os.path.dirname(draft))
        os.rename(draft, path)


def discard(path: str, drafts: str) -> None:
    os.rename(path, aside := draft_in(drafts))
    delete(aside)


def delete(path: str) -> None:
    def even_if_read_only(action: Callable[[str], object], stuck: str, _error: Any) -> None:
        os.chmod(stuck, stat.S_IRWXU)
        action(stuck)

    if os.path.islink(path) or os.path.isfile(path):
        delete_file(path)
    elif os.path.isdir(path):
        shutil.rmtree(path, onerror=even_if_read_only)


def exchange(one: str, other: str) -> bool:
    """Swaps two paths atomically, if both exist and the system can."""
    if sys.platform == "win32" or not os.path.lexists(other):
        return False
    import ctypes

    libc, paths, here, swap = _libc(), (os.fsencode(one), os.fsencode(other)), -100, 2
    if hasattr(libc, "renameat2"):
        failed = libc.renameat2(here, paths[0], here, paths[1], swap)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(*paths, swap)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in _CANNOT_SWAP:
        raise OSError(code, os.strerror(code), other)
    return not failed


@cache
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)
