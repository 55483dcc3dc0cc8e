"""Reading versions of files, from the disk or through a single git process."""

import os
from threading import Lock

from everyagent.gate.changes import Version
from everyagent.gate.finding import NotChecked
from everyagent.support import git
from everyagent.support.record import Record

MAX_BYTES = 100 * 2**20  # GitHub refuses larger files.


class Content(Record, frozen=True):
    version: Version
    size: int
    loaded: bytes  # Empty if the file is over MAX_BYTES. Checks use `data`.

    @property
    def data(self) -> bytes:
        """The file's bytes. Raises NotChecked if it was too large to be read."""
        if self.size > MAX_BYTES:
            raise NotChecked(f"It is over {MAX_BYTES >> 20} MB. Keep it out of git, or add it to `exclude`.")
        return self.loaded


class Reader:
    """Several threads may use it at once. Close it to end the git process."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._blobs = git.Blobs(root)
        self._blobs_lock = Lock()

    def read(self, version: Version) -> Content:
        """The content of a symlink is its target's name, as in git."""
        if version.blob:
            return Content(version, *self._read_blob(version.blob))
        file = os.path.join(self._root, version.path)
        if version.is_link:
            return Content(version, 0, os.fsencode(os.readlink(file)))
        try:
            with open(file, "rb") as opened:
                size = os.fstat(opened.fileno()).st_size
                return Content(version, size, opened.read() if size <= MAX_BYTES else b"")
        except OSError as error:
            raise NotChecked(f"It cannot be read: {error.strerror}.") from None

    def close(self) -> None:
        self._blobs.close()

    def _read_blob(self, blob: str) -> tuple[int, bytes]:
        with self._blobs_lock:
            size_and_data = self._blobs.read(blob, MAX_BYTES)
        if not size_and_data:
            raise NotChecked(f"git cannot read its object {blob}. Add the file again, or run `git fsck`.")
        return size_and_data
