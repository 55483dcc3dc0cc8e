"""The only code that changes a setup on disk. A journal lets the next run finish one that was killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from everyagent import project
from everyagent.project import LOCAL_LOCK
from everyagent.support import git, mutex, versioned
from everyagent.support.errors import UserError
from everyagent.support.files import delete, delete_drafts, link_above, read, write_atomically, write_link
from everyagent.support.record import Record
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.lockfile.json_format import with_old_entries
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob, Disk

WAIT_SECONDS = 60
JOURNAL_VERSION = 2
# Files in the worktree's state folder.
_JOURNAL = "journal"
_MUTEX = "running"


class ConcurrentEdit(UserError):
    """Somebody changed a file after we read it. Their change is kept, and a new run takes it into account."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} keeps changing while we work on it. Close what writes to it, and try again."
        )


class Write(Record, frozen=True):
    path: str
    before: str | None  # The hash that the file had when we planned. None if it did not exist.
    after: Blob | None  # None deletes the file.
    is_state: bool = False  # Whether `path` is in the state folder, and not in the project.
    mode: int = 0o666  # If the file is new.

    @property
    def is_lockfile(self) -> bool:
        return self.path == (LOCAL_LOCK if self.is_state else project.LOCK)


class Journal(Record, frozen=True):
    version: int
    writes: list[Write]


@contextmanager
def exclusively(disk: Disk) -> Iterator[None]:
    """Waits until no other run is changing this setup, and finishes one that was killed."""
    busy = UserError(f"Another everyagent has been changing {disk.root} for {WAIT_SECONDS} seconds.")
    with mutex.held(project.worktree_store(disk.root).path(_MUTEX), WAIT_SECONDS, busy):
        _finish_killed_run(disk)
        yield


def delete_empty_state(root: str) -> None:
    """After a personal setup has been removed, deletes the mutex file and our folders, if nothing is left."""
    state = project.worktree_store(root)
    with suppress(OSError):
        if os.listdir(state.folder) == [_MUTEX]:
            state.delete(_MUTEX)
            os.removedirs(state.folder)
    with suppress(OSError):
        os.removedirs(root)


def is_unfinished(root: str) -> bool:
    """Whether a run was killed, or is still running, before it had made all its changes."""
    return project.worktree_store(root).exists(_JOURNAL)


def apply(tree: Tree, state_files: dict[str, bytes]) -> None:
    """Writes the staged changes and `state_files`, which are by name in the state folder."""
    disk, changes = tree.store, tree.changes()
    assert isinstance(disk, Disk)
    writes = [Write(path, _digest(tree.stored(path)), blob) for path, blob in changes.items()]
    if not disk.is_repository:
        writes = _with_private_modes(disk, writes)
    deleted = {write.path.casefold() for write in writes if not write.after}
    for write in writes:
        is_change_of_case = write.after is not None and write.path.casefold() in deleted
        if not is_change_of_case:
            _check_can_write(disk, write, changes)
    state = project.worktree_store(disk.root)
    for name, data in state_files.items():
        writes.append(Write(name, _digest_at(state.path(name)), Blob(data) if data else None, is_state=True))
    if not writes:
        return
    # Backups go first. Deletions are next, because one may make way for a folder. The lockfiles go last.
    writes.sort(key=lambda write: (write.is_lockfile, not write.is_state, write.after is not None))
    state.write(_JOURNAL, msgspec.msgpack.encode(Journal(JOURNAL_VERSION, writes)), mode=0o600)
    if skipped := _write_all(disk, writes):
        raise ConcurrentEdit(min(skipped))


def _with_private_modes(disk: Disk, writes: list[Write]) -> list[Write]:
    """A person's new file may be made from one that only they can read. One that is moved keeps its mode."""
    moved: dict[str | None, int] = {}
    for write in writes:
        if not write.after:
            with suppress(FileNotFoundError):
                mode = os.stat(disk.locate(write.path)).st_mode & 0o666
                moved[write.before] = moved.get(write.before, mode) & mode
    return [msgspec.structs.replace(one, mode=moved.get(_digest(one.after), 0o600)) for one in writes]


