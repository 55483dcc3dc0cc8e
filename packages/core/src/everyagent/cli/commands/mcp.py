import shlex
from collections.abc import Callable, Iterable
from functools import partial

import click
from msgspec.structs import replace

from everyagent import project
from everyagent.cli import setup_run
from everyagent.cli.options import chosen_hosts, complete_host, host_option, json_option
from everyagent.cli.output import print_json, print_table, say
from everyagent.cli.setup_run import global_option
from everyagent.config.load import load
from everyagent.config.schema import Config, item_name
from everyagent.config.servers import Server
from everyagent.formats.structured import Table
from everyagent.hosts import catalog
from everyagent.support.errors import UserError, did_you_mean
from everyagent.sync import edit_config, engine, transaction
from everyagent.sync.engine import Outcome
from everyagent.sync.features.mcp.credentials import literal_token
from everyagent.sync.inherited import state as inherited
from everyagent.sync.levels import read_config
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree


@click.group("mcp")
def command() -> None:
    """Declare MCP servers once, for every host.

    Example: everyagent mcp add tracker --env TRACKER_TOKEN -- npx tracker-mcp
    """


@command.command()
@click.argument("name")
@click.argument("words", metavar="[URL | -- COMMAND [ARGS]...]", nargs=-1)
@click.option("--url", default="", help="The address of a remote server.")
@click.option(
    "-e", "--env", multiple=True, metavar="NAME[=VALUE]", help="A bare NAME passes your variable on."
)
@click.option("-H", "--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="An HTTP header.")
@click.option("--sse", is_flag=True, help="The remote server speaks SSE, not streamable HTTP.")
@host_option
@global_option
@json_option
def add(
    name: str,
    words: tuple[str, ...],
    url: str,
    env: tuple[str, ...],
    headers: tuple[str, ...],
    sse: bool,
    hosts: tuple[str, ...],
    personal: bool,
    as_json: bool,
) -> None:
    """Declare a server, and sync. Write variables as ${NAME}, in single quotes.

    Example: everyagent mcp add wiki https://wiki.example.com/mcp -H 'Authorization: Bearer ${WIKI_TOKEN}'
    """
    if not url and len(words) == 1 and words[0].startswith(("http://", "https://")):
        url, words = words[0], ()
    if not (url or words):
        raise click.UsageError("Give the server's URL, or its command after `--`.")
    assignments = [text if "=" in text else f"{text}=${{{text}}}" for text in env]
    variables = _parse_pairs(assignments, "=")
    try:
        audience = tuple(chosen_hosts(hosts, False, personal))
        server = Server(
            command=words[0] if words else "",
            args=words[1:],
            env=variables,
            url=url,
            headers=_parse_pairs(headers, ":"),
            sse=sse,
            hosts=audience,
        )
    except ValueError as error:
        raise click.UsageError(f"{error}.") from None
    if advice := literal_token(server):
        raise UserError(
            f"The config is committed, and {advice}. Single quotes keep your shell from expanding it."
        )
    _change_servers(partial(_additions, {name: server}), personal, as_json)


@command.command()
@click.argument("name")
@global_option
@json_option
def remove(name: str, personal: bool, as_json: bool) -> None:
    """Remove a server from the config and from every host.

    Example: everyagent mcp remove wiki
    """

    def removal(config: Config) -> dict[str, Table | None]:
        _find(name, config)  # This raises if there is no such server.
        return {name: None}

    _change_servers(removal, personal, as_json)


@command.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option(
    "--host",
    "hosts",
    metavar="HOST",
    multiple=True,
    shell_complete=complete_host,
    required=True,
    help="A host; may be repeated.",
)
@json_option
def lend(names: tuple[str, ...], hosts: tuple[str, ...], as_json: bool) -> None:
    """Copy this project's servers to your own setup, for a host that takes servers only at user level.

    The host then starts them in every project. `mcp remove --global` removes them again.

    Example: everyagent mcp lend tracker --host hermes
    """
    config, audience = load(project.set_up_root()), tuple(catalog.ids_in(hosts))
    servers = {name: replace(_find(name, config), hosts=audience) for name in names}
    _change_servers(partial(_additions, servers), personal=True, as_json=as_json)


@command.command()
def serve() -> None:
    """Serve the project's documents and reports over stdio. `sync` registers this with each host.

    Example: everyagent mcp serve
    """
    from everyagent.mcp_server import app

    app.serve()


@command.command("list")
@global_option
@json_option
def list_servers(personal: bool, as_json: bool) -> None:
    """Show the declared servers.

    Example: everyagent mcp list --json
    """
    config = read_config(Tree(setup_run.disk(personal))) if personal else load(project.set_up_root())
    servers = config.mcp
    if as_json:
        print_json({"servers": servers})
    elif servers:
        rows = (
            [
                name,
                server.transport,
                server.url or shlex.join([server.command, *server.args]),
                ", ".join(server.hosts) or "all",
            ]
            for name, server in sorted(servers.items())
        )
        print_table(["server", "transport", "address", "hosts"], rows)
    else:
        say("No servers are declared. Add one with `everyagent mcp add`.")


def _parse_pairs(texts: Iterable[str], separator: str) -> dict[str, str]:
    parts = [text.partition(separator) for text in texts]
    if not all(name.strip() and found for name, found, _ in parts):
        raise ValueError(f"Write a name, `{separator}` and a value")
    return {name.strip(): value.strip() for name, _, value in parts}


def _change_servers(
    servers: Callable[[Config], dict[str, Table | None]], personal: bool, as_json: bool
) -> None:
    """Edits the config and syncs. `servers` returns the servers to add, with None for one to remove."""

    def stage(tree: Tree) -> Outcome:
        changed = servers(read_config(tree))
        for item in (item_name("mcp", name) for name, server in changed.items() if server is None):
            if setup := inherited.origins(tree).get(item):
                raise UserError(f'That server comes from {setup}. To switch it off, add "{item}" to `skip`.')
        edit_config.edit(tree, lambda table: edit_config.with_servers(table, changed))
        for name in changed:  # A server that is added again goes to every host again.
            edit_config.edit(tree, partial(edit_config.without_skips, item_name("mcp", name)))
        return setup_run.unless_edited(engine.stage(tree), as_json)

    outcome = transaction.run(Home(project.user_root()) if personal else setup_run.disk(False), stage)
    notes = [note for note in outcome.notes if note.feature == "mcp"]
    setup_run.report(outcome, notes, setup_run.set_up_clone(outcome), as_json)


def _additions(wanted: dict[str, Server], config: Config) -> dict[str, Table | None]:
    for name, server in wanted.items():
        if name in config.mcp and config.mcp[name] != server:
            raise UserError(
                f"There is already a server {name!r}. Edit the config, or remove the server first."
            )
    return {name: edit_config.server_table(server) for name, server in wanted.items()}


def _find(name: str, config: Config) -> Server:
    if name not in config.mcp:
        suggestion = did_you_mean(name, list(config.mcp)) if config.mcp else ""
        raise UserError(f"There is no server {name!r}. {suggestion}")
    return config.mcp[name]
