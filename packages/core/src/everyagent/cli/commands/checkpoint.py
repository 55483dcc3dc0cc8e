"""`everyagent checkpoint`: records the state of the work, and a note."""

import os
from contextlib import suppress

import click

from everyagent import project
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, say
from everyagent.hosts import catalog, detect
from everyagent.sessions import checkpoints, notes
from everyagent.support.errors import UserError


@click.command("checkpoint")
@click.option("-m", "--message", metavar="NOTE", help="A note for whoever continues; briefs will include it.")
@json_option
def command(message: str | None, as_json: bool) -> None:
    """Record the state of the work.

    Example: everyagent checkpoint -m "The flaky test is not ours"
    """
    root = project.find_root()
    if message is not None:
        notes.add(root, message)
    hosts = []
    with suppress(UserError):  # If several hosts are detected, the checkpoint names none.
        hosts = detect.from_environment(os.environ, catalog.BUILT_IN)
    written = checkpoints.write(root, checkpoints.BY_COMMAND, hosts[0] if hosts else "")
    if as_json:
        print_json(written)
    else:
        say(f"Saved a checkpoint{' and the note' if message else ''}.")
