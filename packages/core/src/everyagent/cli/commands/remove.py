import click

from everyagent.cli import setup_run
from everyagent.cli.options import chosen_hosts, host_option, json_option
from everyagent.cli.setup_run import dry_run_option, global_option
from everyagent.gate.git_hooks import install
from everyagent.support.errors import UserError
from everyagent.sync import remove, transaction
from everyagent.sync.additions.stage import with_additions
from everyagent.sync.apply import delete_empty_state
from everyagent.sync.engine import Outcome
from everyagent.sync.notes import Note
from everyagent.sync.tree.staging import Tree


@click.command("remove")
@host_option
@click.option("--all", "everything", is_flag=True, help="Every host, the gate and the lockfile.")
@dry_run_option
@global_option
@json_option
def command(hosts: tuple[str, ...], everything: bool, dry_run: bool, personal: bool, as_json: bool) -> None:
    """Take out what everyagent added, and nothing else.

    Sources that you added or edited since `init` stay.

    Example: everyagent remove --host gemini
    """
    everything = everything or (personal and not hosts)
    host_ids = chosen_hosts(hosts, everything, personal)
    if not host_ids:
        raise UserError("Say what to remove: --host HOST, or --all.")
    disk = setup_run.disk(personal)

    gate: list[str] = []

    def stage(tree: Tree) -> Outcome:
        outcome = remove.remove_everything(tree) if everything else remove.remove_hosts(tree, host_ids)
        if everything and not (personal or dry_run):
            # This goes first, so that no git hook is left without a config.
            gate[:] = install.remove(tree.root)
        return outcome

    if dry_run:
        setup_run.preview(with_additions(Tree(disk), stage, removing=everything), [], as_json)
        return
    outcome = transaction.run(disk, stage, removing=everything)
    if personal and everything:
        delete_empty_state(disk.root)
    notes = [note for note in outcome.notes if not note.host]
    notes += [
        Note("kept", "", "", "left as it is: it was edited by hand", names=(edit.entry.path,))
        for edit in outcome.edits
    ]
    setup_run.report(outcome, notes, gate, as_json)
