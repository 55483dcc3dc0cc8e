"""The list of writes that a run is about to make. If the run is killed, the next one finishes them."""

import os
import shutil

import msgspec

from everyagent import project
from everyagent.support import files, versioned
from everyagent.support.record import Record
from everyagent.sync.tree.large_files import LargeContent
from everyagent.sync.tree.stores import Blob

# Version 2 added `is_link` and `mode`, and version 3 `large`. An older release must not pass over them.
VERSION = 3
# In the worktree's state folder.
_FILE = "journal"
_LARGE_FILES = "journal.d"


class NewFile(Record, frozen=True):
    data: bytes
    executable: bool = False
    is_link: bool = False
    large: str = ""  # In place of `data`: the name of a file beside the journal that has it.


class Write(Record, frozen=True):
    path: str
    before: str | None  # The hash that the file had when we planned. None if it did not exist.
    after: NewFile | None  # None deletes the file.
    is_state: bool = False  # Whether `path` is in the state folder, and not in the project.
    mode: int = 0o666  # If the file is new.
    is_generated: bool = False  # Whether the file has nothing of the user's own.

    @property
    def is_lockfile(self) -> bool:
        return self.path == (project.LOCAL_LOCK if self.is_state else project.LOCK)


class _Stored(Record, frozen=True):
    version: int
    writes: list[Write]


class Journal:
    def __init__(self, root: str) -> None:
        self._state = project.worktree_store(root)

    def exists(self) -> bool:
        return self._state.exists(_FILE)

    def add_file(self, blob: Blob) -> NewFile:
        """A large file is saved now, because the run may delete the one that its content comes from."""
        if not isinstance(blob.content, LargeContent):
            return NewFile(blob.content, blob.executable, blob.is_link)
        name = os.path.join(_LARGE_FILES, blob.content.exact)
        if not self._state.exists(name):
            self._state.write(name, blob.data, mode=0o600)
        return NewFile(b"", blob.executable, large=blob.content.exact)

    def data_of(self, file: NewFile) -> bytes:
        if not file.large:
            return file.data
        with open(self._state.path(_LARGE_FILES, file.large), "rb") as opened:
            return opened.read()

    def save(self, writes: list[Write]) -> None:
        self._state.write(_FILE, msgspec.msgpack.encode(_Stored(VERSION, writes)), mode=0o600)

    def load(self) -> list[Write]:
        path = self._state.path(_FILE)
        with open(path, "rb") as file:  # A journal may be larger than the limit that `files.read` sets.
            try:
                table = msgspec.msgpack.decode(file.read(), type=dict[str, object])
                current = versioned.upgrade(table, path, VERSION, {1: dict, 2: dict})
                return msgspec.convert(current, _Stored).writes
            except msgspec.DecodeError:
                return []  # A power failure cut it short.

    def delete(self) -> None:
        files.delete(self._state.path(_FILE))
        if self._state.exists(_LARGE_FILES):
            shutil.rmtree(self._state.path(_LARGE_FILES))
