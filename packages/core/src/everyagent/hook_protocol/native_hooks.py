"""Reading the hooks in a settings file of Claude Code's format, which the host runs without us."""

from collections.abc import Iterator
from typing import Any


def command_hooks(settings: object, event_name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields the matcher and the entry of each command hook for one event. Malformed parts are skipped."""
    for group in _get_list(_get(settings, "hooks"), event_name):
        matcher = _get(group, "matcher")
        if not isinstance(matcher, str):
            matcher = ""
        for entry in _get_list(group, "hooks"):
            if isinstance(_get(entry, "command"), str):
                yield matcher, entry


def _get(table: object, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def _get_list(table: object, key: str) -> list[Any]:
    value = _get(table, key)
    return value if isinstance(value, list) else []
