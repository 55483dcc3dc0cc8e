"""The `pack` commands with `--project`."""

from collections.abc import Mapping

from msgspec.structs import replace

from everyagent.cli import pack_report, setup_report, setup_run
from everyagent.cli.output import print_json
from everyagent.packs import contents, personal, vendored
from everyagent.packs.activation import Fault
from everyagent.packs.sources import Origin
from everyagent.packs.store import Pack
from everyagent.support.errors import UserError
from everyagent.sync.paths import SKILLS
from everyagent.sync.tree.staging import Tree


def installed() -> dict[str, Pack]:
    return vendored.installed(Tree(setup_run.disk(personal=False)))


def verify() -> list[Fault]:
    return vendored.verify(Tree(setup_run.disk(personal=False)))


def add(name: str, origin: Origin, as_json: bool) -> None:
    earlier = installed().get(name)
    _change(
        {name: personal.joined(name, origin, earlier.origin if earlier else None)},
        False,
        as_json,
        diff=bool(earlier),
    )


def update(names: tuple[str, ...], ref: str, force: bool, as_json: bool) -> None:
    packs = installed()
    origins = {name: packs[name].origin for name in personal.known(names, list(packs))}
    for name in (name for name, origin in origins.items() if not origin.source):
        raise UserError(
            f"{name!r} came from a path on another machine. Run `pack add SOURCE --project --name {name}`."
        )
    _change(
        {name: replace(origin, ref=ref or origin.ref) for name, origin in origins.items()},
        force,
        as_json,
        diff=True,
    )


def remove(names: tuple[str, ...], force: bool, as_json: bool) -> None:
    _change(dict.fromkeys(personal.known(names, list(installed()))), force, as_json, diff=False)


def _change(origins: Mapping[str, Origin | None], force: bool, as_json: bool, *, diff: bool) -> None:
    changes = {name: contents.fetch(origin) if origin else None for name, origin in origins.items()}
    fetched = {name: found for name, found in changes.items() if found}
    where = setup_run.disk(personal=False)
    outcome = setup_run.change(
        where, lambda tree: setup_run.unless_edited(vendored.stage(tree, changes, force), as_json)
    )
    notes = [note for note in outcome.notes if note.feature == "skills"]
    if as_json:
        print_json(setup_report.as_data(outcome, notes) | pack_report.cautions(fetched))
        return
    if diff:
        setup_report.show_diffs(outcome, within=SKILLS)
    setup_run.report(outcome, notes, [], as_json=False)
    pack_report.show_cautions(fetched)
