"""Treating a list of tables that each have a `name` as one table, with those names as its keys.

Some hosts list their MCP servers this way. A descriptor marks such a list by ending its key in `[]`. That
works only at a file's top level, because a deeper key may be a name that the user chose.
"""

from typing import Any


def list_key(key: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the key without its `[]` if it marks such a list, and otherwise an empty tuple."""
    return (key[0].removesuffix("[]"),) if len(key) == 1 and key[0].endswith("[]") else ()


def as_table(members: Any) -> dict[str, Any]:
    return {
        name: {key: value for key, value in members[position].items() if key != "name"}
        for name, position in _positions(members).items()
    }


def as_list(table: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"name": name} | member for name, member in table.items()]


def remove(members: list[Any], name: str) -> None:
    del members[_positions(members)[name]]


def _positions(members: Any) -> dict[str, int]:
    if not isinstance(members, list):
        return {}
    return {
        member["name"]: position
        for position, member in enumerate(members)
        if isinstance(member, dict) and isinstance(member.get("name"), str)
    }
