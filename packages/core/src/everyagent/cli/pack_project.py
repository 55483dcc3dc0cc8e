"""The `pack` commands with `--project`."""

from collections.abc import Mapping

from everyagent.cli import pack_report, setup_report, setup_run
from everyagent.cli.output import print_json, say
from everyagent.packs import personal, vendored
from everyagent.packs.contents import Contents
from everyagent.packs.personal import Options
from everyagent.packs.sources import Origin
from everyagent.packs.store import Pack
from everyagent.project import CONFIG
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding
from everyagent.sync import transaction
from everyagent.sync.engine import Outcome
from everyagent.sync.inherited import pins
from everyagent.sync.notes import Note
from everyagent.sync.tree.staging import Tree


def open_tree() -> Tree:
    return Tree(setup_run.disk(personal=False))


def installed() -> dict[str, Pack]:
    return vendored.installed(open_tree())


def verify() -> list[Finding]:
    return vendored.verify(open_tree())


def add(name: str, origin: Origin, options: Options, as_json: bool) -> None:
    existing = installed().get(name)
    fetched = personal.fetch_all({name: personal.merge_origin(name, origin, existing)}, options)
    _change(fetched, options, as_json, show_diff=existing is not None)


def remove(names: tuple[str, ...], options: Options, as_json: bool) -> None:
    for pin in pins.read(open_tree()).setups:
        if pin.name in names and pin.name not in installed():
            remedy = f"Take it out of `extends` in {CONFIG}, and run `everyagent sync`."
            raise UserError(f"{pin.name!r} is an extended setup. {remedy}")
    _change(dict.fromkeys(personal.select(names, installed())), options, as_json, show_diff=False)


def _change(
    changes: Mapping[str, Contents | None], options: Options, as_json: bool, *, show_diff: bool
) -> None:
    """Adds the packs in `changes`, removes those that map to None, and prints the result."""
    outcome = transaction.run(
        setup_run.disk(personal=False),
        lambda tree: setup_run.unless_edited(vendored.stage(tree, changes, options.force), as_json),
        in_memory=show_diff,
    )
    fetched = {name: found for name, found in changes.items() if found}
    if as_json:
        print_json(as_data(outcome, fetched, []))
        return
    if show_diff:
        show_diffs(outcome)
    show(outcome, fetched, [])


def as_data(outcome: Outcome, fetched: dict[str, Contents], gate: list[str]) -> dict[str, object]:
    return (
        setup_report.as_data(outcome, notes_of(outcome))
        | pack_report.warnings_as_data(fetched)
        | {"gate": gate}
    )


def show(outcome: Outcome, fetched: dict[str, Contents], gate: list[str]) -> None:
    setup_run.report(outcome, notes_of(outcome), gate, as_json=False)
    pack_report.show_warnings(fetched)
    for backup in setup_report.backups(outcome):
        say(f"backup: {backup}")


def show_diffs(outcome: Outcome) -> None:
    """Shows the change in the sources. The hosts' copies would only repeat it."""
    setup_report.show_diffs(outcome, within=(*pins.FOLDERS, CONFIG))


def notes_of(outcome: Outcome) -> list[Note]:
    """A pack can hold only these features, but an extended setup any."""
    if any(note.code == "inherited" for note in outcome.notes):
        return outcome.notes
    return [note for note in outcome.notes if note.feature in ("skills", "commands", "agents")]
