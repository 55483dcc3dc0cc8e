"""From what we wrote last and what we want now to the bytes of each file. Only `write` writes."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from everyagent.support.files import write_atomically
from everyagent.support.record import Record
from everyagent.sync.lockfile.entries import CreatedContainer, Entry, FileEntry, PartEntry
from everyagent.sync.lockfile.json_format import sort_key
from everyagent.sync.parts import KeysAndItems, Parts, digest_of, entry_for, open_parts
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
        in_file = [entry for entry in ours if entry.path == path]
        old = [entry for entry in in_file if isinstance(entry, PartEntry)]
        new = [(entry, target) for entry, target in wanted if entry.path == path]
        containers = {entry.key: entry for entry in in_file if isinstance(entry, CreatedContainer)}
        before = read(path)
        if old or new:
            parts = open_parts(old[0] if old else new[0][0], before, containers)
        else:
            parts = KeysAndItems(path, before, containers)
        _reconcile(parts, old, new, force, changes)
        if (after := parts.result()) != before:
            changes.files[path] = after
        changes.entries.extend(parts.containers.values())
    changes.entries.sort(key=sort_key)
    return changes


def _reconcile(
    parts: Parts, old: list[PartEntry], new: list[tuple[PartEntry, Target]], force: bool, changes: Changes
) -> None:
    wanted = {entry.identity for entry, _ in new}
    for entry in old:
        if entry.identity in wanted or parts.get(entry) is None:
            continue
        if holds(parts, entry) or (force and isinstance(entry, FileEntry)):
            parts.drop(entry)
        elif isinstance(entry, FileEntry):
            changes.edited.append(entry.path)
    for entry, target in new:
        is_as_we_left_it = any(was.identity == entry.identity and holds(parts, was) for was in old)
        if holds(parts, entry):
            changes.entries.append(entry)
        elif parts.get(entry) is None or is_as_we_left_it or (force and isinstance(entry, FileEntry)):
            parts.put(target)
            changes.entries.append(entry)
        elif not (isinstance(target, Key) and target.is_default):
            changes.edited.append(entry.path)


def holds(parts: Parts, entry: PartEntry) -> bool:
    return (content := parts.get(entry)) is not None and digest_of(content) == entry.hash


def is_in_place(entry: PartEntry) -> bool:
    return holds(open_parts(entry, read(entry.path), {}), entry)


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
