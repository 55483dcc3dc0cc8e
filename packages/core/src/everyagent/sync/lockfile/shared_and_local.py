"""The two lockfiles of a setup: the committed one, and this clone's own for the files that git ignores."""

from collections.abc import Iterable

from msgspec.structs import replace

from everyagent import project
from everyagent.project import LOCAL_LOCK
from everyagent.support.record import Record
from everyagent.sync.lockfile.entries import Entry
from everyagent.sync.lockfile.json_format import Lockfile, decode, encode
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob, Disk


class Lockfiles(Record, frozen=True):
    shared: Lockfile
    local: tuple[Entry, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [*self.shared.entries, *self.local]

    def is_untrusted(self, tree: Tree, entry: Entry) -> bool:
        """A stranger may have written the committed lockfile, so it has no say over ignored files."""
        return bool(tree.ignored([entry.path])) and entry.path not in _paths(self.local)


def read_lockfiles(tree: Tree) -> Lockfiles:
    shared = decode(tree.data(project.LOCK), project.LOCK)
    if not isinstance(tree.store, Disk):
        return Lockfiles(shared)
    state = project.worktree_store(tree.root)
    return Lockfiles(shared, decode(state.read(LOCAL_LOCK), state.path(LOCAL_LOCK)).entries)


def stage_lockfiles(tree: Tree, before: Lockfiles, wanted: Lockfile | None) -> dict[str, bytes]:
    """Stages the committed part of `wanted` or, for None, the removal of the committed lockfile.

    If the clone's own part has changed, returns it by its name in the state folder. Empty bytes delete it.
    """
    entries = wanted.entries if wanted else ()
    private = _paths(before.local) | tree.ignored(_paths(entries) - _paths(before.entries))
    if wanted is None:
        tree.stage(project.LOCK, None)
    else:
        shared = replace(wanted, entries=tuple(entry for entry in entries if entry.path not in private))
        if not _say_the_same(shared, before.shared) or b"<<<<<<<" in tree.data(project.LOCK):
            tree.stage(project.LOCK, Blob(encode(shared)))
    local = tuple(entry for entry in entries if entry.path in private)
    if set(local) == set(before.local):
        return {}
    return {LOCAL_LOCK: encode(Lockfile(entries=local)) if local else b""}


def _say_the_same(one: Lockfile, other: Lockfile) -> bool:
    """Lockfiles are compared by content and not by bytes, because the team's formatter may rewrite them."""
    return (
        (one.revision, one.selection) == (other.revision, other.selection)
        and len(one.entries) == len(other.entries)
        and set(one.entries) == set(other.entries)
    )


def _paths(entries: Iterable[Entry]) -> set[str]:
    return {entry.path for entry in entries}
