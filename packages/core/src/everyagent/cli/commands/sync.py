import sys

import click

from everyagent.cli import setup_report, setup_run
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, say
from everyagent.cli.setup_run import dry_run_option, global_option
from everyagent.support.errors import UserError
from everyagent.sync import drift, engine, last_check, transaction, two_way
from everyagent.sync.additions.stage import with_additions
from everyagent.sync.engine import Outcome
from everyagent.sync.inventory.collect import take_inventory
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


@click.command("sync")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a host's files are out of date.")
@dry_run_option
@click.option("--pull", is_flag=True, help="Where git cannot tell which side changed, take the host's file.")
@click.option("--force", is_flag=True, help="Overwrite hand edits, and keep a backup of them.")
@global_option
@json_option
def command(check: bool, dry_run: bool, pull: bool, force: bool, personal: bool, as_json: bool) -> None:
    """Carry each change, in a source or in a host's file, to all the others.

    Example: everyagent sync --dry-run
    """
    if [check, pull, force].count(True) > 1:
        raise click.UsageError("Give only one of --check, --pull and --force.")
    disk = setup_run.disk(personal)
    if check:
        _report_drift(_drift(disk, with_diff=dry_run and not as_json), as_json)
    elif dry_run:
        outcome = with_additions(Tree(disk), lambda tree: _stage(tree, pull, force))
        setup_run.preview(outcome, take_inventory(outcome).notes, as_json)
    else:
        outcome = transaction.run(
            disk, lambda tree: setup_run.unless_edited(_stage(tree, pull, force), as_json)
        )
        notes = take_inventory(outcome).notes
        shown = notes if as_json else setup_run.with_new_notes_only(outcome, notes)
        setup_run.report(outcome, shown, setup_run.set_up_clone(outcome), as_json)
        if not as_json and (force or any(note.code == "restored" for note in outcome.notes)):
            for backup in setup_report.backups(outcome):
                say(f"backup: {backup}")


def _stage(tree: Tree, pull: bool, force: bool) -> Outcome:
    inherited = setup_run.stage_inherited(tree, force=force)
    outcome = inherited.added_to(two_way.stage(tree, force=force, trust_copies=pull))
    if pull and outcome.edits:
        edit = outcome.edits[0]
        remedy = "Make the edit in the source, then run `everyagent sync --force`."
        raise UserError(f"The edit in {edit.entry.path} cannot be pulled: {edit.reason}. {remedy}")
    return outcome


def _drift(disk: Disk, *, with_diff: bool) -> list[drift.Drift]:
    def check(disk: Disk) -> tuple[list[drift.Drift], bool]:
        outcome = with_additions(Tree(disk), lambda tree: engine.stage(tree, checking=True))
        if with_diff:
            setup_report.show_diffs(outcome)
        found = drift.of(outcome)
        return found, last_check.may_reuse(outcome, found)

    if with_diff or not disk.is_repository:
        return check(disk)[0]
    return last_check.remembered(disk.root, "last-check.json", list[drift.Drift], check)


def _report_drift(found: list[drift.Drift], as_json: bool) -> None:
    if as_json:
        print_json({"drift": found})
    else:
        for item in found:
            say(f"{item.path}: {item.problem}" + (f" (from {item.source})" if item.source else ""))
        for remedy in dict.fromkeys(item.remedy or "Run `everyagent sync`." for item in found):
            say(remedy)
        if not found:
            say("Everything is up to date.")
    sys.exit(1 if found else 0)
