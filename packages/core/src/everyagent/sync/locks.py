"""The two lockfiles of a setup: the committed one, and this clone's own for the files that git ignores."""

from collections.abc import Iterable

from everyagent import project
from everyagent.project import LOCAL_LOCK
from everyagent.support.record import Record
from everyagent.sync import lockfile
from everyagent.sync.lockfile import Entry, Lock
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob, Disk


class Locks(Record, frozen=True):
    shared: Lock
    local: tuple[Entry, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [*self.shared.entries, *self.local]

    def is_untrusted(self, tree: Tree, entry: Entry) -> bool:
        """A stranger may have written the committed lockfile, so it has no say over ignored files."""
        return bool(tree.ignored([entry.path])) and entry.path not in _paths(self.local)


def read(tree: Tree) -> Locks:
    shared = lockfile.decode(tree.data(project.LOCK), project.LOCK)
    if not isinstance(tree.store, Disk):
        return Locks(shared)
    state = project.worktree_store(tree.root)
    return Locks(shared, lockfile.decode(state.read(LOCAL_LOCK), state.path(LOCAL_LOCK)).entries)


def stage(tree: Tree, before: Locks, lock: Lock | None) -> dict[str, bytes]:
    """Stages the committed part of `lock` or, for None, its removal.

    Returns the clone's own part by its name in the state folder, if it changed. No bytes mean to delete it.
    """
    entries = lock.entries if lock else ()
    private = _paths(before.local) | tree.ignored(_paths(entries) - _paths(before.entries))
    if lock is None:
        tree.stage(project.LOCK, None)
    else:
        shared = [entry for entry in entries if entry.path not in private]
        # The lockfile is compared by what it says, because a formatter may have been run on it.
        is_same = (lock.revision, lock.selection) == (before.shared.revision, before.shared.selection)
        is_same = (
            is_same and len(shared) == len(before.shared.entries) and {*shared} == {*before.shared.entries}
        )
        if not is_same or b"<<<<<<<" in tree.data(project.LOCK):
            tree.stage(project.LOCK, Blob(lockfile.encode(lock.revision, lock.selection, shared)))
    local = [entry for entry in entries if entry.path in private]
    if {*local} == {*before.local}:
        return {}
    return {LOCAL_LOCK: lockfile.encode(lockfile.REVISION, "", local) if local else b""}


def _paths(entries: Iterable[Entry]) -> set[str]:
    return {entry.path for entry in entries}
