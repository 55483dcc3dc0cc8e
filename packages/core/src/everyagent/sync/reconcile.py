"""Comparing the plan with the files and the lockfile, and staging what differs.

Each file, key or block has three states: wanted (the plan), last written (the lockfile) and actual.
Comparing them tells "out of date" from "edited by hand" from "never ours".
"""

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec.structs import replace

from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.as_source import means_the_same
from everyagent.sync.features.instructions.source import with_blocks
from everyagent.sync.lockfile.entries import (
    FOUND_IDENTICAL,
    HASH_PENDING,
    BlockEntry,
    CreatedContainer,
    Entry,
    FileEntry,
    Identity,
    ItemEntry,
    KeyEntry,
    KeyPath,
    PartEntry,
    SavedOriginal,
    UsersOwn,
)
from everyagent.sync.notes import Note
from everyagent.sync.parts import (
    Containers,
    KeysAndItems,
    Parts,
    digest_of,
    entry_for,
    is_reformatted,
    meaning_of,
    open_parts,
)
from everyagent.sync.paths import SKILL_POLICY, feature_of, saved_file_path
from everyagent.sync.targets import Block, File, Item, Key, Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

# What to do with an adopted original that the plan no longer wants. "move" puts it in .everyagent/originals.
Action = Literal["leave", "move", "delete"]
Wanted = dict[Identity, tuple[PartEntry, Target]]


class Policy(Record, frozen=True):
    action_for: Callable[[PartEntry], Action]
    is_untrusted: Callable[[PartEntry], bool]
    # Whether another release wrote the entry from the source as it is now.
    is_up_to_date: Callable[[PartEntry], bool] = lambda _: False
    force: bool = False  # overwrite hand edits
    # Given the wanted entry, the written one and the actual hash: the entry that best explains the part.
    recall: Callable[[PartEntry, PartEntry | None, str], PartEntry | None] = lambda _new, written, _: written
    # Whether a formatter's change to an original is left alone too. Otherwise it is an edit like any other.
    accepts_reformatted_originals: bool = True


class HandEdit(Record, frozen=True):
    entry: PartEntry
    actual: Any
    wanted: Target | None
    reason: str = ""  # why it cannot be carried to its source


class Blocked(Record, frozen=True):
    """A target that was not written, because something of the user's is in the way."""

    target: Target
    note: Note


class _Actual(Record, frozen=True):
    """What is now in the place of a file, key or block."""

    content: Any
    hash: str


