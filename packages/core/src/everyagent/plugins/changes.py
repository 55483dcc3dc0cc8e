"""From what we wrote last and what we want now to the bytes of each file. Only `write` writes."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from everyagent.support.files import write_atomically
from everyagent.support.record import Record
from everyagent.sync.lockfile import Entry
from everyagent.sync.parts import Parts, digest_of, entry_for, open_parts
from everyagent.sync.targets import Key, Target
from everyagent.sync.tree.stores import Blob


class Changes(Record, frozen=True):
    files: dict[str, Blob | None]  # only those that differ; None deletes
    entries: list[Entry]  # what is ours afterwards
    edited: list[str]  # files that are not as we left them, and stay so


def plan(ours: Sequence[Entry], targets: Sequence[Target], *, force: bool = False) -> Changes:
    changes = Changes({}, [], [])
    wanted = [(entry_for(target), target) for target in targets]
    for path in dict.fromkeys(entry.path for entry in [*ours, *(entry for entry, _ in wanted)]):
        old = [entry for entry in ours if entry.path == path]
        new = [(entry, target) for entry, target in wanted if entry.path == path]
        before = read(path)
        made = {entry.key: entry for entry in old if entry.kind == "made"}
        parts = open_parts(path, (old[0] if old else new[0][0]).kind, before, made)
        _reconcile(parts, [entry for entry in old if entry.kind != "made"], new, force, changes)
        if (after := parts.result()) != before:
            changes.files[path] = after
        changes.entries.extend(parts.made.values())
    changes.entries.sort(key=lambda entry: entry.slot)
    return changes


def _reconcile(
    parts: Parts, old: list[Entry], new: list[tuple[Entry, Target]], force: bool, changes: Changes
) -> None:
    slots = {entry.slot for entry, _ in new}
    for entry in (entry for entry in old if entry.slot not in slots and parts.get(entry) is not None):
        if holds(parts, entry) or (force and entry.kind == "file"):
            parts.drop(entry)
        elif entry.kind == "file":
            changes.edited.append(entry.path)
    for entry, target in new:
        is_free = parts.get(entry) is None or any(was.slot == entry.slot and holds(parts, was) for was in old)
        if holds(parts, entry):
            changes.entries.append(entry)
        elif is_free or (force and entry.kind == "file"):
            parts.put(target)
            changes.entries.append(entry)
        elif not (isinstance(target, Key) and target.is_default):
            changes.edited.append(entry.path)


def holds(parts: Parts, entry: Entry) -> bool:
    return (content := parts.get(entry)) is not None and digest_of(content) == entry.hash


def is_in_place(entry: Entry) -> bool:
    return holds(open_parts(entry.path, entry.kind, read(entry.path), {}), entry)


def read(path: str) -> Blob | None:
    return Blob(Path(path).read_bytes()) if os.path.exists(path) else None


def write(files: dict[str, Blob | None]) -> None:
    for path, blob in files.items():
        if blob:
            write_atomically(path, blob.data)
        else:
            os.unlink(path)


def prune(files: Iterable[str], top: str) -> None:
    """Deletes the folders up to `top` that held only these files."""
    for folder in (folder for file in files for folder in Path(file).parents if folder.is_relative_to(top)):
        with suppress(OSError):
            if os.listdir(folder) == ["__pycache__"]:
                shutil.rmtree(folder / "__pycache__")
            folder.rmdir()
