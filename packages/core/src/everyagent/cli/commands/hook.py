"""`everyagent hook`. `__main__` serves well-formed calls, so this is mostly for help and usage errors."""

import sys

import click

from everyagent.hooks import entry


@click.command()
@click.argument("host")
@click.argument("event")
@click.option("--plugin", is_flag=True, help="The call comes from a plugin, not from the project's hooks.")
@click.option("--personal", is_flag=True, help="Run your own hooks, from `sync --global`, and nothing else.")
def command(host: str, event: str, plugin: bool, personal: bool) -> None:
    """Answer a hook of a host or of git.

    Reads the host's payload on standard input, and prints a reply in the host's format. EVENT is
    session-start, prompt, pre-tool, post-tool, compact, interrupt or stop. `sync` writes these calls for you.

    Example: everyagent hook claude pre-tool < payload.json
    """
    sys.exit(entry.run(host, event, plugin=plugin, personal=personal))
