"""`pack update`, for packs and extended setups, in a project or for a person."""

from functools import partial

from msgspec.structs import replace

from everyagent import project
from everyagent.cli import pack_project, pack_report, setup_report, setup_run
from everyagent.cli.output import print_json, say
from everyagent.formats.structured import Table
from everyagent.packs import extends, extends_sources, personal, vendored
from everyagent.packs.contents import Contents
from everyagent.packs.personal import Options
from everyagent.packs.sources import Origin
from everyagent.packs.store import Pack
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.record import Record
from everyagent.sync import edit_config, transaction
from everyagent.sync.engine import Outcome
from everyagent.sync.inherited import pins
from everyagent.sync.inherited.staged import Staged
from everyagent.sync.levels import read_config
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


class Request(Record, frozen=True):
    names: tuple[str, ...]  # empty for all
    ref: str
    options: Options
    dry_run: bool
    as_json: bool


def in_project(request: Request) -> None:
    disk = setup_run.disk(personal=False)
    origins, setups = _select(request, vendored.installed(Tree(disk)), Tree(disk))
    for name, origin in origins.items():
        if not origin.source:
            remedy = f"Run `pack add SOURCE --project --name {name}`."
            raise UserError(f"{name!r} came from a path on another machine. {remedy}")
    data = _update_setup(disk, request, personal.fetch_all(origins, request.options), setups)
    if request.as_json:
        print_json(data)


def for_person(request: Request) -> None:
    home = Home(project.user_root())
    origins, setups = _select(request, personal.installed(), Tree(home))
    data: dict[str, object] = {}
    if setups is not None:
        data |= _update_setup(home, request, {}, setups)
    if origins and request.dry_run:
        data |= _preview_packs(personal.fetch_all(origins, request.options), request.as_json)
    elif origins:
        switch = personal.update(origins, request.options)
        data |= pack_report.switch_as_data(switch)
        if not request.as_json:
            pack_report.show_switch(switch, as_json=False)
    if request.as_json:
        print_json(data)


def _select(
    request: Request, packs: dict[str, Pack], tree: Tree
) -> tuple[dict[str, Origin], tuple[str, ...] | None]:
    """Returns the packs to update, and the names of the extended setups; None if none is concerned."""
    pinned = [pin.name for pin in pins.read(tree).setups]
    if not (pinned or read_config(tree).extends):
        return personal.origins_to_update(request.names, request.ref, packs), None
    for name in request.names:
        if name not in (*packs, *pinned):
            raise UserError(
                f"There is no pack or extended setup {name!r}. {did_you_mean(name, [*packs, *pinned])}"
            )
    names = request.names or (*packs, *pinned)
    pack_names = tuple(name for name in names if name in packs)
    setups = tuple(name for name in names if name in pinned)
    origins = personal.origins_to_update(pack_names, request.ref, packs) if pack_names else {}
    return origins, setups if setups or not request.names else None


def _update_setup(
    disk: Disk, request: Request, fetched: dict[str, Contents], setups: tuple[str, ...] | None
) -> dict[str, object]:
    """Prints the result, unless JSON is wanted. Returns it as data."""

    def stage(tree: Tree) -> Outcome:
        staged = Staged()
        if setups is not None:
            if request.ref:
                edit_config.edit(tree, partial(_with_ref, disk, pins.read(tree), setups, request.ref))
            force, accept_findings = request.options.force, request.options.accept_findings
            staged = extends.stage(tree, extends.Options(setups, force, accept_findings))
        outcome = vendored.stage(tree, fetched, request.options.force)
        return setup_run.unless_edited(staged.added_to(outcome), request.as_json)

    outcome = stage(Tree(disk)) if request.dry_run else transaction.run(disk, stage, in_memory=True)
    gate = [] if request.dry_run or setups is None else setup_run.set_up_clone(outcome)
    if not request.as_json:
        pack_project.show_diffs(outcome)
        if request.dry_run:
            setup_report.show_notes("Inherited", (note for note in outcome.notes if note.code == "inherited"))
            pack_report.show_warnings(fetched)
            say("Nothing was written." if outcome.tree.changes() else "Everything is up to date.")
        else:
            pack_project.show(outcome, fetched, gate)
    return pack_project.as_data(outcome, fetched, gate)


def _with_ref(disk: Disk, pinned: pins.Pins, names: tuple[str, ...], ref: str, table: Table) -> Table:
    moved = {
        pin.source: extends_sources.entry_for(
            replace(extends_sources.origin_of(pin.source, disk.root), ref=ref), disk
        )
        for pin in pinned.setups
        if pin.name in names
    }
    return table | {"extends": [moved.get(entry, entry) for entry in table.get("extends", [])]}


def _preview_packs(fetched: dict[str, Contents], as_json: bool) -> dict[str, object]:
    changed = []
    for name, contents in fetched.items():
        old, new = personal.files_of(personal.installed()[name]), contents.files
        for path in sorted(old | new):
            if old.get(path) != new.get(path):
                changed.append(path)
                if not as_json:
                    setup_report.show_file_diff(path, old.get(path), new.get(path))
    if not as_json:
        pack_report.show_warnings(fetched)
        say("Nothing was written." if changed else "No pack would change.")
    return {"files": changed, **pack_report.warnings_as_data(fetched)}
