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
from everyagent.sync.features.instructions.source import with_blocks
from everyagent.sync.lockfile import NOBODY, RECORDS, UNSEEN, Entry, Kind, Slot
from everyagent.sync.notes import Note
from everyagent.sync.parts import KeysAndItems, Parts, content_of, digest_of, entry_for, open_parts
from everyagent.sync.paths import feature_of, parked
from everyagent.sync.targets import File, Item, Key, KeyPath, Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

# What to do with an adopted original that the plan no longer wants. "move" puts it in .everyagent/originals.
Action = Literal["leave", "move", "delete"]
Wanted = dict[Slot, tuple[Entry, Target]]


class Policy(Record, frozen=True):
    action_for: Callable[[Entry], Action]
    is_untrusted: Callable[[Entry], bool]
    # Whether another release wrote the entry from the source as it is now.
    is_up_to_date: Callable[[Entry], bool] = lambda _: False
    force: bool = False  # overwrite hand edits


class HandEdit(Record, frozen=True):
    entry: Entry
    actual: Any
    wanted: Target | None


class Blocked(Record, frozen=True):
    """A target that was not written, because something of the user's is in the way."""

    target: Target
    note: Note


class _Actual(Record, frozen=True):
    """What is in a slot now."""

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
        self._written: dict[Slot, list[Entry]] = {}  # After a merge, a slot may have several entries.
        for entry in entries:
            self._written.setdefault(entry.slot, []).append(entry)

    def run(self, targets: list[Target]) -> None:
        self._handle_case_changes(targets)
        wanted: Wanted = {}
        for target in self._without_blocked_skills(targets):
            entry = entry_for(target)
            wanted[entry.slot] = entry, target
        slots_by_file: dict[tuple[str, Kind, KeyPath], list[Slot]] = {}
        made: dict[str, dict[KeyPath, Entry]] = {}
        for slot in dict.fromkeys([*self._written, *wanted]):
            path, kind, key, _ = slot
            if kind in RECORDS:
                self.entries.append(self._written[slot][0])
            elif kind == "made":
                made.setdefault(path, {})[key] = self._written[slot][0]
            elif self._is_reachable(path, kind):
                group = (path, "key" if kind == "item" else kind, key[:-1] if kind == "block" else ())
                slots_by_file.setdefault(group, []).append(slot)
        for (path, kind, inside), slots in slots_by_file.items():
            if parts := self._open(path, kind, inside, made.get(path, {}), slots, wanted):
                self._reconcile_file(parts, slots, wanted)

    def _open(
        self,
        path: str,
        kind: Kind,
        inside: KeyPath,
        made: dict[KeyPath, Entry],
        slots: list[Slot],
        wanted: Wanted,
    ) -> Parts | None:
        """A file that does not parse stops the run only if something of ours is in it already."""
        try:
            return open_parts(path, kind, self.tree.read(path), made, inside)
        except UserError as error:
            if any(slot in self._written for slot in slots):
                raise
            note = Note("unreadable", "", "", f"not written: {error.reason}", (path,))
            self.blocked += [Blocked(wanted[slot][1], note) for slot in slots]
            return None

    def _handle_case_changes(self, targets: list[Target]) -> None:
        """A copy whose name changes only in letter case must not be taken for the user's own file."""
        files = (entry for entry, *_ in self._written.values() if entry.kind == "file")
        ours = {entry.path.casefold(): entry.path for entry in files if entry.adopted != NOBODY}
        for target in targets:
            old_path = ours.get(target.path.casefold(), target.path)
            if old_path != target.path:
                self.tree.treat_as_missing_if_same(target.path, old_path)

    def _is_reachable(self, path: str, kind: Kind) -> bool:
        """A copy that has become a link is the user's, and what it leads to may be the source."""
        real = self.tree.real(path)
        return real == path if kind == "file" else bool(real)

    def _without_blocked_skills(self, targets: list[Target]) -> list[Target]:
        """Leaves out all the new files of a skill if the user has a different one in its place."""
        new_files = [
            target
            for target in targets
            if isinstance(target, File)
            and target.group
            and (target.path, "file", (), "") not in self._written
        ]
        taken: dict[str, File] = {}
        for file in new_files:
            actual = self.tree.read(file.path)
            if actual and digest_of(actual) != digest_of(content_of(file)):
                taken[file.group] = file
        if not taken:
            return targets
        self.blocked += [_occupied(file, group) for group, file in taken.items()]
        left_out = {file.path for file in new_files if file.group in taken}
        return [target for target in targets if target.path not in left_out]

    def _reconcile_file(self, parts: Parts, slots: list[Slot], wanted: Wanted) -> None:
        path = slots[0][0]
        kept: list[Entry | None] = []
        for slot in slots:
            new, target = wanted.get(slot, (None, None))
            content = parts.get(new or self._written[slot][0])
            actual = None if content is None else _Actual(content, digest_of(content))
            written = self._last_written(slot, actual, is_wanted=bool(new))
            if new and target:
                kept.append(self._update(parts, new, target, written, actual))
                if isinstance(target, Item) and isinstance(parts, KeysAndItems):
                    parts.keep_lists(target)
            elif written and actual:
                kept.append(self._remove(parts, written, actual))
        result = parts.result()
        if result != self.tree.read(path):
            self.tree.stage(path, result)
        self.entries += filter(None, kept)
        if any(kept):
            self.entries += parts.made.values()

    def _last_written(self, slot: Slot, actual: _Actual | None, *, is_wanted: bool) -> Entry | None:
        """The lockfile's entry for a slot, if there is one and it can be believed."""
        candidates = self._written.get(slot)
        if not candidates or not actual:
            return candidates[0] if candidates else None
        written = next((entry for entry in candidates if entry.hash == actual.hash), candidates[0])
        # On a stranger's word we neither show a private file in a diff, nor delete a part of it.
        would_show = actual.hash != written.hash
        would_cut = not is_wanted and written.kind != "file"
        return None if (would_show or would_cut) and self.policy.is_untrusted(written) else written

    def _update(
        self, parts: Parts, new: Entry, target: Target, written: Entry | None, actual: _Actual | None
    ) -> Entry | None:
        """Brings one slot to what the plan wants. Returns its next entry, or None if it is not ours."""
        if actual and not written and new.kind != "block":
            return self._found_there(new, target, actual)
        if written and written.adopted:
            new = replace(new, adopted=written.adopted)
        # An original keeps its mode for as long as it keeps its content.
        if actual and actual.hash == new.hash and (new.adopted or not _mode_differs(actual.content, target)):
            return new
        if actual and actual.hash != new.hash:
            if written and actual.hash == written.hash:
                if self._is_current(written, new):
                    return (
                        replace(written, basis=new.basis or new.hash) if written.basis == UNSEEN else written
                    )
            elif _is_default(target):
                return None  # The user has set their own value.
            elif not self._may_overwrite(written or new, actual, target):
                return written
            if new.adopted:
                self.backups.add(new.path)
        parts.put(target)
        self.sources[new.path] = new.source
        return new

    def _found_there(self, new: Entry, target: Target, actual: _Actual) -> Entry | None:
        """The user has something in a slot that we want and never wrote. It is never overwritten."""
        if _is_default(target) or new.kind == "item":
            return None
        if actual.hash == new.hash:
            return replace(new, adopted=NOBODY)
        self.blocked.append(_occupied(target, f"{target.path} {'.'.join(new.key)}".strip()))
        return None

    def _is_current(self, written: Entry, new: Entry) -> bool:
        """The user's own wording of an adopted file stays until its source changes."""
        if written.adopted and written.basis == UNSEEN:
            return True
        same_source = (written.basis or written.hash) == (new.basis or new.hash)
        return (same_source and bool(written.adopted)) or self.policy.is_up_to_date(written)

    def _remove(self, parts: Parts, written: Entry, actual: _Actual) -> Entry | None:
        """Takes out what the plan no longer wants. Returns the entry if it has to stay."""
        action = self.policy.action_for(written) if written.adopted else "delete"
        is_edited = actual.hash != written.hash
        if action == "leave":
            _drop_our_blocks(parts, written, actual)
            return None
        if not is_edited and self.policy.is_up_to_date(written):
            return written
        if is_edited and written.kind == "key" and not written.source:
            return None  # It was a default of ours, and is now the user's own value.
        if is_edited and not self._may_overwrite(written, actual, None):
            return written
        parts.drop(written)
        self.sources[written.path] = written.source
        if action == "move" and written.kind == "file":
            self.tree.stage(parked(written.path), actual.content)
            return Entry(written.path, "parked", source=written.source)
        if written.adopted:
            self.backups.add(written.path)
        return None

    def _may_overwrite(self, written: Entry, actual: _Actual, target: Target | None) -> bool:
        """Records a hand edit or, if it is to be overwritten, that its file needs a backup."""
        if self.policy.force:
            self.backups.add(written.path)
        else:
            self.edits.append(HandEdit(written, actual.content, target))
        return self.policy.force


def _drop_our_blocks(parts: Parts, written: Entry, actual: _Actual) -> None:
    """A file that followed `AGENTS.md` has that file's marked blocks too."""
    if written.kind == "file" and written.adopted != NOBODY and feature_of(written.source) == "instructions":
        data = with_blocks(actual.content.data, written.path, {})
        parts.put(File(data, actual.content.executable, path=written.path))


def _is_default(target: Target) -> bool:
    return isinstance(target, Key) and target.is_default


def _mode_differs(actual: Any, target: Target) -> bool:
    if os.name == "nt" or not (isinstance(actual, Blob) and isinstance(target, File)):
        return False
    return actual.executable != target.executable


def _occupied(target: Target, where: str) -> Blocked:
    feature = feature_of(target.source) if target.source else ""
    text = "keeps the user's own version, which differs from the shared one"
    return Blocked(target, Note("own-version", target.host, feature, text, (where,)))
