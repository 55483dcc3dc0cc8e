"""The questions that `init` asks on a terminal about what it cannot decide."""

import shlex

import click
from msgspec.structs import replace

from everyagent.cli.output import say
from everyagent.sync.adoption.results import Choices
from everyagent.sync.inventory.model import Inventory, Item


def ask(inventory: Inventory, choices: Choices) -> Choices:
    """`inventory` is what `init` would leave with the choices made so far."""
    share = [
        item.path for item in inventory.items if item.code == "host-instructions" and _wants_to_share(item)
    ]
    conflicts: dict[tuple[str, str], list[str]] = {}
    for item in inventory.items:
        if item.code == "conflict":
            conflicts.setdefault((item.feature, item.name), []).append(item.path)
    for item in inventory.items:
        if item.is_source and (item.feature, item.name) in conflicts:
            conflicts[item.feature, item.name].insert(0, item.path)
    picked = [
        (name, path) for (feature, name), paths in conflicts.items() if (path := _pick(feature, name, paths))
    ]
    return replace(choices, share=(*choices.share, *share), picked=tuple(picked))


def _wants_to_share(item: Item) -> bool:
    missing = {host_id: state for host_id, state in item.hosts.items() if not state.arrives}
    if not missing:
        return False
    say(f"{item.path} is {next(iter(missing.values())).reason}.")
    return click.confirm(f"Give that text to {', '.join(missing)} too?", default=True)


def _pick(feature: str, name: str, paths: list[str]) -> str:
    """Returns the path of the version that all hosts are to get; nothing if each keeps its own."""
    say(f"There are different versions of {name} ({feature}):")
    for number, path in enumerate(paths, 1):
        say(f"  {number}. {path}")
    say(f"To compare them: git diff --no-index {shlex.join(paths[:2])}")
    question = "Which one should every host get? The others are saved. With 0, each keeps its own"
    answer: int = click.prompt(question, type=click.IntRange(0, len(paths)), default=0)
    return paths[answer - 1] if answer else ""
