"""Reading versions of files, with one git process for all of them."""

import os
from threading import Lock
from typing import NamedTuple

from everyagent.gate.changes import Version
from everyagent.gate.finding import NotChecked
from everyagent.support import git

LARGEST = 100 * 2**20  # GitHub refuses larger files.


class Content(NamedTuple):
    version: Version
    size: int
    loaded: bytes

    @property
    def data(self) -> bytes:
        if self.size > LARGEST:
            raise NotChecked(f"It is over {LARGEST >> 20} MB. Keep it out of git, or add it to `exclude`.")
        return self.loaded


class Reader:
    def __init__(self, root: str) -> None:
        self._root = root
        self._blobs = git.Blobs(root)
        self._turn = Lock()

    def read(self, version: Version) -> Content:
        if version.blob:
            with self._turn:
                return Content(version, *self._blob(version.blob))
        file = os.path.join(self._root, version.path)
        if version.is_link:
            return Content(version, 0, os.fsencode(os.readlink(file)))
        try:
            with open(file, "rb") as opened:
                size = os.fstat(opened.fileno()).st_size
                return Content(version, size, opened.read() if size <= LARGEST else b"")
        except OSError as error:
            raise NotChecked(f"It cannot be read: {error.strerror}.") from None

    def close(self) -> None:
        self._blobs.close()

    def _blob(self, blob: str) -> tuple[int, bytes]:
        if found := self._blobs.read(blob, LARGEST):
            return found
        raise NotChecked(f"git cannot read its object {blob}. Add the file again, or run `git fsck`.")
