import sys

import click

from everyagent.cli import setup_report, setup_run
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, say
from everyagent.cli.setup_run import dry_run_option, fresh_tree, global_option
from everyagent.sync import engine, locks
from everyagent.sync.adoption import offers
from everyagent.sync.engine import Outcome
from everyagent.sync.tree.staging import Tree


@click.command("sync")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if a host's files are out of date.")
@dry_run_option
@click.option("--pull", is_flag=True, help="Carry hand edits of generated files to their sources.")
@click.option("--force", is_flag=True, help="Overwrite hand edits, and keep a backup of them.")
@global_option
@json_option
def command(check: bool, dry_run: bool, pull: bool, force: bool, personal: bool, as_json: bool) -> None:
    """Bring each host's files up to date with the sources.

    Example: everyagent sync --dry-run
    """
    if pull + force + check > 1:
        raise click.UsageError("Give only one of --check, --pull and --force.")
    where = setup_run.disk(personal)

    def stage(tree: Tree) -> Outcome:
        outcome = engine.stage(tree, force=force, checking=check)
        return _pulled(fresh_tree(where), outcome) if pull and outcome.edits else outcome

    if check:
        _check(stage(Tree(where)), dry_run, as_json)
    elif dry_run:
        outcome = stage(Tree(where))
        setup_run.preview(outcome, outcome.notes, as_json)
    else:
        outcome = setup_run.change(where, lambda tree: setup_run.unless_edited(stage(tree), as_json))
        notes = [*outcome.notes, *offers.notes(outcome.tree, outcome.config, outcome.entries)]
        setup_run.report(outcome, notes, setup_run.wire(outcome), as_json)
        for backup in setup_report.backups(outcome) if force and not as_json else ():
            say(f"backup: {backup}")


def _pulled(tree: Tree, stopped: Outcome) -> Outcome:
    from everyagent.sync import pull

    return engine.stage(tree, pull.stage(tree, stopped.edits, locks.read(tree).entries))


def _check(outcome: Outcome, with_diff: bool, as_json: bool) -> None:
    from everyagent.sync import drift

    found = drift.of(outcome)
    if as_json:
        print_json({"drift": found})
    else:
        if with_diff:
            setup_report.show_diffs(outcome)
        for item in found:
            say(f"{item.path}: {item.problem}" + (f" (from {item.source})" if item.source else ""))
        say("Run `everyagent sync`." if found else "Everything is up to date.")
    sys.exit(1 if found else 0)