def _check_can_write(disk: Disk, write: Write, changes: dict[str, Blob | None]) -> None:
    """Raises if the file has changed since we read it, or if a folder or file is in its way."""
    if write.before is not None and disk.is_left_out(write.path):
        # Git would not stage a change of this file, and we could not delete it at all.
        raise UserError(
            f"{write.path} has to change, but is outside your sparse checkout. Run"
            f" `git sparse-checkout add {write.path.partition('/')[0]}`, and try again. Nothing was changed."
        )
    if link_above(disk.root, write.path) in changes:
        return  # The link goes first, and leaves the place free.
    if _digest_at(disk.locate(write.path)) != write.before:
        raise ConcurrentEdit(write.path)
    if write.before is not None:
        return
    if os.path.lexists(disk.locate(write.path)) and not _will_be_emptied(disk, write.path, changes):
        raise UserError(f"{write.path} must be a file. Move it away; nothing was changed.")
    folder = os.path.dirname(write.path)
    while folder and not os.path.isdir(disk.locate(folder)):
        if os.path.lexists(disk.locate(folder)) and folder not in changes:
            raise UserError(
                f"{folder} must be a folder, to hold {write.path}. Move it away; nothing was changed."
            )
        folder = os.path.dirname(folder)


def _will_be_emptied(disk: Disk, folder: str, changes: dict[str, Blob | None]) -> bool:
    if disk.kind(folder) != "folder":
        return False
    files, blob = disk.every_file_in(folder), changes[folder]
    return bool(files or (blob and blob.is_link)) and all(path in changes for path in files)


def _finish_killed_run(disk: Disk) -> None:
    state = project.worktree_store(disk.root)
    delete_drafts(state.folder)
    if not state.exists(_JOURNAL):
        return
    writes = _read_journal(state.path(_JOURNAL))
    for folder in {os.path.dirname(_locate(disk, write)) for write in writes}:
        delete_drafts(folder)
    _write_all(disk, writes)


def _read_journal(path: str) -> list[Write]:
    with open(path, "rb") as file:  # A journal may be larger than the limit that `read` sets.
        try:
            table = msgspec.msgpack.decode(file.read(), type=dict[str, object])
            # Version 2 only adds `is_link` and `mode`, which an older release must not pass over.
            current = versioned.upgrade(table, path, JOURNAL_VERSION, {1: lambda same: same})
            return msgspec.convert(current, Journal).writes
        except msgspec.DecodeError:
            return []  # A power failure cut it short.


def _write_all(disk: Disk, writes: list[Write]) -> set[str]:
    """Makes the writes and deletes the journal. Returns the files that were skipped for a concurrent edit."""
    skipped: set[str] = set()
    for write in writes:
        path, after = _locate(disk, write), write.after
        if _is_obstructed(disk, write):
            if after:
                skipped.add(write.path)
            continue
        actual = _digest_at(path)
        if actual != write.before:
            # Either a killed run has made this write already, or somebody else has changed the file.
            if actual != _digest(after):
                skipped.add(write.path)
            if not after:
                _delete_empty_folders(disk, os.path.dirname(write.path))
            continue
        if write.is_lockfile and skipped:
            after = Blob(with_old_entries(after.data if after else b"", read(path), skipped))
        if after and after.is_link:
            _write_skill_link(disk, write.path, after.data)
        elif after:
            mode = 0o600 if write.is_state else write.mode
            write_atomically(path, after.data, executable=after.executable, mode=mode)
        else:
            delete(path)
            _delete_empty_folders(disk, os.path.dirname(write.path))
    os.unlink(project.worktree_store(disk.root).path(_JOURNAL))
    return skipped


def _is_obstructed(disk: Disk, write: Write) -> bool:
    """Whether a link has taken the place of the file's folder, or a link's place has files in it again.

    Through such a link, the write would reach the source.
    """
    if write.is_state:
        return False
    if write.after and write.after.is_link and disk.kind(write.path) == "folder":
        return bool(disk.every_file_in(write.path))
    return bool(link_above(disk.root, write.path))


def _write_skill_link(disk: Disk, path: str, text: bytes) -> None:
    """In a clone without symlinks, it does as git would: a file holds the text, and the index the link."""
    file = disk.locate(path)
    if not os.path.islink(file):
        for folder, _, _ in os.walk(file, topdown=False):
            os.rmdir(folder)
    if disk.has_symlinks():
        write_link(file, text)
    else:
        delete(file)
        write_atomically(file, text)
        git.stage_link(disk.root, project.from_top(disk.root, path), text)


def _delete_empty_folders(disk: Disk, folder: str) -> None:
    """Deletes the folder and its parents, and stops at the first that is not empty."""
    with suppress(OSError):
        while not disk.keeps_when_empty(folder):
            with suppress(FileNotFoundError):
                os.rmdir(disk.locate(folder))
            folder = os.path.dirname(folder)


def _locate(disk: Disk, write: Write) -> str:
    return project.worktree_store(disk.root).path(write.path) if write.is_state else disk.locate(write.path)


def _digest_at(path: str) -> str | None:
    if os.path.isfile(path):
        return digest(read(path))
    return digest(os.fsencode(os.readlink(path).replace(os.sep, "/"))) if os.path.islink(path) else None


def _digest(blob: Blob | None) -> str | None:
    return digest(blob.data) if blob else None
