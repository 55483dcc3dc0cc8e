"""Comparing the pins with the files. Nothing here needs the network."""

import posixpath
from collections.abc import Container, Iterator

from everyagent.config import inherited
from everyagent.config.schema import Config, item_name
from everyagent.formats.structured import Table
from everyagent.project import CONFIG
from everyagent.sync import edit_config
from everyagent.sync.features.skills import source as skills
from everyagent.sync.inherited import pins
from everyagent.sync.inherited.pins import Hashes, Pin, Pins
from everyagent.sync.lockfile.entries import FileEntry
from everyagent.sync.lockfile.shared_and_local import read_lockfiles
from everyagent.sync.paths import PROMPT_FOLDERS
from everyagent.sync.tree.staging import Tree


def items_in(tree: Tree) -> dict[str, list[str]]:
    """Returns the paths of each skill, rule, command, subagent, document and script among the sources."""
    entries = (entry for entry in read_lockfiles(tree).shared if isinstance(entry, FileEntry))
    generated = {entry.path for entry in entries if not entry.adopted_from}
    items = {
        item_name("skills", skill.name): [f"{skill.folder}/{name}" for name in skill.files]
        for skill in skills.read_all(tree, generated)
    }
    for feature, folder in pins.FILE_FOLDERS.items():
        for path in tree.under(folder):
            name = path.removeprefix(f"{folder}/")
            if feature in PROMPT_FOLDERS and name.endswith((".md", ".mdc")):
                name = name.rpartition(".")[0]
            items[item_name(feature, name)] = [path]
    return items


def edited_files(tree: Tree, item: str, hashes: Hashes) -> list[str]:
    """The files of an inherited item that were changed, or were added to a skill's folder."""
    paths = [*hashes, *(tree.under(_top(hashes)) if item.startswith("skills:") else ())]
    blobs = {path: tree.read(path) for path in paths}
    return [path for path, blob in blobs.items() if blob and blob.digest != hashes.get(path)]


def has_settings_of(tree: Tree, pin: Pin) -> bool:
    settings = inherited.layers(tree.table(CONFIG)).get(pin.name, {})
    return pins.content_hash(settings, pin.items) == pin.hash


def items_to_copy(tree: Tree, setups: tuple[Pin, ...], before: Pins, skip: Container[str]) -> dict[str, str]:
    """Returns the setup that each item is taken from. The project's own wins, and then the last setup."""
    copied = before.copied_files()
    ours = {path for hashes in copied.values() for path in hashes}
    own = {
        item.casefold()
        for item, paths in items_in(tree).items()
        if item not in copied and ours.isdisjoint(paths)
    }

    def is_taken(hashes: Hashes) -> bool:
        return any(path not in ours and tree.read(path) for path in hashes)

    return {
        item: pin.name
        for pin in setups
        for item, hashes in pin.items.items()
        if item not in skip and item.casefold() not in own and (item in copied or not is_taken(hashes))
    }


def differences(tree: Tree, config: Config) -> Iterator[tuple[str, str, str]]:
    """Yields the path, the setup's name and the problem, for all that does not match the pins."""
    found = pins.read(tree)
    if not (config.extends or config.inherited or found.setups):
        return
    is_same_list = [pin.source for pin in found.setups] == list(dict.fromkeys(config.extends))
    if not is_same_list or items_to_copy(tree, found.setups, found, config.skip) != found.copied:
        yield pins.PATH, "", "out of date"
    for name in edited_settings(tree, found):
        yield CONFIG, name, f"edited by hand in [{inherited.KEY}.{name}]"
    for item, hashes in found.copied_files().items():
        if item not in config.skip:
            name = found.copied[item]
            yield from ((path, name, "edited by hand") for path in edited_files(tree, item, hashes))
            yield from ((path, name, "missing") for path in hashes if not tree.read(path))


def edited_settings(tree: Tree, found: Pins) -> list[str]:
    """The names of the `[inherited]` tables that no pin accounts for."""
    intact = {pin.name for pin in found.setups if has_settings_of(tree, pin)}
    names = [*inherited.layers(tree.table(CONFIG)), *(pin.name for pin in found.setups)]
    return [name for name in dict.fromkeys(names) if name not in intact]


def origins(tree: Tree) -> dict[str, str]:
    """Returns the name of the extended setup that each inherited item comes from."""
    found = pins.read(tree)
    return inherited.origins(tree.table(CONFIG)) | found.copied if found.setups else {}


def offered_items(tree: Tree) -> list[str]:
    """Returns all that the extended setups have, whether or not it is in force here."""
    items = [item for pin in pins.read(tree).setups for item in pin.items]
    items += [
        item for layer in inherited.layers(tree.table(CONFIG)).values() for item in inherited.items_in(layer)
    ]
    return list(dict.fromkeys(items))


def item_at(tree: Tree, path: str) -> str:
    """Returns the inherited item that a file belongs to, or an empty string."""
    return next((item for item, hashes in pins.read(tree).copied_files().items() if path in hashes), "")


def how_to_own(item: str) -> str:
    return f'Change it there or, to keep a version of your own, add "{item}" to `skip` in {CONFIG}'


def stage_settings(tree: Tree, layers: dict[str, Table]) -> None:
    """Replaces the config's `[inherited]` tables. They are written anew, because their order counts."""
    layers = {name: layer for name, layer in layers.items() if layer}
    if list(layers.items()) == list(inherited.layers(tree.table(CONFIG)).items()):
        return
    edit_config.edit(tree, lambda table: {key: table[key] for key in table if key != inherited.KEY})
    if layers:
        edit_config.edit(tree, lambda table: table | {inherited.KEY: layers})


def stage_removal(tree: Tree) -> None:
    """Takes out all that is inherited and was not edited."""
    found = pins.read(tree)
    if not found.setups:
        return
    for item, hashes in found.copied_files().items():
        if not edited_files(tree, item, hashes):
            for path in hashes:
                tree.stage(path, None)
    if tree.table(CONFIG) and not edited_settings(tree, found):
        stage_settings(tree, {})
    tree.stage(pins.PATH, None)


def _top(hashes: Hashes) -> str:
    return min(map(posixpath.dirname, hashes), key=len, default=pins.PATH)
