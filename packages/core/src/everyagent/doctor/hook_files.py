"""Reading the hooks in a host's own files, whoever wrote them."""

from collections.abc import Iterator
from typing import Any

from everyagent.doctor.context import Setup
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record


class Declared(Record, frozen=True):
    path: str
    event: str
    position: tuple[int, int]  # of its group, and in it
    matcher: str | None
    command: str
    entry: Table


def declared(setup: Setup, host: Host, pattern: str) -> Iterator[Declared]:
    """From lists of groups or of bare entries."""
    is_bare = host.events and pattern in host.events.override_files
    for path in setup.matching(host, pattern):
        table = setup.table(host, path) if is_bare else setup.table(host, path).get("hooks")
        for event, groups in table.items() if isinstance(table, dict) else ():
            for outer, group in _tables(groups):
                matcher = str(group["matcher"]) if "matcher" in group else None
                for inner, entry in _tables(group.get("hooks", [group])):
                    if command := entry.get("command") or entry.get("bash"):
                        yield Declared(path, str(event), (outer, inner), matcher, str(command), entry)


def _tables(members: Any) -> list[tuple[int, Table]]:
    return [pair for pair in enumerate(members) if isinstance(pair[1], dict)] if type(members) is list else []
