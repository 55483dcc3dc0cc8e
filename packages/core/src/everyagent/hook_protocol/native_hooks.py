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


def all_hooks(settings: object) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yields the event's name, the matcher and the entry of every hook, also in other hosts' layouts."""
    table = _get(settings, "hooks")
    by_event = table if isinstance(table, dict) else {"hook": table}
    for event_name in by_event:
        for group in _get_list(by_event, event_name):
            for entry in _get_list(group, "hooks") or [group]:
                if isinstance(entry, dict) and "hooks" not in entry:
                    yield str(event_name), str(_get(group, "matcher") or ""), entry


def same_command(one: str, other: str) -> bool:
    """Whether two commands differ only in quotes, and in how each host spells the project's root."""
    return one == other or _without_root(one) == _without_root(other)


def _without_root(command: str) -> list[str]:
    import re

    root = r"(\$\{?\w+_PROJECT_DIR\}?|\$\(git rev-parse --show-toplevel\)|(?<!\S)\.)/"
    return re.sub(root, "", command.replace('"', "")).split()


def _get(table: object, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None


def _get_list(table: object, key: str) -> list[Any]:
    value = _get(table, key)
    return value if isinstance(value, list) else []
