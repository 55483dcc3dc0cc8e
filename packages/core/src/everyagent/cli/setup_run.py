"""How every command that changes a setup goes about it: lock, stage, write, report."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

import click

from everyagent import project
from everyagent.cli import setup_report
from everyagent.cli.output import print_json, say
from everyagent.gate import trust
from everyagent.gate.git_hooks import install
from everyagent.support.errors import UserError, counted
from everyagent.sync import level
from everyagent.sync.apply import Overtaken, apply, exclusively, is_unfinished
from everyagent.sync.engine import Outcome
from everyagent.sync.targets import Note
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

ATTEMPTS = 5

global_option = click.option("--global", "personal", is_flag=True, help="Your own setup, for every project.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Write nothing; show the diff.")


def disk(personal: bool) -> Disk:
    """The setup that the user means, which must exist."""
    root = project.user_root() if personal else project.find_root()
    if personal and not os.path.isdir(root) and not is_unfinished(root):
        raise UserError(f"There is no {root}. Run `everyagent init --global` first.")
    is_begun = is_unfinished(root) or os.path.exists(os.path.join(root, project.LOCK))
    return Home(root) if personal else Disk(root if is_begun else project.set_up_root())


def fresh_tree(where: Disk) -> Tree:
    return Tree(type(where)(where.root))


def change(where: Disk, stage: Callable[[Tree], Outcome]) -> Outcome:
    """Writes what `stage` stages. If a running host changes its config meanwhile, it starts over."""

    def attempt() -> Outcome:
        outcome = stage(fresh_tree(where))
        apply(outcome.tree, outcome.state_files)
        return outcome

    with exclusively(where):
        for _ in range(ATTEMPTS - 1):
            with suppress(Overtaken):
                return attempt()
        return attempt()


def unless_edited(outcome: Outcome, as_json: bool) -> Outcome:
    """Stops at a hand edit."""
    if not outcome.edits:
        return outcome
    if as_json:
        print_json(setup_report.as_data(outcome, []) | {"changes": [], "backups": []})
    else:
        setup_report.show_edits(outcome.edits)
        say("\nNothing was changed. `everyagent sync --pull` carries the edit to its source;")
        say("`everyagent sync --force` overwrites it and keeps a backup.")
    sys.exit(1)


def wire(outcome: Outcome) -> list[str]:
    """Returns what the user should hear about the gate and about trust."""
    if level.is_personal(outcome.tree):
        return []
    root, config = outcome.tree.root, outcome.config
    hooks = [
        trust.describe_hook(hook.event, hook.command) for hook in config.hooks.values() if config.has("hooks")
    ]
    disk = outcome.tree.store
    committable = disk.committable if isinstance(disk, Disk) and project.checkout(root) else None
    with exclusively(Disk(root)):
        return [
            *install.set_up(root, config, committable),
            *(f"Hooks may now run {hook!r}" for hook in trust.grant(root, hooks)),
            *(f"Loops may now run {text!r}" for text in trust.grant(root, config.loop.commands().values())),
        ]


def report(outcome: Outcome, notes: Iterable[Note], gate: list[str], as_json: bool) -> None:
    if as_json:
        print_json(setup_report.as_data(outcome, notes) | {"gate": gate})
        return
    setup_report.show_changes(outcome)
    for line in gate:
        say(line)
    setup_report.show_notes("Notes", (note for note in notes if not note.is_step))


def preview(outcome: Outcome, notes: Iterable[Note], as_json: bool) -> None:
    if as_json:
        print_json(setup_report.as_data(outcome, notes))
        return
    setup_report.show_diffs(outcome)
    setup_report.show_edits(outcome.edits)
    count = len(setup_report.changes(outcome))
    say(
        f"{counted(count, 'file')} would change. Nothing was written."
        if count
        else "Everything is up to date."
    )
    setup_report.show_notes("Notes", (note for note in notes if not note.is_step))
