"""Reading the hooks that a host runs by itself, from Claude-style settings."""

from collections.abc import Iterator
from typing import Any


def command_hooks(settings: object, event_name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The matcher and entry of each command hook for one event."""
    for group in _members(_field(settings, "hooks"), event_name):
        matcher = _field(group, "matcher")
        for entry in _members(group, "hooks"):
            if isinstance(_field(entry, "command"), str):
                yield matcher if isinstance(matcher, str) else "", entry


def _field(table: object, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def _members(table: object, key: str) -> list[Any]:
    return found if isinstance(found := _field(table, key), list) else []