class Reconciler:
    """Stages changes in the tree, and collects the entries of the next lockfile."""

    def __init__(self, tree: Tree, entries: Iterable[Entry], policy: Policy) -> None:
        self.tree, self.policy = tree, policy
        self.entries: list[Entry] = []
        self.edits: list[HandEdit] = []
        self.blocked: list[Blocked] = []
        self.backups: set[str] = set()
        self.sources: dict[str, str] = {}  # by changed path: its source
        # After a merge, there may be several entries for the same file, key or block.
        self._written: dict[Identity, list[PartEntry]] = {}
        self._users_own: set[UsersOwn] = set()
        self._other_entries: dict[Identity, Entry] = {}
        for entry in entries:
            if isinstance(entry, PartEntry):
                self._written.setdefault(entry.identity, []).append(entry)
            elif isinstance(entry, UsersOwn):
                self._users_own.add(entry)
            else:
                self._other_entries.setdefault(entry.identity, entry)

    def run(self, targets: list[Target]) -> None:
        self._handle_case_changes(targets)
        wanted: Wanted = {}
        for target in self._without_blocked_skills(targets):
            new = entry_for(target)
            wanted[new.identity] = new, target
        containers: dict[str, Containers] = {}
        for entry in self._other_entries.values():
            if isinstance(entry, CreatedContainer):
                containers.setdefault(entry.path, {})[entry.key] = entry
            else:
                self.entries.append(entry)
        for group in self._groups(wanted):
            if parts := self._open(group, containers.get(group[0].path, {}), wanted):
                self._reconcile_file(parts, group, wanted)

    def _groups(self, wanted: Wanted) -> Iterable[list[PartEntry]]:
        """Returns one entry for each part that is written or wanted, grouped by what is edited together."""
        entries = {identity: written[0] for identity, written in self._written.items()}
        entries |= {identity: new for identity, (new, _) in wanted.items()}
        groups: dict[tuple[str, type[PartEntry], KeyPath], list[PartEntry]] = {}
        for entry in entries.values():
            if self._is_reachable(entry):
                entry_type = KeyEntry if isinstance(entry, ItemEntry) else type(entry)
                inside = entry.inside if isinstance(entry, BlockEntry) else ()
                groups.setdefault((entry.path, entry_type, inside), []).append(entry)
        return groups.values()

    def _open(self, group: list[PartEntry], containers: Containers, wanted: Wanted) -> Parts | None:
        """A file that does not parse stops the run only if something of ours is in it already."""
        path = group[0].path
        try:
            return open_parts(group[0], self.tree.read(path), containers)
        except UserError as error:
            if any(entry.identity in self._written for entry in group):
                raise
            note = Note("unreadable", "", "", f"not written: {error.reason}", (path,))
            self.blocked += [Blocked(wanted[entry.identity][1], note) for entry in group]
            return None

    def _handle_case_changes(self, targets: list[Target]) -> None:
        """A copy whose name changes only in letter case must not be taken for the user's own file."""
        files = (entry for entry, *_ in self._written.values() if isinstance(entry, FileEntry))
        ours = {entry.path.casefold(): entry.path for entry in files if entry.adopted_from != FOUND_IDENTICAL}
        for target in targets:
            old_path = ours.get(target.path.casefold(), target.path)
            if old_path != target.path:
                self.tree.treat_as_missing_if_same(target.path, old_path)

    def _is_reachable(self, entry: PartEntry) -> bool:
        """A copy that has become a link is the user's, and what it leads to may be the source."""
        real = self.tree.real_file(entry.path)
        return real == entry.path if isinstance(entry, FileEntry) else bool(real)

    def _without_blocked_skills(self, targets: list[Target]) -> list[Target]:
        """Leaves out all the new files of a skill if the user has a different one in its place."""
        new_files = [
            target
            for target in targets
            if isinstance(target, File)
            and target.group
            and Identity(target.path, FileEntry) not in self._written
        ]
        taken: dict[str, File] = {}
        for file in new_files:
            actual = self.tree.read(file.path)
            if actual and self._is_users_version(file, actual):
                taken[file.group] = file
        if not taken:
            return targets
        self.blocked += [_occupied(file, group) for group, file in taken.items()]
        self.entries += map(UsersOwn, taken)
        left_out = {file.path for file in new_files if file.group in taken}
        return [target for target in targets if target.path not in left_out]

    def _is_users_version(self, file: File, actual: Blob) -> bool:
        new, actual_hash = entry_for(file), digest_of(actual)
        if actual_hash == new.hash or is_reformatted(actual, new, file):
            return False
        return UsersOwn(file.group) in self._users_own or not self.policy.recall(new, None, actual_hash)

    def _reconcile_file(self, parts: Parts, group: list[PartEntry], wanted: Wanted) -> None:
        path = group[0].path
        kept: list[Entry | None] = []
        for entry in group:
            identity = entry.identity
            new, target = wanted.get(identity, (None, None))
            content = parts.get(entry)
            actual = None if content is None else _Actual(content, digest_of(content))
            written = self._last_written(entry, actual, is_wanted=bool(new))
            if new and target:
                kept.append(self._update(parts, new, target, written, actual))
                if isinstance(target, Item) and isinstance(parts, KeysAndItems):
                    parts.add_required_lists(target)
            elif written and actual:
                kept.append(self._remove(parts, written, actual))
        result = parts.result()
        if result != self.tree.read(path):
            self.tree.stage(path, result)
        self.entries += filter(None, kept)
        if any(isinstance(entry, PartEntry | SavedOriginal) for entry in kept):
            self.entries += parts.containers.values()

    def _last_written(self, entry: PartEntry, actual: _Actual | None, *, is_wanted: bool) -> PartEntry | None:
        """The entry for a part as we last left it, if there is one and it can be believed."""
        candidates = self._written.get(entry.identity, [])
        if not actual:
            return next(iter(candidates), None)
        written = next((one for one in candidates if one.hash == actual.hash), next(iter(candidates), None))
        written = self._unless_reformatted(written, actual)
        is_as_wanted = is_wanted and actual.hash == entry.hash
        if not written or (written.hash != actual.hash and not is_as_wanted):
            written = self._unless_reformatted(self.policy.recall(entry, written, actual.hash), actual)
        if not written:
            return None
        # On a stranger's word we neither show a private file in a diff, nor delete a part of it.
        would_show = actual.hash != written.hash
        would_cut = not is_wanted and not isinstance(written, FileEntry)
        return None if (would_show or would_cut) and self.policy.is_untrusted(written) else written

    def _unless_reformatted(self, written: PartEntry | None, actual: _Actual) -> PartEntry | None:
        """If only a formatter has changed the part, returns an entry that says that we wrote it so."""
        if not written or not written.meaning or written.hash == actual.hash:
            return written
        if written.is_adopted_original and not self.policy.accepts_reformatted_originals:
            return written
        if meaning_of(actual.content, written) != written.meaning:
            return written
        return replace(written, hash=actual.hash, source_hash=written.source_version)

    def _update(
        self, parts: Parts, new: PartEntry, target: Target, written: PartEntry | None, actual: _Actual | None
    ) -> Entry | None:
        """Brings one part to what the plan wants. Returns its next entry."""
        if actual and not written and not isinstance(new, BlockEntry):
            return self._found_there(new, target, actual)
        if written and written.adopted_from:
            new = replace(new, adopted_from=written.adopted_from)
        # An original keeps its mode for as long as it keeps its content.
        if (
            actual
            and actual.hash == new.hash
            and (new.adopted_from or not _mode_differs(actual.content, target))
        ):
            return replace(new, meaning=written.meaning) if written and written.hash == new.hash else new
        if actual and actual.hash != new.hash:
            stays, entry = self._keep_other_content(new, target, written, actual)
            if stays:
                return entry
            if new.adopted_from:
                self.backups.add(new.path)
        parts.put(target)
        self.sources[new.path] = new.source
        return new

    def _keep_other_content(
        self, new: PartEntry, target: Target, written: PartEntry | None, actual: _Actual
    ) -> tuple[bool, Entry | None]:
        """For a part that is not as the plan wants it: whether it stays so and, if it does, its entry."""
        accepted = replace(new, hash=actual.hash, source_hash=new.source_version)
        is_unedited = written is not None and actual.hash == written.hash
        if written and is_unedited and self._is_current(written, new, target, actual):
            is_pending = written.source_hash == HASH_PENDING
            return True, replace(written, source_hash=new.source_version) if is_pending else written
        if new.is_adopted_original and means_the_same(self.tree, target, actual.content):
            return True, accepted
        if is_unedited:
            return False, None
        if _is_default(target):
            return True, UsersOwn.of(new)  # The user has set their own value.
        if self._may_be_reformatted(new) and is_reformatted(actual.content, new, target):
            return True, accepted
        return not self._may_overwrite(written or new, actual, target), written

    def _may_be_reformatted(self, entry: PartEntry) -> bool:
        return self.policy.accepts_reformatted_originals or not entry.is_adopted_original

    def _found_there(self, new: PartEntry, target: Target, actual: _Actual) -> Entry:
        """The user has something where we want to write for the first time. It is never overwritten."""
        if _is_default(target) or isinstance(new, ItemEntry):
            return UsersOwn.of(new)
        if actual.hash == new.hash or is_reformatted(actual.content, new, target):
            source_hash = new.source_hash if actual.hash == new.hash else new.source_version
            return replace(new, hash=actual.hash, source_hash=source_hash, adopted_from=FOUND_IDENTICAL)
        self.blocked.append(_occupied(target, f"{target.path} {'.'.join(new.identity.key)}".strip()))
        return UsersOwn.of(new)

    def _is_current(self, written: PartEntry, new: PartEntry, target: Target, actual: _Actual) -> bool:
        """The user's own wording, or their formatter's, stays until the source changes."""
        if written.adopted_from and written.source_hash == HASH_PENDING:
            return True
        same_source = written.source_version == new.source_version
        if same_source and (written.adopted_from or is_reformatted(actual.content, new, target)):
            return True
        return self.policy.is_up_to_date(written)

    def _remove(self, parts: Parts, written: PartEntry, actual: _Actual) -> Entry | None:
        """Takes out what the plan no longer wants. Returns the entry if it has to stay."""
        action = self.policy.action_for(written) if written.adopted_from else "delete"
        is_edited = actual.hash != written.hash
        if action == "leave":
            _drop_our_blocks(parts, written, actual)
            return None
        if not is_edited and self.policy.is_up_to_date(written):
            return written
        is_default = isinstance(written, KeyEntry) or written.path.endswith(f"/{SKILL_POLICY}")
        if is_edited and is_default and not written.source:
            return None  # It was a default of ours, and is now the user's own value.
        if is_edited and not self._may_overwrite(written, actual, None):
            return written
        parts.drop(written)
        self.sources[written.path] = written.source
        if action == "move" and isinstance(written, FileEntry):
            self.tree.stage(saved_file_path(written.path), actual.content)
            return SavedOriginal(written.path, written.source)
        if written.adopted_from:
            self.backups.add(written.path)
        return None

    def _may_overwrite(self, written: PartEntry, actual: _Actual, target: Target | None) -> bool:
        """Records a hand edit or, if it is to be overwritten, that its file needs a backup."""
        if self.policy.force or (isinstance(target, Block) and target.is_disposable):
            self.backups.add(written.path)
            return True
        self.edits.append(HandEdit(written, actual.content, target))
        return False


def _drop_our_blocks(parts: Parts, written: PartEntry, actual: _Actual) -> None:
    """A file that followed `AGENTS.md` has that file's marked blocks too."""
    if (
        isinstance(written, FileEntry)
        and written.is_adopted_original
        and feature_of(written.source) == "instructions"
    ):
        data = with_blocks(actual.content.data, written.path, {})
        parts.put(File(data, actual.content.executable, path=written.path))


def _is_default(target: Target) -> bool:
    return isinstance(target, Key) and target.is_default


def _mode_differs(actual: Any, target: Target) -> bool:
    if not (isinstance(actual, Blob) and isinstance(target, File)):
        return False
    return actual.is_link != target.is_link or (os.name != "nt" and actual.executable != target.executable)


def _occupied(target: Target, where: str) -> Blocked:
    feature = feature_of(target.source) if target.source else ""
    text = "keeps the user's own version, which differs from the shared one"
    return Blocked(target, Note("own-version", target.host, feature, text, (where,)))
