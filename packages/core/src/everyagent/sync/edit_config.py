"""Changing the config, with its comments and order kept."""

from collections.abc import Callable

import msgspec

from everyagent.config.servers import Server
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.project import CONFIG
from everyagent.sync.lockfile.entries import CreatedSource, Entry
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

Change = Callable[[Table], Table]

TEMPLATE = b"""\
# The team's setup for AI coding agents. After a change, run `everyagent sync`.
version = 1
hosts = []
without = []
"""


def edit(tree: Tree, change: Change) -> None:
    """Stages a change of the config. A missing config starts from the template."""
    data = tree.data(CONFIG) if tree.read(CONFIG) else TEMPLATE
    table = change(structured.read(data, CONFIG))
    tree.stage(CONFIG, Blob(structured.write(data, CONFIG, table)))


def edit_and_record(tree: Tree, entries: list[Entry], change: Change) -> list[Entry]:
    """Stages a change that `init` or `remove` makes to the config, and returns the new lockfile entries.

    If nobody else has edited the config, its new hash is recorded, so that `remove --all` still deletes it.
    """
    before = CreatedSource(CONFIG, digest(tree.data(CONFIG)))
    is_ours = before in entries or not tree.read(CONFIG)
    edit(tree, change)
    if not is_ours:
        return entries
    others = [entry for entry in entries if entry.identity != before.identity]
    return [*others, CreatedSource(CONFIG, digest(tree.data(CONFIG)))]


def server_table(server: Server) -> Table:
    """Returns a server as it is written in the config, without empty values."""
    table: Table = msgspec.json.decode(msgspec.json.encode(server))
    return {key: value for key, value in table.items() if value}


def with_servers(table: Table, servers: dict[str, Table | None]) -> Table:
    """Returns the config with these servers added or replaced. None removes a server."""
    merged = table.get("mcp", {}) | servers
    result = table | {"mcp": {name: server for name, server in merged.items() if server is not None}}
    if not result["mcp"]:
        del result["mcp"]
    return result
