"""The `pack` commands with `--project`."""

from collections.abc import Mapping

from everyagent.cli import pack_report, setup_report, setup_run
from everyagent.cli.output import print_json
from everyagent.packs import contents, personal, vendored
from everyagent.packs.sources import Origin
from everyagent.packs.store import Pack
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding
from everyagent.sync import transaction
from everyagent.sync.paths import SKILLS
from everyagent.sync.tree.staging import Tree


def installed() -> dict[str, Pack]:
    return vendored.installed(Tree(setup_run.disk(personal=False)))


def verify() -> list[Finding]:
    return vendored.verify(Tree(setup_run.disk(personal=False)))


def add(name: str, origin: Origin, as_json: bool) -> None:
    existing = installed().get(name)
    origins = {name: personal.merge_origin(name, origin, existing)}
    _change(origins, as_json, force=False, show_diff=existing is not None)


def update(names: tuple[str, ...], ref: str, force: bool, as_json: bool) -> None:
    origins = personal.origins_to_update(names, ref, installed())
    for name, origin in origins.items():
        if not origin.source:
            remedy = f"Run `pack add SOURCE --project --name {name}`."
            raise UserError(f"{name!r} came from a path on another machine. {remedy}")
    _change(origins, as_json, force=force, show_diff=True)


def remove(names: tuple[str, ...], force: bool, as_json: bool) -> None:
    _change(dict.fromkeys(personal.select(names, installed())), as_json, force=force, show_diff=False)


def _change(origins: Mapping[str, Origin | None], as_json: bool, *, force: bool, show_diff: bool) -> None:
    """Fetches the packs in `origins`, removes those that map to None, and prints the result."""
    changes = {name: contents.fetch(origin) if origin else None for name, origin in origins.items()}
    fetched = {name: found for name, found in changes.items() if found}
    disk = setup_run.disk(personal=False)
    outcome = transaction.run(
        disk, lambda tree: setup_run.unless_edited(vendored.stage(tree, changes, force), as_json)
    )
    notes = [note for note in outcome.notes if note.feature == "skills"]
    if as_json:
        print_json(setup_report.as_data(outcome, notes) | pack_report.warnings_as_data(fetched))
        return
    if show_diff:
        setup_report.show_diffs(outcome, within=SKILLS)
    setup_run.report(outcome, notes, [], as_json=False)
    pack_report.show_warnings(fetched)
