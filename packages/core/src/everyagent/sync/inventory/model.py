"""The rows of the inventory."""

from collections.abc import Iterable, Iterator
from typing import Literal

from everyagent.config.schema import item_name
from everyagent.support.record import Record
from everyagent.sync.notes import CHANGES, Note


class State(Record, frozen=True):
    """What one host gets of one piece. Unless it is simply delivered, the rest says why, and what helps."""

    status: Literal["delivered", "changed", "not delivered"]
    code: str = ""
    reason: str = ""
    remedy: str = ""

    @property
    def arrives(self) -> bool:
        return self.status != "not delivered"


class Item(Record, frozen=True, omit_defaults=False):
    feature: str
    name: str
    path: str
    is_source: bool  # False for a file that is only in some hosts' own places
    hosts: dict[str, State]
    code: str = ""  # for what is no source: why not
    origin: str = ""  # the extended setup that it comes from


class Unknown(Record, frozen=True):
    """A file or key in a host's folder that we do not understand. It is left as it is."""

    path: str
    key: str = ""

    @property
    def label(self) -> str:
        return f"`{self.key}` in {self.path}" if self.key else self.path


class Inventory(Record, frozen=True):
    items: list[Item]
    unknown: list[Unknown]
    notes: list[Note]  # all that there is to say, the plan's notes included

    def arriving(self, host_id: str, feature: str) -> list[Item]:
        return [item for item in self.items if item.feature == feature and item.hosts[host_id].arrives]

    def count(self, host_id: str, feature: str) -> int:
        """Two versions of one name count once, since a host uses only one of them."""
        return len({item.name for item in self.arriving(host_id, feature)})

    def inherited(self) -> dict[str, list[str]]:
        """By extended setup: the items that come from it."""
        found: dict[str, list[str]] = {}
        for item in self.items:
            if item.origin:
                found.setdefault(item.origin, []).append(item_name(item.feature, item.name))
        return found

    def not_delivered(self) -> Iterator[Item]:
        return (item for item in self.items if not all(state.arrives for state in item.hosts.values()))


def state_from(notes: Iterable[Note], *, arrives: bool) -> State:
    """Sums up the notes about one piece and one host."""
    notes = sorted(notes, key=lambda note: note.code in CHANGES)
    if not notes:
        return State("delivered")
    reason = "; ".join(dict.fromkeys(note.text for note in notes))
    return State("changed" if arrives else "not delivered", notes[0].code, reason, notes[0].remedy)
