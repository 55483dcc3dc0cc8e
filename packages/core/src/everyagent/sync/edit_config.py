"""Changing the config, with its comments and order kept."""

from collections.abc import Callable

import msgspec

from everyagent.config import permissions
from everyagent.config.servers import Server
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.project import CONFIG
from everyagent.support.record import Record
from everyagent.sync.adoption.results import Declared
from everyagent.sync.lockfile.entries import CreatedSource, Entry, KeyPath
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

Change = Callable[[Table], Table]

TEMPLATE = b"""\
# The team's setup for AI coding agents. After a change, run `everyagent sync`.
version = 1
hosts = []
without = []  # Features that are switched off, such as "gate".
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
    return as_table(server)


def as_table(record: Record) -> Table:
    """Returns a record as it is written in the config, without empty values."""
    table: Table = msgspec.json.decode(msgspec.json.encode(record))
    return {key: value for key, value in table.items() if value}


def with_servers(table: Table, servers: dict[str, Table | None]) -> Table:
    """Returns the config with these servers added or replaced. None removes a server."""
    merged = table.get("mcp", {}) | servers
    result = table | {"mcp": {name: server for name, server in merged.items() if server is not None}}
    if not result["mcp"]:
        del result["mcp"]
    return result


def with_declared(declared: list[Declared], table: Table) -> Table:
    for item in declared:
        *parents, name = item.key
        inner = table
        for key in parents:
            inner = inner.setdefault(key, {})
        inner[name] = [*inner.get(name, ()), *item.value] if isinstance(item.value, list) else item.value
    return table


def with_skip(host_id: str, item: str, table: Table) -> Table:
    if item in table.get("host", {}).get(host_id, {}).get("skip", ()):
        return table
    return with_declared([Declared(("host", host_id, "skip"), [item])], table)


def without_skips(item: str, table: Table) -> Table:
    for name in list(table.get("host", {})):
        _remove_from_list(table, ("host", name, "skip"), lambda text: text == item)
    return table


def without_permission(decision: str, rule: str, table: Table) -> Table:
    """Takes the rule out of the permissions for all hosts, and of each host's own."""
    for owner in [(), *(("host", name) for name in table.get("host", {}))]:
        key = (*owner, "permissions", decision)
        _remove_from_list(table, key, lambda text: permissions.parse(text) == permissions.parse(rule))
    return table


def _remove_from_list(table: Table, key: KeyPath, matches: Callable[[str], bool]) -> None:
    """Also removes the list, and each table around it, if that leaves it empty."""
    texts = structured.lookup(table, key) or []
    if not any(map(matches, texts)):
        return
    texts[:] = [text for text in texts if not matches(text)]
    while key and not structured.lookup(table, key):
        del structured.lookup(table, key[:-1])[key[-1]]
        key = key[:-1]
