"""The two locks: the committed one, and this clone's own for the files that git ignores."""

import os
from collections.abc import Iterable

from everyagent import project
from everyagent.project import LOCAL_LOCK
from everyagent.support import files
from everyagent.support.record import Record
from everyagent.sync import lockfile
from everyagent.sync.lockfile import Entry, Lock
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob, Disk


class Books(Record, frozen=True):
    shared: Lock
    local: tuple[Entry, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [*self.shared.entries, *self.local]

    def is_hearsay(self, tree: Tree, entry: Entry) -> bool:
        """Whether it is about a file that git ignores, and from the lock that a stranger may have written."""
        return bool(tree.ignored([entry.path])) and entry.path not in _paths(self.local)


def read(tree: Tree) -> Books:
    shared = lockfile.decode(tree.data(project.LOCK), project.LOCK)
    local = os.path.join(project.worktree_state(tree.root), LOCAL_LOCK)
    return Books(
        shared, lockfile.decode(files.read(local), local).entries if isinstance(tree.store, Disk) else ()
    )


def stage(tree: Tree, books: Books, lock: Lock | None) -> dict[str, bytes]:
    """Stages the committed part of `lock`, or its removal. Returns the clone's part, if that changed."""
    entries = lock.entries if lock else ()
    new_paths = _paths(entries) - _paths(books.entries)
    private = _paths(books.local) | tree.ignored(new_paths)
    local = [entry for entry in entries if entry.path in private]
    if lock is None:
        tree.stage(project.LOCK, None)
    else:
        data = lockfile.encode(lock.revision, lock.selection, (e for e in entries if e.path not in private))
        if lockfile.digest(data) != lockfile.digest(tree.data(project.LOCK)):
            tree.stage(project.LOCK, Blob(data))
    return (
        {}
        if {*local} == {*books.local}
        else {LOCAL_LOCK: lockfile.encode(lockfile.REVISION, "", local) * bool(local)}
    )


def _paths(entries: Iterable[Entry]) -> set[str]:
    return {entry.path for entry in entries}
