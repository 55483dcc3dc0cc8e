"""The lockfile's JSON format, and the conversion between it and the typed entries."""

import json
from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec.structs import replace

from everyagent.formats import structured
from everyagent.support import versioned
from everyagent.support.record import Record, convert
from everyagent.sync.lockfile import light_reader
from everyagent.sync.lockfile.entries import (
    BlockEntry,
    BodyEntry,
    CreatedContainer,
    CreatedSource,
    Entry,
    FileEntry,
    ItemEntry,
    KeyEntry,
    KeyPath,
    PackFile,
    PackPin,
    PartEntry,
    ReadOnlyOriginal,
    Replaced,
    RuleInput,
    SavedOriginal,
    UnreadableFile,
    UsersOwn,
)

VERSION = 2
# Raise this when the same sources give different output. One release then does not report the output of
# another as drift.
REVISION = 4

_Kind = Literal[
    "file", "key", "item", "block", "body", "made", "source", "parked", "origin", "pack", "vendored", "own"
]
_PART_KINDS: dict[type[PartEntry], _Kind] = {
    FileEntry: "file",
    BodyEntry: "body",
    KeyEntry: "key",
    ItemEntry: "item",
    BlockEntry: "block",
}
_UNREADABLE_KEY = ("unreadable",)


class Lockfile(Record, frozen=True):
    revision: int = REVISION
    selection: str = ""  # A hash of the selected hosts and features.
    entries: tuple[Entry, ...] = ()
    # In a clone's own lockfile: the commit that was checked out, and the position in the reflog.
    head: str = ""
    reflog: int = 0
    version: int = VERSION  # of the file that was read


class StoredEntry(Record, frozen=True):
    """An entry as it is written. All kinds share these fields; `_typed` shows what each means by them."""

    path: str
    kind: _Kind
    key: KeyPath = ()
    hash: str = ""
    source: str = ""
    basis: str = ""
    adopted: str = ""
    was: Replaced = ""
    meaning: str = ""


class _StoredLockfile(Record, frozen=True):
    version: int
    revision: int = REVISION
    selection: str = ""
    head: str = ""
    reflog: int = 0
    entries: tuple[StoredEntry, ...] = ()


def decode(data: bytes, path: str) -> Lockfile:
    """Parses a lockfile. If it has merge conflicts, the result has the entries of both sides."""
    if not data.strip():
        return Lockfile()
    try:
        table = light_reader.parse(data)
    except ValueError:
        table = structured.read(data, path)  # This allows comments, and names the line of an error.
    # Version 1 has the same fields. It committed every entry, and the next `sync` sorts those out.
    stored = convert(versioned.upgrade(table, path, VERSION, {1: dict}), _StoredLockfile, path)
    entries = from_stored(stored.entries)
    return Lockfile(
        stored.revision, stored.selection, entries, stored.head, stored.reflog, table.get("version", 1)
    )


def encode(lockfile: Lockfile) -> bytes:
    """Writes the entries sorted and one to a line, so that git can merge two branches' lockfiles."""
    header = f'"version": {VERSION}, "revision": {lockfile.revision}'
    for name in ("selection", "head", "reflog"):
        if value := getattr(lockfile, name):
            header += f', "{name}": {json.dumps(value)}'
    lines = b",\n".join(map(msgspec.json.encode, to_stored(lockfile.entries)))
    return b'{%s, "entries": [%s]}\n' % (header.encode(), b"\n%s\n" % lines if lines else b"")


def with_old_entries(new: bytes, old: bytes, paths: set[str]) -> bytes:
    """Returns the lockfile `new`, plus the entries of `old` for `paths`, which were not written."""
    lockfile = decode(new, "the lockfile")
    kept = [entry for entry in decode(old, "the lockfile").entries if entry.path in paths]
    entries = tuple(dict.fromkeys([*kept, *lockfile.entries]))
    return encode(replace(lockfile, entries=entries))


