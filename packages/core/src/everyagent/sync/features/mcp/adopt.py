"""Adopting MCP servers."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from msgspec.structs import replace

from everyagent.config import servers
from everyagent.config.docs import SERVER as OUR_SERVER
from everyagent.config.docs import SERVER_NAME
from everyagent.config.servers import Server
from everyagent.formats import structured
from everyagent.hosts.schema.places import ServerPlace
from everyagent.project import CONFIG
from everyagent.support.errors import printable
from everyagent.support.record import Record
from everyagent.sync.adoption import conflicts, other_tools, private, results
from everyagent.sync.adoption.conflicts import Version
from everyagent.sync.adoption.results import Adopted, Adoption, Declared, Result, Unshared
from everyagent.sync.edit_config import server_table
from everyagent.sync.features.mcp import credentials, options, translate
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.entries import KeyEntry, ReadOnlyOriginal
from everyagent.sync.notes import Note
from everyagent.sync.paths import SERVER_PREFIX
from everyagent.sync.tree.staging import Tree


class Content(Record, frozen=True):
    server: Server
    entry: Any  # as it is written in its file
    place: ServerPlace | None = None  # None for the config


def adopt_servers(adoption: Adoption) -> Iterator[Result]:
    by_name: dict[str, list[Version[Content]]] = {}
    for host_id, place in _shared_places(adoption):
        readers = adoption.readers("mcp", place)
        for name, entry in _new_entries(adoption, place).items():
            if kept := adoption.kept_to_host("mcp", name, place.path, readers):
                yield kept
                continue
            try:
                content = Content(_translated(name, entry, host_id, place), entry, place)
                if private.in_commands(adoption.tree, content.server.texts):
                    raise Untranslatable("it seems to hold a credential (put that in a variable)")
            except Untranslatable as reason:
                text = f"not adopted: {reason}, so it stays in {place.path} alone"
                yield Unshared("mcp", printable(name), place.path, readers, "not-portable", text)
            else:
                by_name.setdefault(name, []).append(Version(content, place.path, host_id, readers))
    for name, versions in sorted(by_name.items()):
        if declared := adoption.config.mcp.get(name):
            versions.insert(0, Version(Content(declared, server_table(declared)), CONFIG))
        elif name == SERVER_NAME and all(version.content.server == OUR_SERVER for version in versions):
            continue  # It is our own, and its entry in the lockfile was lost.
        yield from _adopt_one(adoption, name, versions)
    yield from _tokens_in_ignored_files(adoption)


def _all_places(adoption: Adoption) -> Iterator[tuple[str, ServerPlace]]:
    pairs = adoption.places("mcp", other_tools.as_hosts(adoption.tree))
    return ((host.id, cast(ServerPlace, place)) for host, place in pairs)


def _shared_places(adoption: Adoption) -> list[tuple[str, ServerPlace]]:
    """A link and the file that it leads to count as one."""
    by_real_path: dict[str | None, tuple[str, ServerPlace]] = {}
    for host_id, place in _all_places(adoption):
        if adoption.tree.is_shared(place.path):
            by_real_path.setdefault(adoption.tree.real(place.path), (host_id, place))
    return list(by_real_path.values())


def _new_entries(adoption: Adoption, place: ServerPlace) -> dict[str, Any]:
    """The servers in a place that we neither wrote nor have adopted."""
    entries = adoption.entries_for(place.path)
    known = {
        entry.key[-1] for entry in entries if isinstance(entry, KeyEntry) and entry.key[:-1] == place.key
    }
    known |= {
        entry.source.removeprefix(SERVER_PREFIX) for entry in entries if isinstance(entry, ReadOnlyOriginal)
    }
    return {name: entry for name, entry in _entries_in(adoption.tree, place).items() if name not in known}


def _entries_in(tree: Tree, place: ServerPlace) -> dict[str, Any]:
    found = structured.lookup(tree.table(place.path), place.key)
    return found if isinstance(found, dict) else {}


def _translated(name: str, entry: Any, host_id: str, place: ServerPlace) -> Server:
    if not servers.NAME.fullmatch(name):
        raise Untranslatable("other hosts would not take its name")
    if problem := structured.encoding_error(entry):
        raise Untranslatable(problem)
    server = credentials.placeholders_as_variables(name, translate.from_host(entry, host_id, place))
    if advice := credentials.literal_token(server):
        raise Untranslatable(advice)
    if host_id not in other_tools.IDS:
        translate.to_host(server, host_id, place)  # If this fails, we could not keep the original up to date.
    elif server.hosts or any(map(options.credential_key, server.native.values())):
        raise Untranslatable("it limits the server's tools or gives it credentials, which hosts would ignore")
    return replace(server, native={}) if host_id in other_tools.IDS else server


def _adopt_one(adoption: Adoption, name: str, versions: list[Version[Content]]) -> Iterator[Result]:
    decision = conflicts.decide(adoption, name, versions, _mean_the_same)
    yield from conflicts.report("mcp", name, versions, decision)
    if not (winner := decision.winner):
        return
    source = SERVER_PREFIX + name
    if not winner.is_source:
        native = {host: keys for one in decision.matching for host, keys in one.content.server.native.items()}
        yield Adopted("mcp", name)
        yield Declared(("mcp", name), server_table(replace(winner.content.server, native=native)))
    for version in [*decision.matching, *decision.replaced]:
        place, entry = version.content.place, version.content.entry
        key = (*place.key, name) if place else ("mcp", name)
        if version.host_id in other_tools.IDS:
            yield results.origin(version.path, source, name)
        elif place:
            claim = results.claim(version.path, entry, source, version.host_id, key)
            yield replace(claim, source_hash="") if version in decision.replaced else claim
        if version in decision.replaced:
            yield results.save_in_originals(adoption.tree, version.path, key, entry, source)


def _mean_the_same(winner: Version[Content], other: Version[Content]) -> bool:
    """They are compared in the other one's dialect, which may be unable to say all that the winner does."""
    wanted, server, place = winner.content.server, other.content.server, other.content.place
    if not place:
        return wanted == server
    if not winner.is_source:
        wanted = replace(wanted, native=server.native | wanted.native)
    try:
        entries = [translate.to_host(one, other.host_id, place).fields for one in (wanted, server)]
    except Untranslatable:
        return False
    same_audience = wanted.hosts == server.hosts or (other.host_id in wanted.hosts and not server.hosts)
    return entries[0] == entries[1] and same_audience


def _tokens_in_ignored_files(adoption: Adoption) -> Iterator[Note]:
    """We take nothing from such a file. But a token may be the only reason why git ignores it."""
    for host_id, place in _all_places(adoption):
        if adoption.tree.is_shared(place.path):
            continue
        for name, entry in _entries_in(adoption.tree, place).items():
            with suppress(Untranslatable):
                if advice := credentials.literal_token(translate.from_host(entry, host_id, place)):
                    text = f"not adopted: git ignores the file, and {advice}"
                    yield Note("info", "", "mcp", text, (f"{name} in {place.path}",))
