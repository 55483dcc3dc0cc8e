"""The lock: which files, keys and blocks are ours, and what we last wrote there."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from everyagent.formats import structured
from everyagent.support import versioned
from everyagent.support.record import Record, convert
from everyagent.sync import lockfile_json

VERSION = 1
# Raise this when the same sources give other output, so that releases do not take each other's for drift.
REVISION = 2
# In place of a host, for what we found already as we would have written it.
NOBODY = "-"
# In place of a basis, between adopting an original and planning from its new source.
UNSEEN = "?"

Kind = Literal[
    "file", "key", "item", "block", "body", "made", "source", "parked", "origin", "pack", "vendored"
]
RECORDS = ("source", "parked", "origin", "pack", "vendored")  # the kinds that no plan asks for
Slot = tuple[str, Kind, tuple[str, ...], str]


class Entry(Record, frozen=True):
    """Something that we wrote, or that `remove` needs to know.

    made: a file or table that exists only for our keys. source: a source that `init` wrote.
    parked: an original that we moved aside. origin: a file that we adopted from but do not edit; its key is a
    word that shows the original to be still there. pack: a pack's pin; its key is the name, the ref, the
    subfolder and the picked skills, and its basis the commit. vendored: a file of that pack.
    """

    path: str
    kind: Kind
    key: tuple[str, ...] = ()
    hash: str = ""
    source: str = ""
    basis: str = ""
    adopted: str = ""  # the user wrote it, for this host; `remove` leaves it
    was: Literal["", "null", "scalar"] = ""  # what stood where we made a table or list

    @property
    def slot(self) -> Slot:
        return (
            self.path,
            self.kind,
            self.key,
            self.hash if self.kind == "item" else self.source * (self.kind == "origin"),
        )


class Lock(Record, frozen=True):
    version: int
    revision: int = REVISION
    selection: str = ""  # a digest of the hosts and features
    entries: tuple[Entry, ...] = ()


def digest(data: bytes) -> str:
    """A hash that stays the same when git converts line ends, or stores the file in Git LFS."""
    if data.startswith(b"version https://git-lfs") and (
        pointer := re.search(rb"\noid sha256:(\w{16})", data[:200])
    ):
        return pointer[1].decode()
    if b"\r" in data and b"\0" not in data:
        data = data.replace(b"\r\n", b"\n")
    return hashlib.sha256(data).hexdigest()[:16]


def digest_value(value: Any) -> str:
    return digest(msgspec.json.encode(msgspec.to_builtins(value, str_keys=True), order="sorted"))


def decode(data: bytes, path: str) -> Lock:
    """After a merge conflict, the lock has the entries of both sides."""
    if not data.strip():
        return Lock(VERSION)
    try:
        table = lockfile_json.parse(data)
    except ValueError:
        table = structured.read(data, path)  # This allows comments, and names the line of an error.
    return convert(versioned.upgrade(table, path, VERSION), Lock, path)


def encode(revision: int, selection: str, entries: Iterable[Entry]) -> bytes:
    """One sorted line to an entry, so that branches merge."""
    lines = b",\n".join(msgspec.json.encode(entry) for entry in sorted(entries, key=lambda entry: entry.slot))
    head = f'{{"version": {VERSION}, "revision": {revision}, "selection": "{selection}", "entries": [\n'
    return head.encode() + lines + b"\n]}\n"


def keeping(new: bytes, old: bytes, paths: set[str]) -> bytes:
    """The lock `new`, with the entries of `old` too for the files that were not written."""
    lock = decode(new, "the lock")
    kept = (entry for entry in decode(old, "the lock").entries if entry.path in paths)
    return encode(lock.revision, lock.selection, dict.fromkeys([*kept, *lock.entries]))
