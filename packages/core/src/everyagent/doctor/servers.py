"""MCP servers that cannot start, or whose entry a host ignores or misreads."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from everyagent.config.servers import VARIABLE, Server
from everyagent.doctor.context import Setup, is_own, locate, missing_program_level
from everyagent.doctor.finding import Finding
from everyagent.formats.structured import Table, lookup
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import ServerPlace
from everyagent.secrets.names import is_secret_setting
from everyagent.support import programs
from everyagent.sync.features.mcp.translate import from_host
from everyagent.sync.features.translation import Untranslatable

# A variable in any host's spelling: what comes before its name, the name, and what follows.
# Without braces it must be a whole word in capitals, or it may be part of a password.
REFERENCE = re.compile(
    r"""(\$\{(?:env:)?|\{env:|(?<![^\s"=])\$(?=[A-Z_][A-Z\d_]+(?:[\s"/]|$)))([A-Za-z_]\w*)((?::-[^{}]*)?\}|\b)"""
)
_FEATURES = ("mcp",)


def unable_to_start(setup: Setup) -> Iterator[Finding]:
    for name, server in _servers(setup).items():
        references = [found for text in server.texts for found in VARIABLE.finditer(text)]
        unset = sorted({found[1] for found in references if found[2] is None and found[1] not in os.environ})
        if unset:
            problem = f"The server {name} needs a variable that is not set here: {', '.join(unset)}."
            yield Finding(problem, "Export it in the shell that starts your hosts.", level="note")
        elif server.command and not _is_found(setup, server):
            problem = f"The server {name} cannot start: there is no program {server.command}."
            yield Finding(
                problem,
                "Install it, or correct the server's `command`.",
                level=missing_program_level(setup, server.command),
            )


def withheld(setup: Setup, host: Host) -> Iterator[Finding]:
    """What a server needs cannot be known, but a credential that bears its name is likely meant for it."""
    delivered = setup.delivered(host, "mcp") if host.doctor.withholds_secrets else []
    for name, server in (
        pair for pair in setup.config.mcp.items() if pair[0] in delivered and pair[1].command
    ):
        start, given = re.sub(r"\W", "_", name).upper() + "_", " ".join([*server.env, *server.texts])
        for variable in filter(is_secret_setting, os.environ):
            if variable.startswith(start) and variable not in given:
                remedy = f'If it needs that, add `{variable} = "${{{variable}}}"` to its `env` in the config.'
                yield Finding(f"The server {name} does not get your {variable}.", remedy, level="note")


def declined(setup: Setup, host: Host) -> Iterator[Finding]:
    for place in host.doctor.declined_servers if setup.delivered(host, "mcp") else ():
        path, listed = locate(host, place.path), setup.listed(host, place.path, place.key)
        remedy = f"To use it, take it out of `{'.'.join(place.key)}` there."
        for name in (name for name in setup.delivered(host, "mcp") if name in listed):
            yield Finding(f"The server {name} is switched off in {path}.", remedy, path=path, level="note")


def misread(setup: Setup, host: Host) -> Iterator[Finding]:
    if not setup.config.has("mcp", host.id):
        return
    seen: set[str] = set()  # the host's earlier files win
    for place in host.mcp or (host.user.mcp if host.user else ()):
        path, entries = locate(host, place.path), entries_in(setup.table(host, place.path), place)
        fresh = {name: entry for name, entry in entries.items() if name not in seen}
        hider = host.doctor.servers_hidden_by.get(path, "")
        if poison := _poison(setup, host, place):
            remedy = "Run `everyagent init` to adopt its servers, then take the variable out of that file."
            yield Finding(f"It drops all of {path} over `{poison}`.", remedy, path=path, features=_FEATURES)
            continue
        if fresh and hider and setup.tree.read(hider):
            problem = f"{hider} hides {path}, with the servers {', '.join(fresh)}."
            yield Finding(problem, "Run `everyagent init` to adopt them.", path=path, features=_FEATURES)
        elif host.run and (
            "mcp" in host.verified or not host.mcp
        ):  # of the others we do not know every spelling
            yield from _unexpanded(fresh, place, path)
            yield from _slips(fresh, host, path)
        seen |= fresh.keys()


def entries_in(table: Table, place: ServerPlace) -> dict[str, Table]:
    found = lookup(table, place.key)
    return {name: e for name, e in found.items() if isinstance(e, dict)} if isinstance(found, dict) else {}


def references(entry: Table) -> dict[str, list[str]]:
    """By key, the variables that the host has to fill in. Those in a shell's arguments are the shell's."""
    by_shell = re.search(r'"-l?c"', _flat([entry.get("command"), entry.get("args")]))
    keys = [key for key in entry if not (by_shell and key in ("command", "args"))]
    return {key: [found[0] for found in REFERENCE.finditer(_flat(entry[key]))] for key in keys}


def _servers(setup: Setup) -> dict[str, Server]:
    """Those that are declared, and those that are written by hand for one host."""
    found: dict[str, Server] = {}
    for host in (host for host in setup.hosts if setup.config.has("mcp", host.id)):
        found |= {
            name: server for name, server in setup.config.mcp.items() if name in setup.delivered(host, "mcp")
        }
        for place in (place for place in host.mcp if place.use != "overhear" and "mcp" in host.verified):
            for name, entry in entries_in(setup.table(host, place.path), place).items():
                with suppress(Untranslatable):
                    found.setdefault(name, setup.config.mcp.get(name) or from_host(entry, host.id, place))
    return found


def _is_found(setup: Setup, server: Server) -> bool:
    command, folder, path = (
        VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[2] or "", text)
        for text in (server.command, server.cwd, server.env.get("PATH", ""))
    )
    program = os.path.join(setup.root, folder, command) if os.path.dirname(command) else command
    return bool(programs.find(program, path or None))


def _poison(setup: Setup, host: Host, place: ServerPlace) -> str:
    """What breaks one of the host's files breaks all those of the same shape."""
    content = _flat(setup.table(host, place.path))
    poisons = (other.breaks_on for other in host.mcp if other.key == place.key and other.breaks_on)
    return next((poison for poison in poisons if poison in content), "")


def _slips(entries: dict[str, Table], host: Host, path: str) -> Iterator[Finding]:
    for name, entry in entries.items():
        for slip in (slip for slip in host.doctor.misread_servers if slip.applies_to(entry, path)):
            problem = f"The server {name} in {path} {slip.effect}."
            yield Finding(problem, slip.remedy, path=path, features=_FEATURES)


def _unexpanded(entries: dict[str, Table], place: ServerPlace, path: str) -> Iterator[Finding]:
    spellings = {place.variable, place.with_default, *place.also_variable}
    ours = {theirs: key for key, theirs in place.keys.items()}
    ours |= {transport.url_key: "url" for transport in place.transports.values()}
    for name, entry in entries.items():
        literal = [
            reference
            for key, found in references(entry).items()
            for reference in found
            if ours.get(key, key) not in place.expands or spelling(reference) not in spellings
        ]
        if literal:
            problem = f"It does not fill in {literal[0]} for the server {name} in {path}."
            init = "everyagent init --global" if is_own(path) else "everyagent init"
            remedy = f"Declare the server in the config (`{init}` adopts it); `sync` says what it lacks."
            yield Finding(problem, remedy, path=path, features=_FEATURES)


def spelling(reference: str) -> str:
    """The reference with `NAME` and `DEFAULT` in place of its own."""
    return re.sub(r":-.*\}", ":-DEFAULT}", REFERENCE.sub(r"\1NAME\3", reference))


def _flat(value: Any) -> str:
    return json.dumps(value, default=str)
