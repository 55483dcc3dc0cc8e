"""MCP servers that cannot start, or whose entry a host ignores or misreads."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from everyagent.config.servers import ROOT, VARIABLE, Server
from everyagent.doctor.context import Setup, is_user_path, locate
from everyagent.doctor.finding import Finding
from everyagent.doctor.server_entries import as_json, entries_in, references, spelling, variable_name
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import ServerPlace
from everyagent.secrets.names import is_secret_setting
from everyagent.support import programs
from everyagent.sync.features.mcp.translate import from_host
from everyagent.sync.features.translation import Untranslatable

_FEATURES = ("mcp",)


def unable_to_start(setup: Setup) -> Iterator[Finding]:
    for name, server in _servers_in_use(setup).items():
        if unset := _unset_variables(server):
            problem = f"The server {name} needs a variable that is not set here: {', '.join(unset)}."
            remedy = "Export it in the shell that starts your hosts."
            yield Finding(problem, remedy, "server-variable-unset", level="note")
        elif server.command and not _program_exists(setup, server):
            yield Finding(
                f"The server {name} cannot start: there is no program {server.command}.",
                "Install it, or correct the server's `command`.",
                "server-program-missing",
                level=setup.missing_program_level(server.command),
            )


def _servers_in_use(setup: Setup) -> dict[str, Server]:
    """Returns the servers in the config, and those that are written by hand in a host's file."""
    servers: dict[str, Server] = {}
    for host in setup.hosts:
        if not setup.config.has("mcp", host.id):
            continue
        delivered = setup.delivered(host, "mcp")
        servers |= {name: server for name, server in setup.config.mcp.items() if name in delivered}
        if "mcp" not in host.verified:
            continue
        for place in host.mcp:
            if place.use == "overhear":
                continue
            for name, entry in entries_in(setup.table(host, place.path), place).items():
                with suppress(Untranslatable):
                    servers.setdefault(name, setup.config.mcp.get(name) or from_host(entry, host.id, place))
    return servers


def _unset_variables(server: Server) -> list[str]:
    unset = set()
    for text in server.texts:
        for match in VARIABLE.finditer(text):
            name, default = match.groups()
            if default is None and name != ROOT and name not in os.environ:
                unset.add(name)
    return sorted(unset)


def _program_exists(setup: Setup, server: Server) -> bool:
    def expand(text: str) -> str:
        values = os.environ | {ROOT: setup.root}
        return VARIABLE.sub(lambda match: values.get(match[1]) or match[2] or "", text)

    program = expand(server.command)
    if os.path.dirname(program):
        program = os.path.join(setup.root, expand(server.cwd), program)
    return bool(programs.find(program, expand(server.env.get("PATH", "")) or None))


def withheld_secrets(setup: Setup, host: Host) -> Iterator[Finding]:
    """We cannot know what a server needs, but `TRACKER_TOKEN` is probably meant for the server `tracker`."""
    if not host.doctor.withholds_secrets:
        return
    for name, server in setup.config.mcp.items():
        if not server.command or name not in setup.delivered(host, "mcp"):
            continue
        prefix = re.sub(r"\W", "_", name).upper() + "_"
        passed = " ".join([*server.env, *server.texts])
        for variable in filter(is_secret_setting, os.environ):
            if variable.startswith(prefix) and variable not in passed:
                yield Finding(
                    f"The server {name} does not get your {variable}.",
                    f'If it needs that, add `{variable} = "${{{variable}}}"` to its `env` in the config.',
                    "server-secret-withheld",
                    level="note",
                )


def declined(setup: Setup, host: Host) -> Iterator[Finding]:
    for place in host.doctor.declined_servers:
        path = locate(host, place.path)
        for name in setup.delivered(host, "mcp"):
            if name in setup.strings(host, place.path, place.key):
                problem = f"The server {name} is switched off in {path}."
                remedy = f"To use it, take it out of `{'.'.join(place.key)}` there."
                yield Finding(problem, remedy, "server-declined", path=path, level="note")


def misread(setup: Setup, host: Host) -> Iterator[Finding]:
    if not setup.config.has("mcp", host.id):
        return
    places = host.mcp or (host.user.mcp if host.user else ())
    # Of a host whose servers no test has run, we may not know every spelling that it accepts.
    is_well_known = host.run and ("mcp" in host.verified or not host.mcp)
    seen: set[str] = set()  # Where two files have a server of one name, the host uses the first.
    for place in places:
        path = locate(host, place.path)
        if text := _text_that_breaks_file(setup, host, place):
            yield Finding(
                f"It drops all of {path} over `{text}`.",
                f"Move the servers that have `{text}` {_into_config(path)}",
                "server-file-dropped",
                path=path,
                features=_FEATURES,
            )
            continue
        all_entries = entries_in(setup.table(host, place.path), place)
        entries = {name: entry for name, entry in all_entries.items() if name not in seen}
        seen |= entries.keys()
        hiding = host.doctor.servers_hidden_by.get(path)
        if entries and hiding and setup.tree.read(hiding):
            problem = f"{hiding} hides {path}, with the servers {', '.join(entries)}."
            remedy = "Run `everyagent init` to adopt them."
            yield Finding(problem, remedy, "server-file-hidden", path=path, features=_FEATURES)
        elif is_well_known:
            for name, entry in entries.items():
                yield from _literal_variable(name, entry, place, path)
                yield from _misread_entry(name, entry, host, path)


def _text_that_breaks_file(setup: Setup, host: Host, place: ServerPlace) -> str | None:
    """A text that breaks one of the host's files also breaks its other files of the same shape."""
    content = as_json(setup.table(host, place.path))
    for other in host.mcp:
        if other.key == place.key and other.breaks_on and other.breaks_on in content:
            return other.breaks_on
    return None


def _misread_entry(name: str, entry: Table, host: Host, path: str) -> Iterator[Finding]:
    for kind in host.doctor.misread_servers:
        if kind.applies_to(entry, path):
            problem = f"The server {name} in {path} {kind.effect}."
            yield Finding(
                problem, kind.remedy, "server-misread", path=path, features=_FEATURES, level=kind.level
            )


def _literal_variable(name: str, entry: Table, place: ServerPlace, path: str) -> Iterator[Finding]:
    """Yields the first reference in an entry that the host passes on as it is, without filling it in."""
    spellings = {place.variable, place.with_default, *place.also_variable}
    our_keys = {theirs: ours for ours, theirs in place.keys.items()}
    our_keys |= {transport.url_key: "url" for transport in place.transports.values()}
    for key, found in references(entry).items():
        host_fills_in_key = our_keys.get(key, key) in place.expands
        for reference in found:
            if host_fills_in_key and spelling(reference) in spellings:
                continue
            if host_fills_in_key and place.variable:
                remedy = f"Write it as `{place.variable.replace('NAME', variable_name(reference))}`."
            else:
                remedy = f"Move the server {_into_config(path)}"
            problem = f"It does not fill in {reference} for the server {name} in {path}."
            yield Finding(problem, remedy, "server-variable-literal", path=path, features=_FEATURES)
            return


def _into_config(path: str) -> str:
    """Returns the end of a remedy that starts with "Move the server"."""
    if is_user_path(path):
        config, command = "your own everyagent config", "everyagent sync --global"
    else:
        config, command = "the config", "everyagent sync"
    return f"to `[mcp]` in {config}, with each variable as `${{NAME}}`, and run `{command}`."
