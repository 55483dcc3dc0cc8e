"""Reading the config."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from everyagent import project
from everyagent.config import inherited, requires, servers
from everyagent.config.hooks import Hook
from everyagent.config.schema import VERSION, Config
from everyagent.config.servers import Server
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.hosts.catalog import Catalog, for_project
from everyagent.project import CONFIG
from everyagent.support import versioned
from everyagent.support.errors import UserError
from everyagent.support.record import convert

MISSING = (
    f"{CONFIG} is missing, or is a link out of the project. Restore it, or run `everyagent remove --all`."
)


def load(root: str) -> Config:
    if not project.holds(root, CONFIG):
        raise UserError(MISSING)
    return parse(project.read(root, CONFIG), for_project(root))


def parse(data: bytes, catalog: Catalog, path: str = CONFIG) -> Config:
    """Parses the config, and replaces each alias of a host by its id."""
    return from_table(structured.read(data, path), catalog, path)


def from_table(written: Table, catalog: Catalog, path: str = CONFIG) -> Config:
    requires.check(written.get("requires"), path)
    table = dict(inherited.merged(versioned.upgrade(written, path, VERSION)))
    for section, read in (("mcp", _server), ("hooks", _hook)):
        if isinstance(declared := table.get(section), dict):
            # They are converted one by one, because msgspec leaves the entry's name out of its message.
            table[section] = {name: read(catalog, path, name, entry) for name, entry in declared.items()}
    config = convert(table, Config, path)
    hosts, options = host_ids(catalog, config.hosts, path), by_host_id(catalog, config.host, path)
    return replace(config, hosts=hosts, host=options)


def host_ids(catalog: Catalog, names: Iterable[str], origin: str) -> tuple[str, ...]:
    """Converts names and aliases to ids. An error starts with `origin`, which says where they are."""
    try:
        return tuple(catalog.ids_in(names))
    except UserError as error:
        raise UserError(f"{origin}: {error}") from None


def by_host_id[T](catalog: Catalog, table: dict[str, T], origin: str) -> dict[str, T]:
    """Returns the table with its keys, which name hosts, converted to ids."""
    return {host_ids(catalog, [name], origin)[0]: value for name, value in table.items()}


def _server(catalog: Catalog, path: str, name: str, entry: Any) -> Server:
    origin = f"{path}: [mcp.{name}]"
    if not servers.NAME.fullmatch(name):
        raise UserError(f"{origin}: name a server with letters, digits, `-` and `_`.")
    server = convert(entry, Server, origin)
    if any("${" in servers.VARIABLE.sub("", text) for text in server.texts):
        raise UserError(f"{origin}: write a variable as ${{NAME}} or ${{NAME:-default}}.")
    hosts, native = host_ids(catalog, server.hosts, origin), by_host_id(catalog, server.native, origin)
    return replace(server, hosts=hosts, native=native)


def _hook(catalog: Catalog, path: str, name: str, entry: Any) -> Hook:
    origin = f"{path}: [hooks.{name}]"
    hook = convert(entry, Hook, origin)
    return replace(hook, hosts=host_ids(catalog, hook.hosts, origin))
