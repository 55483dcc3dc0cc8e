"""Telling the user what an extended setup brings: above all, what runs and what is allowed."""

import json
from collections.abc import Iterator

from everyagent.config import inherited
from everyagent.formats.structured import Table
from everyagent.packs import inspection
from everyagent.project import CONFIG
from everyagent.sync.inherited import state
from everyagent.sync.inherited.pins import Pin, Pins
from everyagent.sync.notes import Note
from everyagent.sync.tree.staging import Tree


def about(setup: str, text: str) -> Note:
    return Note("inherited", "", "", f"{setup}: {text}")


def update_command(tree: Tree) -> str:
    return "everyagent pack update" + (" --project" if tree.store.is_repository else "")


def changes(tree: Tree, before: Pins, after: Pins, old_layers: dict[str, Table]) -> Iterator[Note]:
    """`tree` has the new state staged."""
    table, origins = tree.table(CONFIG), state.origins(tree)
    old_pins = {pin.name: pin for pin in before.setups}
    for pin in after.setups:
        old = old_pins.get(pin.name)
        if old == pin:
            continue
        yield about(pin.name, f"at {version_of(pin)}" + (f", was {version_of(old)}" if old else ""))
        settings = inherited.items_in(inherited.layers(table).get(pin.name, {}))
        old_settings = inherited.items_in(old_layers.get(pin.name, {}))
        in_force = {item: value for item, value in settings.items() if origins.get(item) == pin.name}
        for item, value in in_force.items():
            if value != old_settings.get(item) and (text := _what_it_does(item, value)):
                yield about(pin.name, text)
        for item in old_settings.keys() - settings.keys():
            if item.startswith(("permissions:deny", "gate:")):
                yield about(pin.name, f"{item} is gone")
        yield from _new_scripts(tree, pin, before, after)
        for item in sorted({*pin.items, *settings} - {*table.get("skip", ())}):
            if origins.get(item) != pin.name and not item.startswith(("permissions:", "gate:")):
                yield about(pin.name, f"not taken: {item}, as {origins.get(item, 'this setup')} has its own")
    for item in inherited.overruled(table):
        yield about(
            "extends", f"a check that blocks overrules your {item}; to depart from it, add it to `skip`"
        )


def version_of(pin: Pin) -> str:
    return pin.commit[:12] or f"content {pin.hash[:12]}"


def _what_it_does(item: str, value: object) -> str:
    if item.startswith("permissions:allow"):
        return f"allows {value}"
    if isinstance(value, dict) and value.keys() & {"command", "url", "run"}:
        verb = "connects to" if "url" in value else "runs"
        return f"{item} {verb} {json.dumps(value, ensure_ascii=False, default=str)}"
    return ""


def _new_scripts(tree: Tree, pin: Pin, before: Pins, after: Pins) -> Iterator[Note]:
    old = before.copied_files()
    for item, hashes in pin.items.items():
        for path, hashed in hashes.items():
            blob = tree.read(path)
            is_new = after.copied.get(item) == pin.name and old.get(item, {}).get(path) != hashed
            if is_new and blob and inspection.is_script(path, blob):
                yield about(pin.name, f"the script {path} is new or changed")
