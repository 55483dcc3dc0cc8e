"""The pieces of text that a host sends to its model, and the estimate of their tokens."""

from collections.abc import Iterable
from typing import Literal

from msgspec.structs import replace

from everyagent.hosts.schema.context import Entry
from everyagent.support.record import Record

BYTES_PER_TOKEN = 4

Kind = Literal[
    "instructions", "import", "rule", "skill", "command", "subagent", "everyagent", "server", "host"
]


class Load(Record, frozen=True):
    kind: Kind
    path: str  # The file that the host reads. For what is in no file, a label.
    text: str  # The part of it that the team wrote.
    size: int  # In bytes, with what the host puts around the text and without what it cuts off.
    name: str = ""  # Of a skill, a command, a subagent or a server.
    note: str = ""


def framed(entry: Entry, name: str, text: str, full_path: str) -> int:
    """Returns the size of a text as the host sends it."""
    return (
        entry.frame
        + entry.names * size_of(name)
        + size_of(text)
        + (size_of(full_path) if entry.full_path else 0)
    )


def intro(entry: Entry, about: str, loads: list[Load]) -> list[Load]:
    """Returns what the host itself says before these loads, if anything."""
    return [Load("host", f"its introduction to {about}", "", entry.intro)] if loads and entry.intro else []


def shortened(loads: list[Load], limit: int | None) -> list[Load]:
    """Where a host cuts depends on its own order, so each load gets its share of the limit."""
    size = total(loads)
    if not limit or size <= limit:
        return loads
    return [
        replace(load, size=load.size * limit // size, note="shortened to the host's limit") for load in loads
    ]


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def total(loads: Iterable[Load]) -> int:
    return sum(load.size for load in loads)


def tokens(size: int) -> int:
    return round(size / BYTES_PER_TOKEN)
