"""The only code that changes a setup on disk. A journal lets the next run finish one that was killed."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress

from everyagent import project
from everyagent.support import git, mutex
from everyagent.support.errors import UserError
from everyagent.support.files import delete, delete_drafts, link_above, read, write_atomically, write_link
from everyagent.sync.journal import Journal, NewFile, Write
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.lockfile.json_format import with_old_entries
from everyagent.sync.tree.large_files import LargeContent
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob, Disk

WAIT_SECONDS = 60
_MUTEX = "running"  # In the worktree's state folder.


class ConcurrentEdit(UserError):
    """Somebody changed a file after we read it. Their change is kept, and a new run takes it into account."""

    def __init__(self, path: str) -> None:
        super().__init__(
            f"{path} keeps changing while we work on it. Close what writes to it, and try again."
        )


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
    return Journal(root).exists()


def apply(tree: Tree, state_files: dict[str, bytes], generated: Container[str] = ()) -> None:
    """Writes the staged changes and `state_files`, which are by name in the state folder."""
    disk, changes = tree.store, tree.changes()
    assert isinstance(disk, Disk)
    before = {path: _digest(tree.stored(path)) for path in changes}
    deleted = {path.casefold() for path, blob in changes.items() if not blob}
    for path, blob in changes.items():
        is_change_of_case = blob is not None and path.casefold() in deleted
        if not is_change_of_case:
            _check_can_write(disk, path, before[path], changes)
    journal, state = Journal(disk.root), project.worktree_store(disk.root)
    modes = {} if disk.is_repository else _private_modes(disk, before, changes)
    writes = []
    for path, blob in changes.items():
        after, mode = journal.add_file(blob) if blob else None, modes.get(path, 0o666)
        writes.append(Write(path, before[path], after, mode=mode, is_generated=path in generated))
    for name, data in state_files.items():
        after = NewFile(data) if data else None
        writes.append(Write(name, _digest_at(state.path(name)), after, is_state=True))
    if not writes:
        return
    # Backups go first. Deletions are next, because one may make way for a folder. The lockfiles go last.
    writes.sort(key=lambda write: (write.is_lockfile, not write.is_state, write.after is not None))
    _keep_old_texts(tree, changes)
    journal.save(writes)
    if skipped := _write_all(disk, journal, writes):
        raise ConcurrentEdit(min(skipped))
    for path, blob in changes.items():
        if blob and isinstance(blob.content, LargeContent):
            blob.content.move_to(path, disk.data)  # The report may read it, and its old file may be gone.


def _keep_old_texts(tree: Tree, paths: Iterable[str]) -> None:
    """The report compares what hosts load before and after, and instructions may import a skill's text."""
    for path in paths:
        if path.endswith(".md") and (old := tree.stored(path)) and isinstance(old.content, LargeContent):
            old.content.keep_in_memory()


def _private_modes(
    disk: Disk, before: dict[str, str | None], changes: dict[str, Blob | None]
) -> dict[str, int]:
    """A person's new file may be made from one that only they can read. One that is moved keeps its mode."""
    moved: dict[str | None, int] = {}
    for path, blob in changes.items():
        if not blob:
            with suppress(FileNotFoundError):
                mode = os.stat(disk.locate(path)).st_mode & 0o666
                moved[before[path]] = moved.get(before[path], mode) & mode
    return {path: moved.get(_digest(blob), 0o600) for path, blob in changes.items()}


def _check_can_write(disk: Disk, path: str, before: str | None, changes: dict[str, Blob | None]) -> None:
    """Raises if the file has changed since we read it, or if a folder or file is in its way."""
    if before is not None and disk.is_left_out(path):
        # Git would not stage a change of this file, and we could not delete it at all.
        raise UserError(
            f"{path} has to change, but is outside your sparse checkout. Run"
            f" `git sparse-checkout add {path.partition('/')[0]}`, and try again. Nothing was changed."
        )
    if link_above(disk.root, path) in changes:
        return  # The link goes first, and leaves the place free.
    if _digest_at(disk.locate(path)) != before:
        raise ConcurrentEdit(path)
    if before is not None:
        return
    if os.path.lexists(disk.locate(path)) and not _will_be_emptied(disk, path, changes):
        raise UserError(f"{path} must be a file. Move it away; nothing was changed.")
    folder = os.path.dirname(path)
    while folder and not os.path.isdir(disk.locate(folder)):
        if os.path.lexists(disk.locate(folder)) and folder not in changes:
            raise UserError(f"{folder} must be a folder, to hold {path}. Move it away; nothing was changed.")
        folder = os.path.dirname(folder)


def _will_be_emptied(disk: Disk, folder: str, changes: dict[str, Blob | None]) -> bool:
    if disk.kind(folder) != "folder":
        return False
    files, blob = disk.every_file_in(folder), changes[folder]
    return bool(files or (blob and blob.is_link)) and all(path in changes for path in files)


def _finish_killed_run(disk: Disk) -> None:
    delete_drafts(project.worktree_state(disk.root))
    journal = Journal(disk.root)
    writes = journal.load() if journal.exists() else []
    for folder in {os.path.dirname(_locate(disk, write)) for write in writes}:
        delete_drafts(folder)
    _write_all(disk, journal, writes)


def _write_all(disk: Disk, journal: Journal, writes: list[Write]) -> set[str]:
    """Makes the writes and deletes the journal. Returns the files that were skipped for a concurrent edit."""
    skipped: set[str] = set()
    for write in writes:
        path, after = _locate(disk, write), write.after
        if _is_obstructed(disk, write):
            if after:
                skipped.add(write.path)
            continue
        actual, data = _digest_at(path), journal.data_of(after) if after else b""
        if actual != write.before:
            # Either a killed run has made this write already, or somebody else has changed the file.
            if actual != (digest(data) if after else None):
                skipped.add(write.path)
            if not after:
                _delete_empty_folders(disk, os.path.dirname(write.path))
            continue
        if write.is_lockfile and skipped:
            data = with_old_entries(data, read(path), skipped)
            after = NewFile(data)
        if after and after.is_link:
            _write_skill_link(disk, write.path, data)
        elif after:
            mode = 0o600 if write.is_state else write.mode
            flush = not (write.is_state or write.is_generated)
            write_atomically(path, data, executable=after.executable, mode=mode, flush=flush)
        else:
            delete(path)
            _delete_empty_folders(disk, os.path.dirname(write.path))
    journal.delete()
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
    return blob.digest if blob else None
