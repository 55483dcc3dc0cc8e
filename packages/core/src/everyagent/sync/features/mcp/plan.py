"""Planning MCP servers. Each is one key in a config file that is otherwise the user's."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from everyagent.config.servers import Server
from everyagent.hosts.schema.places import ServerPlace
from everyagent.project import CONFIG
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.features.mcp.translate import to_host
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.notes import Note
from everyagent.sync.paths import SERVER_PREFIX
from everyagent.sync.placement import Choice, Request
from everyagent.sync.targets import Key, Planned, Source


def plan_servers(context: Context) -> Iterator[Planned]:
    for name, server in sorted(context.config.mcp.items()):
        yield Source("mcp", name, CONFIG, server.hosts, SERVER_PREFIX + name)
        yield from plan_server(context, name, server, SERVER_PREFIX + name)


def plan_server(context: Context, name: str, server: Server, source: str) -> Iterator[Planned]:
    source_hash = digest_value(server)
    originals = tuple(placement.originals(context, "mcp", source, lambda place: place.path))
    request = Request("mcp", name, server.hosts, originals)
    placed = placement.place(context, request, partial(_objection, context, server))
    yield from placement.report(placed, "mcp", name)
    for choice in placed.choices:
        place, host_id = cast(ServerPlace, choice.place), choice.host.id
        entry = to_host(server, host_id, place)
        key = (*place.key, name)
        yield Key(key, entry.fields, path=place.path, source=source, source_hash=source_hash, host=host_id)
        for reader in placed.readers_of(choice):
            for loss in entry.losses:
                yield Note("changed", reader, "mcp", loss, (name,))


def _objection(context: Context, server: Server, choice: Choice) -> str:
    """Returns why the server cannot go into this place, or an empty string if it can."""
    try:
        entry_text = str(to_host(server, choice.host.id, cast(ServerPlace, choice.place)).fields)
    except Untranslatable as reason:
        return str(reason)
    path = choice.place.path
    for host in context.selected:
        for place in host.mcp:
            if place.path != path or not place.breaks_on:
                continue
            # If the file has that text already, our entry makes nothing worse.
            if place.breaks_on in entry_text and place.breaks_on.encode() not in context.tree.data(path):
                return f"{host.name} would drop all of {path} over `{place.breaks_on}`"
    return ""
