"""Changing the config, with its comments and order kept."""

from collections.abc import Callable

import msgspec

from everyagent.config.servers import Server
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.project import CONFIG
from everyagent.sync.lockfile import Entry, digest
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

Change = Callable[[Table], Table]

TEMPLATE = b"""\
# The agent setup. After a change, run `everyagent sync`.
#
# Instructions are in AGENTS.md, skills in .agents/skills/, and rules, slash commands and
# subagents in .everyagent/rules/, commands/ and agents/.
#
# To switch a feature off for one host:      To declare an MCP server (or use `everyagent mcp add`):
#   [host.codex]                               [mcp.tracker]
#   without = ["skills"]                       command = "tracker-mcp"
#                                              env = { TOKEN = "${TRACKER_TOKEN}" }

version = 1

# The hosts that the team uses; `everyagent hosts` lists them all.
hosts = []

# Features that are off for every host.
without = []
"""


def edit(tree: Tree, change: Change) -> None:
    data = tree.data(CONFIG) if tree.read(CONFIG) else TEMPLATE
    tree.stage(CONFIG, Blob(structured.write(data, CONFIG, change(structured.read(data, CONFIG)))))


def edit_as_setup(tree: Tree, entries: list[Entry], change: Change) -> list[Entry]:
    """A config that only `init` and `remove` have written stays one that `remove --all` takes out."""
    untouched = Entry(CONFIG, "source", hash=digest(tree.data(CONFIG)))
    is_ours = untouched in entries or not tree.read(CONFIG)
    edit(tree, change)
    if not is_ours:
        return entries
    return [
        *(e for e in entries if e.slot != untouched.slot),
        Entry(CONFIG, "source", hash=digest(tree.data(CONFIG))),
    ]


def server_table(server: Server) -> Table:
    table: Table = msgspec.json.decode(msgspec.json.encode(server))
    return {key: value for key, value in table.items() if value}


def with_servers(table: Table, servers: dict[str, Table | None]) -> Table:
    """None removes a server."""
    merged = {name: entry for name, entry in (table.get("mcp", {}) | servers).items() if entry is not None}
    return {key: value for key, value in (table | {"mcp": merged}).items() if key != "mcp" or merged}
