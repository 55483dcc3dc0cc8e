"""Adopting MCP servers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, cast

from msgspec.structs import replace

from everyagent.config import servers as declared
from everyagent.config.docs import SERVER as OURS
from everyagent.config.docs import SERVER_NAME
from everyagent.config.servers import Server
from everyagent.formats import structured
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import ServerPlace
from everyagent.project import CONFIG
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.adoption import results
from everyagent.sync.adoption.results import Adopted, Declared, Result
from everyagent.sync.edit_config import server_table
from everyagent.sync.features.mcp import translate as mcp_translate
from everyagent.sync.features.mcp.credentials import literal_token
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile import Slot
from everyagent.sync.paths import SERVER
from everyagent.sync.targets import Note
from everyagent.sync.tree.staging import Tree


class Original(Record, frozen=True):
    name: str
    host_id: str
    place: ServerPlace
    entry: Any

    @property
    def label(self) -> str:
        return f"{self.name} in {self.place.path}"


def adopt(
    tree: Tree, hosts: Iterable[Host], existing: dict[str, Server], owned: set[Slot]
) -> Iterator[Result]:
    by_name: dict[str, list[tuple[Original, Server]]] = {}
    for host, spot in results.places(hosts, "mcp"):
        place = cast(ServerPlace, spot)
        if not tree.is_shared(place.path):
            yield from _advise_on_personal(tree, host.id, place)
            continue
        for original in _originals(tree, host.id, place):
            if (place.path, "key", (*place.key, original.name), "") not in owned:
                try:
                    server = _translated(original)
                    by_name.setdefault(original.name, []).append((original, server))
                except Untranslatable as reason:
                    yield results.left_alone("mcp", original.label, f"{reason}, so it stays there alone")
    for name, copies in sorted(by_name.items()):
        if name == SERVER_NAME and name not in existing and all(server == OURS for _, server in copies):
            continue  # our own, whose entry in the lock was lost
        yield from _adopt_one(name, existing.get(name), copies)


def _adopt_one(name: str, source: Server | None, copies: list[tuple[Original, Server]]) -> Iterator[Result]:
    native = {host_id: keys for _, server in copies for host_id, keys in server.native.items()}
    wanted = source or replace(copies[0][1], native=native)
    if not all(_says_the_same(wanted, original, server) for original, server in copies):
        yield results.conflict(
            "mcp", name, [CONFIG] * bool(source) + [original.place.path for original, _ in copies]
        )
        return
    if not source:
        yield from (Adopted("mcp", name), Declared(("mcp", name), server_table(wanted)))
    for original, _ in copies:
        key = (*original.place.key, name)
        yield results.claim(original.place.path, original.entry, SERVER + name, original.host_id, key)


def _says_the_same(wanted: Server, original: Original, server: Server) -> bool:
    """Compared in the original's dialect, which may be unable to say all that `wanted` does."""
    host_id, place = original.host_id, original.place
    try:
        same = (
            mcp_translate.to_host(wanted, host_id, place).fields
            == mcp_translate.to_host(server, host_id, place).fields
        )
    except Untranslatable:
        return False
    return same and (wanted.hosts == server.hosts or (host_id in wanted.hosts and not server.hosts))


def _originals(tree: Tree, host_id: str, place: ServerPlace) -> list[Original]:
    table = structured.part(tree.data(place.path), place.path, place.key)
    return (
        [Original(name, host_id, place, entry) for name, entry in table.items()]
        if isinstance(table, dict)
        else []
    )


def _translated(original: Original) -> Server:
    if not declared.NAME.fullmatch(original.name):
        raise Untranslatable("other hosts would not take its name")
    server = mcp_translate.from_host(original.entry, original.host_id, original.place)
    if advice := literal_token(server):
        raise Untranslatable(advice)
    mcp_translate.to_host(
        server, original.host_id, original.place
    )  # or we could not keep the original up to date
    return server


def _advise_on_personal(tree: Tree, host_id: str, place: ServerPlace) -> Iterator[Note]:
    with suppress(UserError):  # we take nothing from the file, so its faults are not ours to stop for
        for original in _originals(tree, host_id, place):
            with suppress(Untranslatable):
                if advice := literal_token(mcp_translate.from_host(original.entry, host_id, place)):
                    yield results.left_alone("mcp", original.label, f"git ignores the file, and {advice}")
