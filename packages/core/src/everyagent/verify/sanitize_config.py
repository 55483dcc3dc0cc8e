"""Rewriting a host's config file for the throwaway copy, so that it starts none of the project's programs.

Hosts have too many keys that start a program or name a model provider to list them all. So the file keeps
only the keys that are known to do neither.
"""

import codecs
import re
from collections.abc import Iterator
from typing import Any, cast

from everyagent.doctor import broken_configs
from everyagent.doctor.server_entries import entries_in
from everyagent.formats import named_lists, structured
from everyagent.formats.structured import Table, lookup
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import ServerPlace
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.adoption import results
from everyagent.sync.lockfile.entries import KeyPath
from everyagent.sync.targets import Item, Key, Target
from everyagent.verify.mock_servers import MockServers

_PATH_IN_PROJECT = re.compile(r"(?!/|.*\.\.)[\w.*@+/ -]+")


class SafeParts(Record, frozen=True):
    """What may stay in the copy. Each dictionary has the path of a config file as its key."""

    keys: dict[str, set[KeyPath]]
    our_hooks: tuple[Item, ...]
    servers: dict[str, ServerPlace]
    hiding_lists: dict[str, list[KeyPath]]  # Lists of hooks that hide ours. Only our entries stay in them.

    @property
    def paths(self) -> set[str]:
        return {*self.keys, *self.servers, *self.hiding_lists, *(hook.path for hook in self.our_hooks)}


def find_safe_parts(hosts: list[Host], our_hooks: list[Target]) -> SafeParts:
    pairs = [(target.path, target.key) for target in our_hooks if isinstance(target, Key)]
    hiding_lists: dict[str, list[KeyPath]] = {}
    for host in hosts:
        pairs += _safe_keys(host)
        if host.events:
            for path in host.events.override_files:
                hiding_lists[path] = [(name,) for name in host.events.names.values()]
    keys: dict[str, set[KeyPath]] = {}
    for path, key in pairs:
        keys.setdefault(path, set()).add(key)
    servers = {place.path: cast(ServerPlace, place) for _, place in results.places(hosts, "mcp")}
    return SafeParts(keys, tuple(hook for hook in our_hooks if isinstance(hook, Item)), servers, hiding_lists)


def sanitize(data: bytes, path: str, safe: SafeParts, servers: MockServers) -> bytes:
    """Keeps a syntax error, a byte order mark or a comment, because the host may trip over it."""
    try:
        original = structured.read(data, path)
    except UserError:
        return b"{ [ unreadable\n"
    table: Table = {}
    for key, value in _safe_values(original, path, safe, servers):
        parent = table
        for name in key[:-1]:
            parent = parent.setdefault(name, {})
        parent[key[-1]] = value

    is_json = path.endswith(broken_configs.JSON_SUFFIXES)
    start = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    if is_json and not broken_configs.is_strict_json(data):
        start += b"// comment\n"
    if table:
        return start + structured.write(b"", path, table)
    return start + (b"{}\n" if is_json else b"")


def _safe_keys(host: Host) -> list[tuple[str, KeyPath]]:
    doctor = host.doctor
    keys = [(setting.path, setting.key) for setting in host.all_settings if setting.how != "block"]
    keys += [(place.path, place.key) for place in host.rules if place.key]
    keys += [(path, required.key) for required in doctor.required_settings for path in required.paths]
    keys += [(path, (name,)) for path, names in doctor.verify.safe_keys.items() for name in names]
    if limit := doctor.size_limit:
        keys += [(path, (limit.key,)) for path in limit.paths]
    return [(path, key) for path, key in keys if path in host.config_files]


def _safe_values(
    table: Table, path: str, safe: SafeParts, servers: MockServers
) -> Iterator[tuple[KeyPath, Any]]:
    for key in sorted(safe.keys.get(path, ())):
        if (value := lookup(table, key)) is not None:
            yield key, _without_outside_references(value)

    our_lists = [hook.key for hook in safe.our_hooks if hook.path == path]
    our_entries = [hook.value for hook in safe.our_hooks]
    for key in dict.fromkeys([*our_lists, *safe.hiding_lists.get(path, ())]):
        listed = lookup(table, key)
        if isinstance(listed, list):
            yield key, [entry for entry in listed if entry in our_entries]

    place = safe.servers.get(path)
    if place and (entries := entries_in(table, place)):
        mocks = {name: servers.entry_for(name, entry, place) for name, entry in entries.items()}
        if list_key := named_lists.list_key(place.key):
            yield list_key, named_lists.as_list(mocks)
        else:
            yield place.key, mocks


def _without_outside_references(value: Any) -> Any:
    """Some hosts fetch a URL that is in a list of files, or replace `{file:PATH}` with any file's text."""
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str) and _PATH_IN_PROJECT.fullmatch(item)]
    return "" if "{file:" in str(value) else value
