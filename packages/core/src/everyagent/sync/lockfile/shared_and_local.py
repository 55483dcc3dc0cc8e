"""The lockfiles of a setup: which entry is stored where.

The clone's own lockfile lists all that `sync` wrote here. The committed one lists only what cannot be worked
out from git's history, such as which files were the team's own, so editing a source does not change it.
What is recorded after `init` goes into a new small file beside it, so that branches merge.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from everyagent import project
from everyagent.project import LOCAL_LOCK, LOCK, LOCK_ADDITIONS
from everyagent.support.record import Record
from everyagent.sync.lockfile.entries import (
    CreatedContainer,
    Entry,
    FileEntry,
    KeyEntry,
    PackPin,
    PartEntry,
    RuleInput,
)
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.lockfile.json_format import Lockfile, decode, encode
from everyagent.sync.paths import SKILLS, feature_of, is_config_source, is_copy_of_one_source
from everyagent.sync.source_names import source_exists
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob, Disk


class Lockfiles(Record, frozen=True):
    main: Lockfile
    additions: dict[str, tuple[Entry, ...]]  # by the path of their file
    local: Lockfile = Lockfile()

    @property
    def shared(self) -> list[Entry]:
        """The committed entries."""
        return [*self.main.entries, *(entry for entries in self.additions.values() for entry in entries)]

    @property
    def stored(self) -> list[Entry]:
        return [*self.shared, *self.local.entries]

    def is_untrusted(self, tree: Tree, entry: Entry) -> bool:
        """A stranger may have written the committed lockfile, so it has no say over ignored files."""
        return bool(tree.ignored([entry.path])) and entry.path not in _paths(self.local.entries)


def read_lockfiles(tree: Tree) -> Lockfiles:
    main = decode(tree.data(LOCK), LOCK)
    paths = [path for path in tree.under(LOCK_ADDITIONS) if path.endswith(".json")]
    additions = {path: decode(tree.data(path), path).entries for path in paths}
    if not isinstance(tree.store, Disk):
        return Lockfiles(main, additions)
    state = project.worktree_store(tree.root)
    return Lockfiles(main, additions, decode(state.read(LOCAL_LOCK), state.path(LOCAL_LOCK)))


def stage_removal(tree: Tree, before: Lockfiles) -> dict[str, bytes]:
    """Stages the deletion of the committed lockfiles. The result deletes the clone's own state."""
    for path in (LOCK, *before.additions):
        tree.stage(path, None)
    return {LOCAL_LOCK: b"", project.SHOWN_NOTES: b""}


def stage_lockfiles(tree: Tree, before: Lockfiles, wanted: Lockfile, *, rewrite: bool) -> dict[str, bytes]:
    """Stages the committed lockfiles. Returns the clone's own, by its name in the state folder.

    With `rewrite`, everything is gathered in the main file again.
    """
    for path in (LOCK, *before.additions, *tree.under(LOCK_ADDITIONS)):
        tree.stage(path, tree.stored(tree.real(path) or path))  # An earlier step may have staged it.
    has_history = tree.store.has_history()
    shared = list(_to_commit(wanted.entries) if has_history else wanted.entries)
    private = tree.ignored(_paths(shared))
    shared = [entry for entry in shared if entry.path not in private]
    main = Lockfile(wanted.revision, "" if has_history else wanted.selection)
    # People look for a pack's version in the main file.
    has_new_pack = any(isinstance(entry, PackPin) and entry not in before.main.entries for entry in shared)
    if rewrite or has_new_pack or not has_history or not _is_in_use(tree, before.main, main):
        _stage(tree, LOCK, before.main, replace(main, entries=tuple(shared)))
        for path in before.additions:
            tree.stage(path, None)
    else:
        _stage_differences(tree, before, shared)
    local = [entry for entry in wanted.entries if entry.path in private or (has_history and _is_local(entry))]
    own = replace(wanted, entries=tuple(local)) if local else Lockfile()
    if _say_the_same(own, before.local):
        return {}
    return {LOCAL_LOCK: encode(own) if local else b""}


def _is_in_use(tree: Tree, before: Lockfile, wanted: Lockfile) -> bool:
    """Whether the main file is there, in one piece, and as this release would start it."""
    return is_whole(tree.data(LOCK)) and replace(before, entries=()) == wanted


def _to_commit(entries: Iterable[Entry]) -> Iterator[Entry]:
    for entry in entries:
        if isinstance(entry, PartEntry) and not entry.adopted_from:
            if _could_pass_for_the_teams(entry):
                yield replace(entry, hash="", source_hash="", meaning="")
        elif isinstance(entry, CreatedContainer):
            if entry.replaced:
                yield entry
        elif not isinstance(entry, RuleInput):
            yield entry


def _could_pass_for_the_teams(entry: PartEntry) -> bool:
    """The plan depends on whether such a file or key is ours, so it cannot be used to find that out."""
    if isinstance(entry, KeyEntry):
        return feature_of(entry.source) == "rules"
    return isinstance(entry, FileEntry) and (
        entry.path.startswith(SKILLS) or not is_copy_of_one_source(entry.source)
    )


def _is_local(entry: Entry) -> bool:
    return isinstance(entry, PartEntry | CreatedContainer | RuleInput)


def _stage_differences(tree: Tree, before: Lockfiles, wanted: list[Entry]) -> None:
    """Leaves every committed entry as it is for as long as it can, and puts new ones into a new file."""
    new = {entry.identity: entry for entry in wanted}
    recorded = set()

    def stays(old: Entry) -> bool:
        current = new.get(old.identity)
        if not isinstance(old, PartEntry):
            return current == old
        if isinstance(current, PartEntry):
            is_same = (current.source, current.adopted_from) == (old.source, old.adopted_from)
            return is_same and (bool(old.hash) == bool(current.hash)) and not _was_deleted(tree, old)
        # Two branches that each delete a source would conflict if both took its lines out.
        is_file = bool(old.source) and not is_config_source(old.source)
        return is_file and not source_exists(tree, old.source)

    for path, entries in {LOCK: before.main.entries, **before.additions}.items():
        kept = tuple(filter(stays, entries))
        recorded |= {entry.identity for entry in kept}
        if path != LOCK and not any(entry.identity in new for entry in kept):
            tree.stage(path, None)
        else:
            old = replace(before.main, entries=entries)
            _stage(tree, path, old, replace(old, entries=kept))
    if added := tuple(entry for entry in wanted if entry.identity not in recorded):
        data = encode(replace(before.main, entries=added))
        tree.stage(f"{LOCK_ADDITIONS}/{digest(data)[:8]}.json", Blob(data))


def _was_deleted(tree: Tree, old: PartEntry) -> bool:
    """Whether the entry is left over from an earlier source of the same name."""
    return bool(old.adopted_from) and not source_exists(tree.unstaged(), old.source)


def _stage(tree: Tree, path: str, before: Lockfile, wanted: Lockfile) -> None:
    if not _say_the_same(before, wanted) or not is_whole(tree.data(path)):
        tree.stage(path, Blob(encode(wanted)))


def is_whole(data: bytes) -> bool:
    """Whether a lockfile is there, and has no merge conflict."""
    return bool(data) and b"<<<<<<<" not in data


def _say_the_same(one: Lockfile, other: Lockfile) -> bool:
    """Lockfiles are compared by content and not by bytes, because the team's formatter may rewrite them."""
    same_header = replace(one, entries=()) == replace(other, entries=())
    return same_header and len(one.entries) == len(other.entries) and set(one.entries) == set(other.entries)


def _paths(entries: Iterable[Entry]) -> set[str]:
    return {entry.path for entry in entries}
