"""What the commands that change a setup share: options, stopping at a hand edit, and the closing report."""

import os
import sys
from collections.abc import Iterable

import click

from everyagent import project
from everyagent.cli import new_notes, setup_report
from everyagent.cli.output import print_json, say
from everyagent.context import growth
from everyagent.gate import trust
from everyagent.gate.git_hooks import install
from everyagent.hooks import clone_files
from everyagent.support.errors import UserError, counted
from everyagent.sync.apply import exclusively, is_unfinished
from everyagent.sync.engine import Outcome
from everyagent.sync.inherited import pins
from everyagent.sync.inherited.staged import Staged
from everyagent.sync.levels import level_of
from everyagent.sync.notes import Note
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

global_option = click.option("--global", "personal", is_flag=True, help="Your own setup, for every project.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Write nothing; show the diff.")


def disk(personal: bool) -> Disk:
    """Opens the user's own setup or the project's. It must exist."""
    if personal:
        root = project.user_root()
        if not os.path.isdir(root) and not is_unfinished(root):
            raise UserError(f"There is no {root}. Run `everyagent init --global` first.")
        return Home(root)
    root = project.find_root()
    is_started = is_unfinished(root) or os.path.exists(os.path.join(root, project.LOCK))
    return Disk(root if is_started else project.set_up_root())


def stage_inherited(tree: Tree, *, force: bool = False) -> Staged:
    """Brings the copies of the extended setups in line with the config."""
    if not (tree.read(pins.PATH) or tree.table(project.CONFIG).keys() & {"extends", "inherited"}):
        return Staged()
    from everyagent.packs import extends

    return extends.stage(tree, extends.Options(force=force))


def unless_edited(outcome: Outcome, as_json: bool) -> Outcome:
    """Returns the outcome or, if it has met a hand edit, shows that and exits."""
    if not outcome.edits:
        return outcome
    if as_json:
        print_json(setup_report.as_data(outcome, []) | {"changes": [], "backups": []})
    else:
        setup_report.show_edits(outcome.edits)
        if any(edit.reason for edit in outcome.edits):
            say("\nNothing was changed. Put what you want to keep into the source. Then")
        else:
            say("\nNothing was changed. `everyagent sync` carries the edit to its source;")
        say("`everyagent sync --force` overwrites the edit, and keeps a backup.")
    sys.exit(1)


def set_up_clone(outcome: Outcome) -> list[str]:
    """Installs the gate and trusts the config's commands. Returns the lines that tell the user so."""
    if not level_of(outcome.tree).is_project:
        return []
    root, config, store = outcome.tree.root, outcome.config, outcome.tree.store
    team_hooks = config.hooks.values() if config.has("hooks") else []
    hooks = [trust.describe_hook(hook.event, hook.command) for hook in team_hooks]
    committable = store.committable if isinstance(store, Disk) and project.checkout(root) else None
    with exclusively(Disk(root)):
        if config.has("hooks"):
            clone_files.write_script(root)
        return [
            *install.set_up(root, config, committable),
            *(f"Hooks may now run {hook!r}" for hook in trust.grant(root, hooks)),
            *(f"Loops may now run {text!r}" for text in trust.grant(root, config.loop.commands().values())),
        ]


def show_growth(outcome: Outcome) -> None:
    for one in growth.of(outcome):
        sizes = f"{one.after:,} tokens from this project, up from {one.before:,}"
        say(f"{one.host} now starts with {sizes}. See `everyagent context --host {one.host}`.", "yellow")


def report(outcome: Outcome, notes: Iterable[Note], gate: list[str], as_json: bool) -> None:
    if as_json:
        print_json(setup_report.as_data(outcome, notes) | {"gate": gate, "growth": growth.of(outcome)})
        return
    setup_report.show_changes(outcome)
    for line in gate:
        say(line)
    show_growth(outcome)
    notes = [note for note in notes if not note.is_step]
    inherited = [note for note in notes if note.code == "inherited"]
    setup_report.show_notes("Inherited", inherited)
    setup_report.show_notes("Carried", (note for note in notes if note.is_change and note not in inherited))
    setup_report.show_notes("Notes", (note for note in notes if not note.is_change))


def with_new_notes_only(outcome: Outcome, notes: list[Note]) -> list[Note]:
    changes = [note for note in notes if note.is_change]
    return [*changes, *new_notes.take(outcome.tree.root, (note for note in notes if not note.is_change))]


def preview(outcome: Outcome, notes: Iterable[Note], as_json: bool) -> None:
    """The report of `--dry-run`."""
    if as_json:
        print_json(setup_report.as_data(outcome, notes))
        return
    setup_report.show_diffs(outcome)
    setup_report.show_edits(outcome.edits)
    if count := len(setup_report.changes(outcome)):
        say(f"{counted(count, 'file')} would change. Nothing was written.")
    else:
        say("Everything is up to date.")
    setup_report.show_notes("Notes", (note for note in notes if not note.is_step))
