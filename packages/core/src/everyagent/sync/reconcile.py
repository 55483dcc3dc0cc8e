"""Comparing the plan with the disk and the lock, and staging what differs.

Three states tell "stale" from "edited by hand" from "never ours": wanted, last written, and actual.
"""

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec.structs import replace

from everyagent.support.record import Record
from everyagent.sync.lockfile import NOBODY, RECORDS, UNSEEN, Entry, Kind, Slot
from everyagent.sync.parts import KeysAndItems, Parts, content_of, digest_of, entry_for, open_parts
from everyagent.sync.paths import feature_of, parked
from everyagent.sync.targets import File, Item, Key, Note, Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

# What becomes of an adopted original that the plan no longer wants.
Fate = Literal["release", "park", "delete"]


class Policy(Record, frozen=True):
    fate: Callable[[Entry], Fate]
    is_hearsay: Callable[[Entry], bool]
    # Whether another release wrote the entry from the source as it is now.
    is_settled: Callable[[Entry], bool] = lambda _: False
    force: bool = False


class HandEdit(Record, frozen=True):
    entry: Entry
    actual: Any
    wanted: Target | None


class Reconciler:
    """Stages changes in the tree, and collects the next lock's entries."""

    def __init__(self, tree: Tree, entries: Iterable[Entry], policy: Policy) -> None:
        self.tree, self.policy = tree, policy
        self.entries: list[Entry] = []
        self.edits: list[HandEdit] = []
        self.notes: list[Note] = []
        self.backups: set[str] = set()
        self.sources: dict[str, str] = {}  # by changed path
        self._written: dict[Slot, list[Entry]] = {}  # more than one after a merge
        for entry in entries:
            self._written.setdefault(entry.slot, []).append(entry)

    def run(self, targets: list[Target]) -> None:
        self._notice_respelled(targets)
        wanted = {
            (entry := entry_for(target)).slot: (entry, target) for target in self._unobstructed(targets)
        }
        files: dict[tuple[str, Kind], list[Slot]] = {}
        made: dict[str, dict[tuple[str, ...], Entry]] = {}
        for slot in dict.fromkeys([*self._written, *wanted]):
            path, kind = slot[:2]
            if kind in RECORDS:
                self.entries.append(self._written[slot][0])
            elif kind == "made":
                made.setdefault(path, {})[slot[2]] = self._written[slot][0]
            elif self._is_reachable(path, kind):
                files.setdefault((path, "key" if kind == "item" else kind), []).append(slot)
        for (path, kind), slots in files.items():
            self._reconcile_file(
                open_parts(path, kind, self.tree.read(path), made.get(path, {})), slots, wanted
            )

    def _notice_respelled(self, targets: list[Target]) -> None:
        """A copy whose name changes only in case must not be taken for the user's own file."""
        files = (entry for entry, *_ in self._written.values() if entry.kind == "file")
        ours = {entry.path.casefold(): entry.path for entry in files if entry.adopted != NOBODY}
        for path in (target.path for target in targets):
            if (old := ours.get(path.casefold(), path)) != path:
                self.tree.set_apart(path, old)

    def _is_reachable(self, path: str, kind: Kind) -> bool:
        """A copy that has become a link is the user's, and what it leads to may be the source."""
        real = self.tree.real(path)
        return real == path if kind == "file" else bool(real)

    def _unobstructed(self, targets: list[Target]) -> list[Target]:
        """Leaves out a whole skill where the user has their own in its place."""
        taken = {
            target.group: target
            for target in targets
            if isinstance(target, File)
            and target.group
            and (target.path, "file", (), "") not in self._written
            if (actual := self.tree.read(target.path)) and digest_of(actual) != digest_of(content_of(target))
        }
        self.notes += [_occupied(target, group) for group, target in taken.items()]
        return [
            target
            for target in targets
            if not (isinstance(target, File) and target.group in taken)
            or (target.path, "file", (), "") in self._written
        ]

    def _reconcile_file(
        self, parts: Parts, slots: list[Slot], wanted: dict[Slot, tuple[Entry, Target]]
    ) -> None:
        path, kept = slots[0][0], []
        for slot in slots:
            fresh, target = wanted.get(slot, (None, None))
            candidates = self._written.get(slot, [])
            actual = parts.get(fresh or candidates[0])
            found = None if actual is None else digest_of(actual)
            written = next(
                (entry for entry in candidates if entry.hash == found), next(iter(candidates), None)
            )
            # A private file is neither shown nor cut into on a committed lock's word.
            is_at_stake = (
                written and found and (found != written.hash or not (fresh or written.kind == "file"))
            )
            if written and is_at_stake and self.policy.is_hearsay(written):
                written = None
            if fresh and target:
                kept.append(self._deliver(parts, fresh, target, written, actual, found))
                if isinstance(target, Item) and isinstance(parts, KeysAndItems):
                    parts.keep_lists(target)
            elif written and found:
                kept.append(self._withdraw(parts, written, actual, found))
        result = parts.result()
        if result != self.tree.read(path):
            self.tree.stage(path, result)
        self.entries += [*filter(None, kept), *(parts.made.values() if any(kept) else ())]

    def _deliver(
        self,
        parts: Parts,
        fresh: Entry,
        target: Target,
        written: Entry | None,
        actual: Any,
        found: str | None,
    ) -> Entry | None:
        is_default = isinstance(target, Key) and target.is_default
        if found and not written and fresh.kind != "block":
            if is_default or fresh.kind == "item":
                return None
            if found == fresh.hash:
                return replace(fresh, adopted=NOBODY)
            self.notes.append(_occupied(target, " ".join([target.path, ".".join(fresh.key)]).strip()))
            return None
        if written and written.adopted:
            fresh = replace(fresh, adopted=written.adopted)
        if found == fresh.hash and not (isinstance(actual, Blob) and _mode_differs(actual, target)):
            return fresh
        if found and found != fresh.hash:
            if not written or found != written.hash:
                if is_default or not self._overwrites(written or fresh, actual, target):
                    return None if is_default else written
            elif self._is_current(written, fresh):
                return (
                    replace(written, basis=fresh.basis or fresh.hash) if written.basis == UNSEEN else written
                )
            self.backups |= {fresh.path} if fresh.adopted else set()
        parts.put(target)
        self.sources[fresh.path] = fresh.source
        return fresh

    def _is_current(self, written: Entry, fresh: Entry) -> bool:
        """The user's own wording stands until its source changes."""
        if written.adopted and written.basis == UNSEEN:
            return True
        same_source = (written.basis or written.hash) == (fresh.basis or fresh.hash)
        return (same_source and bool(written.adopted)) or self.policy.is_settled(written)

    def _withdraw(self, parts: Parts, written: Entry, actual: Any, found: str) -> Entry | None:
        fate = self.policy.fate(written) if written.adopted else "delete"
        if fate == "release":
            return None
        if found == written.hash and self.policy.is_settled(written):
            return written
        if found != written.hash and written.kind == "key" and not written.source:
            return None  # a default of ours, which the user has made theirs
        if found != written.hash and not self._overwrites(written, actual, None):
            return written
        parts.drop(written)
        self.sources[written.path] = written.source
        if fate == "park" and written.kind == "file":
            self.tree.stage(parked(written.path), actual)
            return Entry(written.path, "parked", source=written.source)
        self.backups |= {written.path} if written.adopted else set()
        return None

    def _overwrites(self, written: Entry, actual: Any, target: Target | None) -> bool:
        if self.policy.force:
            self.backups.add(written.path)
            return True
        self.edits.append(HandEdit(written, actual, target))
        return False


def _mode_differs(actual: Blob, target: Target) -> bool:
    return os.name != "nt" and isinstance(target, File) and actual.executable != target.executable


def _occupied(target: Target, where: str) -> Note:
    text = "keeps the user's own version, which differs; delete that to get the shared one"
    return Note(target.host, feature_of(target.source) if target.source else "", text, names=(where,))