def from_stored(entries: Iterable[StoredEntry]) -> tuple[Entry, ...]:
    """Converts to typed entries. A pack's pin that lacks its name, ref or subfolder is left out."""
    return tuple(_typed(entry) for entry in entries if entry.kind != "pack" or len(entry.key) >= 3)


def to_stored(entries: Iterable[Entry]) -> list[StoredEntry]:
    """Converts typed entries, and sorts them in the order of the file."""
    return sorted(map(_stored, entries), key=_position)


def sort_key(entry: Entry) -> tuple[str, str, KeyPath, str]:
    """Sorts typed entries in the order of the file."""
    return _position(_stored(entry))


def _position(entry: StoredEntry) -> tuple[str, str, KeyPath, str]:
    if entry.kind in ("item", "own"):
        return entry.path, entry.kind, entry.key, entry.hash
    return entry.path, entry.kind, entry.key, entry.source if entry.kind == "origin" else ""


def _typed(entry: StoredEntry) -> Entry:
    match entry.kind:
        case "file" | "body" | "key" | "item" | "block":
            return _typed_part(entry)
        case "made":
            return CreatedContainer(entry.path, entry.key, replaced=entry.was)
        case "own":
            return UsersOwn(entry.path, entry.key, entry.hash)
        case "source":
            return CreatedSource(entry.path, entry.hash)
        case "parked":
            return SavedOriginal(entry.path, entry.source, entry.key)
        case "origin" if entry.source:
            return ReadOnlyOriginal(entry.path, entry.source, keyword=_last(entry.key))
        case "origin":
            return UnreadableFile(entry.path) if entry.key == _UNREADABLE_KEY else RuleInput(entry.path)
        case "pack":
            name, ref, subfolder, *skills = entry.key
            return PackPin(
                entry.path, name, entry.source, ref, subfolder, tuple(skills), entry.basis, entry.hash
            )
        case "vendored":
            return PackFile(entry.path, pack=_last(entry.key), hash=entry.hash)


def _typed_part(entry: StoredEntry) -> PartEntry:
    common = {
        "hash": entry.hash,
        "source": entry.source,
        "source_hash": entry.basis,
        "adopted_from": entry.adopted,
        "meaning": entry.meaning,
    }
    match entry.kind:
        case "file":
            return FileEntry(entry.path, **common)
        case "body":
            return BodyEntry(entry.path, **common)
        case "key":
            return KeyEntry(entry.path, entry.key, **common)
        case "item":
            return ItemEntry(entry.path, entry.key, **common)
        case _:
            return BlockEntry(entry.path, _last(entry.key), inside=entry.key[:-1], **common)


def _stored(entry: Entry) -> StoredEntry:
    return _stored_part(entry) if isinstance(entry, PartEntry) else _stored_record(entry)


def _stored_part(entry: PartEntry) -> StoredEntry:
    fields = (entry.hash, entry.source, entry.source_hash, entry.adopted_from)
    return StoredEntry(
        entry.path, _PART_KINDS[type(entry)], entry.identity.key, *fields, meaning=entry.meaning
    )


def _stored_record(entry: Entry) -> StoredEntry:
    path, key = entry.path, entry.identity.key
    match entry:
        case CreatedContainer():
            return StoredEntry(path, "made", key, was=entry.replaced)
        case UsersOwn():
            return StoredEntry(path, "own", key, entry.item_hash)
        case CreatedSource():
            return StoredEntry(path, "source", hash=entry.hash)
        case SavedOriginal():
            return StoredEntry(path, "parked", key, source=entry.source)
        case ReadOnlyOriginal():
            return StoredEntry(path, "origin", key, source=entry.source)
        case RuleInput():
            return StoredEntry(path, "origin")
        case UnreadableFile():
            return StoredEntry(path, "origin", _UNREADABLE_KEY)
        case PackPin():
            return StoredEntry(path, "pack", key, entry.hash, source=entry.url, basis=entry.commit)
        case PackFile():
            return StoredEntry(path, "vendored", key, entry.hash)
    raise TypeError(f"{type(entry).__name__} has no stored form.")


def _last(key: KeyPath) -> str:
    return key[-1] if key else ""
