"""Reading the hooks in a host's own files, whoever wrote them."""

from collections.abc import Iterator
from typing import Any

from everyagent.doctor.context import Setup
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record


class HookEntry(Record, frozen=True):
    path: str
    event: str
    position: tuple[int, int]  # The index of its group, and its index within that group.
    matcher: str | None
    command: str
    fields: Table


def read_hooks(setup: Setup, host: Host, *patterns: str) -> Iterator[HookEntry]:
    """Yields the command hooks in the files that match the globs."""
    for pattern in patterns:
        has_events_at_top = host.events and pattern in host.events.override_files
        for path in setup.glob(host, pattern):
            table = setup.table(host, path)
            events = table if has_events_at_top else table.get("hooks")
            if isinstance(events, dict):
                for event, groups in events.items():
                    yield from _hooks_of_event(path, str(event), groups)


def _hooks_of_event(path: str, event: str, groups: Any) -> Iterator[HookEntry]:
    """Some hosts list groups of hooks, and others list the hooks themselves."""
    for group_index, group in _numbered_tables(groups):
        matcher = str(group["matcher"]) if "matcher" in group else None
        for index, fields in _numbered_tables(group.get("hooks", [group])):
            if command := fields.get("command") or fields.get("bash"):
                yield HookEntry(path, event, (group_index, index), matcher, str(command), fields)


def _numbered_tables(items: Any) -> list[tuple[int, Table]]:
    if not isinstance(items, list):
        return []
    return [(index, item) for index, item in enumerate(items) if isinstance(item, dict)]
