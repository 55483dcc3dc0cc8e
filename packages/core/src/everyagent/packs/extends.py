"""Bringing the copies of the extended setups in line with the config's `extends` and `skip`.

A setup that is pinned is fetched only to be updated, or if one of its files is needed and is not here.
"""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from everyagent.config import inherited
from everyagent.formats.structured import Table
from everyagent.packs import extends_notes, extends_sources, inspection, shared_setup
from everyagent.packs.shared_setup import SharedSetup
from everyagent.project import CONFIG
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync import engine
from everyagent.sync.inherited import pins, state
from everyagent.sync.inherited.pins import Pin, Pins
from everyagent.sync.inherited.staged import Staged
from everyagent.sync.levels import level_of, read_config
from everyagent.sync.notes import Note
from everyagent.sync.tree.staging import Tree


class Options(Record, frozen=True):
    update: tuple[str, ...] = ()  # the names of the setups to fetch again
    force: bool = False  # overwrites edits, and keeps a backup
    accept_findings: bool = False


class _Extended:
    """One entry of `extends`. `old` is its pin, unless it is new or is to be updated."""

    def __init__(self, tree: Tree, entry: str, name: str, old: Pin | None) -> None:
        self.tree, self.entry, self.name, self.old = tree, entry, name, old

    @cached_property
    def pin(self) -> Pin:
        if self.old:
            return self.old
        setup = self.fetched
        bases = tuple(shared_setup.join(self.entry, base) for base in setup.bases)
        extends_sources.refuse_cycle(self.entry, bases, self.tree.root)
        if not setup.is_pinned:
            remedy = "Run `everyagent sync` there, and commit the result."
            raise UserError(f"{self.entry} has no copy of the setups that it extends. {remedy}")
        return Pin(self.name, self.entry, setup.commit, setup.hash, setup.hashes, setup.bases)

    @cached_property
    def settings(self) -> Table:
        if self.old and state.has_settings_of(self.tree, self.old):
            return inherited.layers(self.tree.table(CONFIG)).get(self.name, {})
        return self.fetched.settings

    @cached_property
    def fetched(self) -> SharedSetup:
        origin = extends_sources.origin_of(self.entry, self.tree.root)
        if not self.old:
            return shared_setup.fetch(origin, self.name, self.tree)
        setup = shared_setup.fetch(replace(origin, ref=self.old.commit), self.name, self.tree)
        if setup.hash != self.old.hash:
            remedy = f"Run `{extends_notes.update_command(self.tree)} --force`."
            raise UserError(f"{self.entry} no longer has the content that {pins.PATH} pins. {remedy}")
        return setup


def stage(tree: Tree, options: Options) -> Staged:
    """Stages the inherited files, the inherited settings and the pins. A `sync` must follow."""
    config, before = read_config(tree), pins.read(tree)
    if not (options.update or any(state.differences(tree, config))):
        return Staged()
    edited = _edits(tree, before, config.skip, options.force)
    setups = list(_setups(tree, config.extends, before, options.update))
    new_pins = tuple(setup.pin for setup in setups)
    after = Pins(pins.VERSION, new_pins, state.items_to_copy(tree, new_pins, before, config.skip))
    notes = [note for setup in setups if not setup.old for note in _checked(setup, options)]
    old_layers = inherited.layers(tree.table(CONFIG))
    layers = {setup.name: setup.settings for setup in setups}
    backups = engine.backups_of(tree, edited)
    notes += _stage_files(tree, {setup.name: setup for setup in setups}, before, after, config.skip)
    state.stage_settings(tree, layers)
    pins.stage(tree, after)
    return Staged([*notes, *extends_notes.changes(tree, before, after, old_layers)], backups)


def _setups(
    tree: Tree, entries: tuple[str, ...], before: Pins, update: tuple[str, ...]
) -> Iterator[_Extended]:
    pinned = {pin.source: pin for pin in before.setups if pin.source in entries}
    names = {pin.name for pin in pinned.values()}
    for entry in dict.fromkeys(entries):
        if pin := pinned.get(entry):
            yield _Extended(tree, entry, pin.name, None if pin.name in update else pin)
        else:
            name = extends_sources.name_for(extends_sources.origin_of(entry, tree.root), names)
            names.add(name)
            yield _Extended(tree, entry, name, None)


def _edits(tree: Tree, before: Pins, skip: tuple[str, ...], force: bool) -> list[str]:
    """Returns the edited files that `force` will overwrite. Without it, an edit stops the run."""
    remedy = f"`everyagent sync{level_of(tree).option} --force` overwrites the edit. Nothing was changed."
    paths = []
    for name in state.edited_settings(tree, before):
        paths.append(CONFIG)
        if not force:
            problem = f"[{inherited.KEY}.{name}] in {CONFIG} is a copy, and is not what {pins.PATH} pins"
            raise UserError(f"{problem}. Put your own settings outside it, or use `skip`. {remedy}")
    for item, hashes in before.copied_files().items():
        if item not in skip and (edited := state.edited_files(tree, item, hashes)):
            paths += edited
            if not force:
                problem = f"{edited[0]} was edited, but it comes from {before.copied[item]}"
                raise UserError(f"{problem}. {state.how_to_own(item)}. {remedy}")
    return paths


def _checked(setup: _Extended, options: Options) -> Iterator[Note]:
    findings = inspection.inspect(setup.fetched.files, setup.fetched.accepted_secrets)
    if not options.accept_findings:
        command = f"{extends_notes.update_command(setup.tree)} --accept-findings"
        remedy = f"If that is harmless, run `{command}` with the setup in `extends`."
        inspection.refuse_blocking(findings, setup.entry, remedy)
    yield from (extends_notes.about(setup.name, inspection.describe(finding)) for finding in findings)
    yield from (extends_notes.about(setup.name, f"not taken: {line}") for line in setup.fetched.left_out)


def _stage_files(
    tree: Tree, setups: dict[str, _Extended], before: Pins, after: Pins, skip: tuple[str, ...]
) -> Iterator[Note]:
    wanted = after.copied_files()
    for item, hashes in before.copied_files().items():
        edited = state.edited_files(tree, item, hashes)
        if edited and item in skip:
            yield extends_notes.about(before.copied[item], f"the edited {item} is now this setup's own")
            continue
        for path in {*hashes, *edited} - wanted.get(item, {}).keys():
            tree.stage(path, None)
    for item, hashes in wanted.items():
        setup = setups[after.copied[item]]
        for path, hashed in hashes.items():
            blob = tree.read(path)
            if not (setup.old and blob and blob.digest == hashed):
                new = setup.fetched.items[item][path]
                is_same = blob and blob.digest == hashed and blob.executable == new.executable
                tree.stage(path, blob if is_same else new)  # Git may have given it other line ends.
