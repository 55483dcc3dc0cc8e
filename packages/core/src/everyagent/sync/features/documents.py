"""Planning what tells hosts about the project's documents: our MCP server, and a hint in `AGENTS.md`."""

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
    if not has_started(context):
        return
    hosts = context.hosts("docs")
    if hosts and _can_add_hint(context):
        yield Block("docs", HINT, path=INSTRUCTIONS)
    for host in hosts:
        yield Delivery(host.id, "docs", "")
    hosts_with_mcp_on = [host for host in hosts if context.config.has("mcp", host.id)]
    audience = tuple(host.id for host in hosts_with_mcp_on if host.mcp)
    # If the config declares a server with this name, the team has its own way to start our server.
    if audience and SERVER_NAME not in context.config.mcp:
        yield from mcp_plan.plan_server(context, SERVER_NAME, replace(SERVER, hosts=audience), source="")
    for host in hosts_with_mcp_on:
        if not host.mcp and host.user and host.user.mcp:
            yield _add_globally_note(host)


def has_started(context: Context) -> bool:
    if not context.config.docs.waits_for_first:
        return True
    return any(path.lower().endswith(".md") for path in context.tree.under(DOCS))


def _can_add_hint(context: Context) -> bool:
    """The hint goes into an `AGENTS.md` that is committed, or into a new one if there are documents.

    It never creates one next to a `CLAUDE.md`, because some hosts would then stop reading that file.
    """
    tree = context.tree
    if own_bytes(tree, INSTRUCTIONS).strip():
        return tree.is_shared(INSTRUCTIONS)
    if tree.read("CLAUDE.md"):
        return False
    return any(tree.under(folder) for folder in (DOCS, *context.config.docs.folders))


def _add_globally_note(host: Host) -> Note:
    command = f"everyagent mcp add --global --host {host.id} {SERVER_NAME} -- everyagent mcp serve"
    text = f"it takes servers only at user level; for the tools, run `{command}`"
    return Note("manual-step", host.id, "docs", text)
