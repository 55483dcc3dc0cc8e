"""Showing the inventory."""

from collections.abc import Sequence

from everyagent.cli.output import print_table, say, some_of
from everyagent.sync.inventory.model import Inventory, Item
from everyagent.sync.paths import INSTRUCTIONS

_COUNTED = ("instructions", "rules", "skills", "commands", "agents", "mcp", "permissions")
_CELLS = {"delivered": "yes", "changed": "changed", "not delivered": "NO"}


def as_data(inventory: Inventory) -> dict[str, object]:
    return {"items": inventory.items, "unknown": inventory.unknown}


def counts(inventory: Inventory, hosts: Sequence[str]) -> dict[str, dict[str, int]]:
    """By host and feature: how many pieces arrive."""
    return {host: {feature: inventory.count(host, feature) for feature in _COUNTED} for host in hosts}


def show_counts(inventory: Inventory, hosts: Sequence[str]) -> None:
    rows = [
        [host, *(str(count or "-") for count in row.values())]
        for host, row in counts(inventory, hosts).items()
    ]
    print_table(["host", *_COUNTED], rows)


def nested_instructions(inventory: Inventory) -> list[str]:
    return [
        item.path
        for item in inventory.items
        if item.is_source and item.path.endswith(f"/{INSTRUCTIONS}") and item.feature == "instructions"
    ]


def show_inherited(items_by_setup: dict[str, list[str]]) -> None:
    for setup, items in items_by_setup.items():
        say(f"From {setup}: {some_of(items)}.")


def _place(item: Item) -> str:
    return f"{item.path} (from {item.origin})" if item.origin else item.path


def show_all(inventory: Inventory, hosts: Sequence[str]) -> None:
    """One row for each piece, and then the reason and the remedy for each cell that is not a plain yes."""
    rows = [
        [item.feature, item.name, _place(item), *(_CELLS[item.hosts[host].status] for host in hosts)]
        for item in inventory.items
    ]
    print_table(["feature", "name", "path", *hosts], rows)
    for item in inventory.items:
        hosts_by_state: dict[tuple[str, str, str], list[str]] = {}
        for host, state in item.hosts.items():
            if state.code:
                hosts_by_state.setdefault((state.code, state.reason, state.remedy), []).append(host)
        for (code, reason, remedy), names in hosts_by_state.items():
            say(f"\n{item.name} ({item.feature}), for {', '.join(names)} [{code}]: {reason}.\n  {remedy}")
    if inventory.unknown:
        say("\nNot understood, and left as it is:")
        for unknown in inventory.unknown:
            say(f"  {unknown.label}")
