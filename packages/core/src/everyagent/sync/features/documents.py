"""Project documents: our own MCP server, and a hint in `AGENTS.md`."""

from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.config.docs import SERVER, SERVER_NAME
from everyagent.hosts.schema.host import Host
from everyagent.project import DOCS
from everyagent.sync.context import Context
from everyagent.sync.features.instructions.source import own_bytes
from everyagent.sync.features.mcp import plan as mcp_plan
from everyagent.sync.notes import Note
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.targets import Block, Delivery, Planned

HINT = """\
## Project documents

Decisions, specs, guides and notes in `.everyagent/docs/` bind every agent. Search them before you design
or change something, and record what later agents must know, such as a decision or a question that awaits
the user. Use the `everyagent` MCP tools (`search_documents`, `read_document`, `create_document`,
`update_document`) or, in a shell, `everyagent docs search|show|new|update`. Do not edit that folder directly.
"""


def plan_documents(context: Context) -> Iterator[Planned]:
    hosts = context.hosts("docs")
    if hosts and _has_place_for_hint(context):
        yield Block("docs", HINT, path=INSTRUCTIONS)
    yield from (Delivery(host.id, "docs", "") for host in hosts)
    wanting = [host for host in hosts if context.config.has("mcp", host.id)]
    # A declared server of that name is the team's own way to start ours.
    if (audience := tuple(host.id for host in wanting if host.mcp)) and SERVER_NAME not in context.config.mcp:
        yield from mcp_plan.plan_one(context, SERVER_NAME, replace(SERVER, hosts=audience), source="")
    yield from (_step(host) for host in wanting if not host.mcp and host.user and host.user.mcp)


def _has_place_for_hint(context: Context) -> bool:
    """A new `AGENTS.md` makes some hosts stop reading a hand-written `CLAUDE.md`."""
    tree = context.tree
    if own_bytes(tree, INSTRUCTIONS).strip():
        return tree.is_shared(INSTRUCTIONS)
    return not tree.read("CLAUDE.md") and any(map(tree.under, (DOCS, *context.config.docs.folders)))


def _step(host: Host) -> Note:
    command = f"everyagent mcp add --global --host {host.id} {SERVER_NAME} -- everyagent mcp serve"
    return Note(
        "manual-step", host.id, "docs", f"it takes servers only at user level; for the tools, run `{command}`"
    )
