"""Options and lookups that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from everyagent import project

json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")


def complete_host(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    from everyagent.hosts import catalog

    return [host_id for host_id in catalog.ids() if host_id.startswith(typed)]


host_option = click.option(
    "--host",
    "hosts",
    metavar="HOST",
    multiple=True,
    shell_complete=complete_host,
    help="A host; may be repeated.",
)


def chosen_hosts(names: tuple[str, ...], everything: bool, personal: bool = False) -> list[str]:
    """Returns the ids of the hosts that `--host` or `--all` selects."""
    from everyagent.hosts import catalog

    known = catalog.BUILT_IN if personal else catalog.for_project(project.find_root())
    if names and everything:
        raise click.UsageError("Give either --host or --all, not both.")
    return list(known.ids()) if everything else known.ids_in(names)


def together[F: Callable[..., None]](*options: Callable[[Any], Any]) -> Callable[[F], F]:
    """Combines several options into one decorator."""

    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
