"""The only code that changes a setup. A journal lets the next run finish one that was killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from everyagent import project
from everyagent.project import LOCAL_LOCK
from everyagent.support import mutex, versioned
from everyagent.support.errors import UserError
from everyagent.support.files import delete, delete_drafts, read, write_atomically
from everyagent.support.record import Record
from everyagent.sync import lockfile
from everyagent.sync.lockfile import digest
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob, Disk

WAIT_SECONDS = 60
JOURNAL_VERSION = 1


class ConcurrentEdit(UserError):
    """Somebody changed a file after we read it. Their change stands, and a new run takes it into account."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} keeps changing while we work on it. Close what writes to it, and try again."
        )


class Write(Record, frozen=True):
    path: str
    before: str | None  # the digest that we planned against
    after: Blob | None
    is_state: bool = False  # `path` is a name in our own state

    @property
    def is_lock(self) -> bool:
        return self.path == (LOCAL_LOCK if self.is_state else project.LOCK)


class Journal(Record, frozen=True):
    version: int
    writes: list[Write]


@contextmanager
def exclusively(disk: Disk) -> Iterator[None]:
    """Waits for any other run, and finishes one that was killed."""
    busy = UserError(f"Another everyagent has been changing {disk.root} for {WAIT_SECONDS} seconds.")
    with mutex.held(_in_state(disk.root, "running"), WAIT_SECONDS, busy):
        _recover(disk)
        yield


def leave_no_trace(root: str) -> None:
    """Once a person's setup is removed, deletes the lock of runs and our empty folders."""
    state = project.worktree_state(root)
    with suppress(OSError):
        if os.listdir(state) == ["running"]:
            os.unlink(_in_state(root, "running"))
            os.removedirs(state)
    with suppress(OSError):
        os.removedirs(root)


def is_unfinished(root: str) -> bool:
    return os.path.exists(_in_state(root, "journal"))


def apply(tree: Tree, state_files: dict[str, bytes]) -> None:
    """Makes the staged changes, and writes `state_files` (by name, in our state) with them."""
    disk, changes = tree.store, tree.changes()
    assert isinstance(disk, Disk)
    writes = [Write(path, _digest(tree.stored(path)), blob) for path, blob in changes.items()]
    going = {write.path.casefold() for write in writes if not write.after}
    for write in writes:
        if not (write.after and write.path.casefold() in going):  # else it is one file, respelled
            _check(disk, write, changes)
    writes += [
        Write(name, _digest_at(_in_state(disk.root, name)), Blob(data) if data else None, True)
        for name, data in state_files.items()
    ]
    # Backups first. Then deletions, which may make way for a folder. The locks last.
    writes.sort(key=lambda write: (write.is_lock, not write.is_state, write.after is not None))
    if writes:
        journal = msgspec.msgpack.encode(Journal(JOURNAL_VERSION, writes))
        write_atomically(_in_state(disk.root, "journal"), journal, mode=0o600)
        if overtaken := _carry_out(disk, writes):
            raise ConcurrentEdit(min(overtaken))


def _check(disk: Disk, write: Write, changes: dict[str, Blob | None]) -> None:
    if _digest_at(disk.locate(write.path)) != write.before:
        raise ConcurrentEdit(write.path)
    if write.before is not None:
        return
    if os.path.lexists(disk.locate(write.path)) and not _is_emptied(disk, write.path, changes):
        raise UserError(f"{write.path} must be a file. Move it away; nothing was changed.")
    folder = os.path.dirname(write.path)
    while folder and not os.path.isdir(disk.locate(folder)):
        if os.path.lexists(disk.locate(folder)) and folder not in changes:
            raise UserError(
                f"{folder} must be a folder, to hold {write.path}. Move it away; nothing was changed."
            )
        folder = os.path.dirname(folder)


def _is_emptied(disk: Disk, folder: str, changes: dict[str, Blob | None]) -> bool:
    inside = disk.walk(folder) if disk.kind(folder) == "folder" else []
    return bool(inside) and all(path in changes for path in inside)


def _recover(disk: Disk) -> None:
    journal = _in_state(disk.root, "journal")
    delete_drafts(os.path.dirname(journal))
    if not os.path.exists(journal):
        return
    with open(journal, "rb") as file:
        try:
            table = msgspec.msgpack.decode(file.read(), type=dict[str, object])
            writes = msgspec.convert(versioned.upgrade(table, journal, JOURNAL_VERSION), Journal).writes
        except msgspec.DecodeError:
            writes = []  # cut short by a power failure
    for folder in {os.path.dirname(_locate(disk, write)) for write in writes}:
        delete_drafts(folder)
    _carry_out(disk, writes)


def _carry_out(disk: Disk, writes: list[Write]) -> set[str]:
    """Returns the files that were left alone, because they hold somebody's newer work."""
    overtaken: set[str] = set()
    for write in writes:
        path, after = _locate(disk, write), write.after
        if (found := _digest_at(path)) != write.before:
            overtaken |= {write.path} if found != _digest(after) else set()
            if not after:
                _prune(disk, os.path.dirname(write.path))
            continue
        if write.is_lock and overtaken:
            after = Blob(lockfile.keeping(after.data if after else b"", read(path), overtaken))
        if after:
            write_atomically(
                path, after.data, executable=after.executable, mode=0o600 if write.is_state else 0o666
            )
        else:
            delete(path)
            _prune(disk, os.path.dirname(write.path))
    os.unlink(_in_state(disk.root, "journal"))
    return overtaken


def _prune(disk: Disk, folder: str) -> None:
    with suppress(OSError):
        while not disk.keeps(folder):
            with suppress(FileNotFoundError):
                os.rmdir(disk.locate(folder))
            folder = os.path.dirname(folder)


def _locate(disk: Disk, write: Write) -> str:
    return _in_state(disk.root, write.path) if write.is_state else disk.locate(write.path)


def _in_state(root: str, name: str) -> str:
    return os.path.join(project.worktree_state(root), name)


def _digest_at(path: str) -> str | None:
    return digest(read(path)) if os.path.isfile(path) else None


def _digest(blob: Blob | None) -> str | None:
    return digest(blob.data) if blob else None
