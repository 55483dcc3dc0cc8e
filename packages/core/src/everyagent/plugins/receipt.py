"""The record of an installed plugin: what installed it, and which files and keys are ours."""

import msgspec
from msgspec.structs import replace

from everyagent.formats import structured
from everyagent.support import files, versioned
from everyagent.support.files import write_atomically
from everyagent.support.record import Record, convert
from everyagent.sync.lockfile.entries import Entry
from everyagent.sync.lockfile.json_format import StoredEntry, from_stored, to_stored

VERSION = 1


class Receipt(Record, frozen=True):
    version: int
    release: str
    # The Python and the core that the launcher starts.
    needs: tuple[str, ...]
    entries: tuple[Entry, ...]
    # False until the host's own commands have taken these files in.
    is_finished: bool = False


def load(path: str) -> Receipt | None:
    if not (data := files.read(path)):
        return None
    table = versioned.upgrade(structured.read(data, path), path, VERSION)
    receipt = convert(table | {"entries": ()}, Receipt, path)
    return replace(receipt, entries=from_stored(convert(table.get("entries"), list[StoredEntry], path)))


def save(path: str, receipt: Receipt) -> None:
    table = msgspec.to_builtins(receipt) | {"entries": to_stored(set(receipt.entries))}
    write_atomically(path, msgspec.json.format(msgspec.json.encode(table)) + b"\n")
