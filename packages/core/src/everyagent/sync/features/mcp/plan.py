"""Planning MCP servers. Each is one key in a config file that is otherwise the user's."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from msgspec.structs import replace

from everyagent.config.servers import OAuth, Server
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import ServerPlace
from everyagent.project import CONFIG
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.features.mcp import options
from everyagent.sync.features.mcp.translate import name_in, to_host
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
    placed = placement.place(context, request, partial(_objection, context, server, request))
    yield from placement.report(placed, "mcp", name)
    for choice in placed.choices:
        place, host_id = cast(ServerPlace, choice.place), choice.host.id
        entry, host_name = to_host(server, host_id, place), _name_for(request, choice)
        key = (*place.key, host_name)
        yield Key(key, entry.fields, path=place.path, source=source, source_hash=source_hash, host=host_id)
        losses = entry.losses
        if host_name != name:
            losses += (f"it is called `{host_name}`, because the host does not take its name",)
        for reader in placed.readers_of(choice):
            yield from (Note("changed", reader, "mcp", loss, (name,)) for loss in losses)
        for host, own_place in _other_readers(context, choice):
            if host.id in placed.readers_of(choice) and (lack := _lack(server, host, own_place)):
                text = f"the host reads it in {place.path}, where it may not work: {lack}"
                yield Note("read-anyway", host.id, "mcp", text, (name,))


def _name_for(request: Request, choice: Choice) -> str:
    """The team's own entry keeps its name."""
    if choice in request.originals:
        return request.name
    return name_in(cast(ServerPlace, choice.place), request.name)


def _other_readers(context: Context, choice: Choice) -> Iterator[tuple[Host, ServerPlace]]:
    """The other selected hosts that take servers from the same file, each with its own dialect of it."""
    for host in context.selected:
        for place in host.mcp:
            if host.id != choice.host.id and place.path == choice.place.path and place.use != "overhear":
                yield host, place


def _lack(server: Server, host: Host, place: ServerPlace) -> str:
    """Returns which of the server's options or credentials the host cannot take, if any."""
    try:
        options.to_host(server, place)
    except Untranslatable as reason:
        return str(reason)
    if host.id in server.native or host.id in server.hosts:
        return ""  # The team has seen to this host.
    for owner, native in server.native.items():
        if key := options.credential_key(native):
            return (
                f"its credentials come from `{key}`, which only {owner} gets; add `native.{host.id}` for them"
            )
    return ""


def _objection(context: Context, server: Server, request: Request, choice: Choice) -> str:
    """Returns why the server cannot go into this place, or an empty string if it can."""
    try:
        entry_text = str(to_host(server, choice.host.id, cast(ServerPlace, choice.place)).fields)
    except Untranslatable as reason:
        return str(reason)
    is_new = choice not in request.originals
    if is_new and (objection := _objection_to_new_entry(context, server, request, choice)):
        return objection
    path = choice.place.path
    for host in context.selected:
        for place in host.mcp:
            if place.path != path or not place.breaks_on:
                continue
            # If the file has that text already, our entry makes nothing worse.
            if place.breaks_on in entry_text and place.breaks_on.encode() not in context.tree.data(path):
                return f"{host.name} would drop all of {path} over `{place.breaks_on}`"
    return ""


def _objection_to_new_entry(context: Context, server: Server, request: Request, choice: Choice) -> str:
    place = cast(ServerPlace, choice.place)
    if lack := _lack(server, choice.host, place):
        return lack
    name = name_in(place, request.name)
    rivals = (other for other in context.config.mcp if other != request.name)
    if name != request.name and any(name_in(place, other) == name for other in rivals):
        return f"the host does not take its name, and `{name}` would be the name of two servers"
    only_filters = replace(server, oauth=OAuth(), native={})
    for host, own_place in _other_readers(context, choice):
        if _lack(only_filters, host, own_place):
            return f"{host.name} reads {place.path} too, and would ignore the list of tools"
    return ""
