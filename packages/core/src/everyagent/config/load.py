"""Reading the config."""

from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec.structs import replace

from everyagent import project
from everyagent.config import servers
from everyagent.config.hooks import Hook
from everyagent.config.schema import VERSION, Config
from everyagent.config.servers import Server
from everyagent.formats import structured
from everyagent.hosts import catalog
from everyagent.project import CONFIG
from everyagent.support import versioned
from everyagent.support.errors import UserError
from everyagent.support.record import convert

T = TypeVar("T")

MISSING = (
    f"{CONFIG} is missing, or is a link out of the project. Restore it, or run `everyagent remove --all`."
)


def load(root: str) -> Config:
    catalog.enter(root)
    if not project.holds(root, CONFIG):
        raise UserError(MISSING)
    return parse(project.read(root, CONFIG))


def parse(data: bytes) -> Config:
    """The config, with every host under its id."""
    table = versioned.upgrade(structured.read(data, CONFIG), CONFIG, VERSION)
    for section, read in (("mcp", _server), ("hooks", _hook)):
        if isinstance(declared := table.get(section), dict):
            # One by one, because msgspec leaves the entry's name out of its message.
            table[section] = {name: read(name, entry) for name, entry in declared.items()}
    config = convert(table, Config, CONFIG)
    return replace(config, hosts=host_ids(config.hosts, CONFIG), host=by_host_id(config.host, CONFIG))


def host_ids(names: Iterable[str], origin: str) -> tuple[str, ...]:
    try:
        return tuple(catalog.ids_in(names))
    except UserError as error:
        raise UserError(f"{origin}: {error}") from None


def by_host_id(table: dict[str, T], origin: str) -> dict[str, T]:
    return {host_ids([name], origin)[0]: value for name, value in table.items()}


def _server(name: str, entry: Any) -> Server:
    origin = f"{CONFIG}: [mcp.{name}]"
    if not servers.NAME.fullmatch(name):
        raise UserError(f"{origin}: name a server with letters, digits, `-` and `_`.")
    server = convert(entry, Server, origin)
    if any("${" in servers.VARIABLE.sub("", text) for text in server.texts):
        raise UserError(f"{origin}: write a variable as ${{NAME}} or ${{NAME:-default}}.")
    return replace(server, hosts=host_ids(server.hosts, origin), native=by_host_id(server.native, origin))


def _hook(name: str, entry: Any) -> Hook:
    hook = convert(entry, Hook, origin := f"{CONFIG}: [hooks.{name}]")
    return replace(hook, hosts=host_ids(hook.hosts, origin))
