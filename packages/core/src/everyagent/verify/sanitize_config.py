"""A host's config for the throwaway copy.

Hosts have too many keys that start a program or name a provider to list them. So nothing stays but what is
known to do neither.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import Any, cast

from everyagent.doctor import configs
from everyagent.doctor.servers import entries_in
from everyagent.formats import named, structured
from everyagent.formats.structured import Table, lookup
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import ServerPlace
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.adoption import results
from everyagent.sync.lockfile.entries import KeyPath
from everyagent.sync.targets import Item, Key, Target
from everyagent.verify.mock_servers import StandIns

_INSIDE = re.compile(r"(?!/|.*\.\.)[\w.*@+/ -]+")


class Harmless(Record, frozen=True):
    """What may stay, by file."""

    keys: dict[str, set[KeyPath]]
    hooks: tuple[Item, ...]
    servers: dict[str, ServerPlace]
    overrides: dict[str, list[KeyPath]]  # lists of hooks that hide ours, even when emptied

    @property
    def paths(self) -> set[str]:
        return {*self.keys, *self.servers, *self.overrides, *(item.path for item in self.hooks)}


def harmless(hosts: list[Host], our_hooks: list[Target]) -> Harmless:
    keys: dict[str, set[KeyPath]] = {}
    defaults = [(target.path, target.key) for target in our_hooks if isinstance(target, Key)]
    for path, key in [*defaults, *(pair for host in hosts for pair in _harmless_keys(host))]:
        keys.setdefault(path, set()).add(key)
    servers = {place.path: cast(ServerPlace, place) for _, place in results.places(hosts, "mcp")}
    overrides: dict[str, list[KeyPath]] = {
        path: [(name,) for name in events.names.values()]
        for events in (host.events for host in hosts if host.events)
        for path in events.override_files
    }
    return Harmless(keys, tuple(part for part in our_hooks if isinstance(part, Item)), servers, overrides)


def defused(data: bytes, path: str, allowed: Harmless, standins: StandIns) -> bytes:
    """A fault of syntax stays one, since that is what the host may trip over."""
    try:
        table = structured.read(data, path)
    except UserError:
        return b"{ [ unreadable\n"
    safe: Table = {}
    for key, value in _kept(table, path, allowed, standins):
        inner = safe
        for name in key[:-1]:
            inner = inner.setdefault(name, {})
        inner[key[-1]] = value
    is_json = path.endswith(configs.JSON_SUFFIXES)
    head = codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8)
    head += b"// comment\n" * (is_json and not configs.is_strict_json(data))
    return head + (structured.write(b"", path, safe) if safe else b"{}\n" * is_json)


def _harmless_keys(host: Host) -> Iterable[tuple[str, KeyPath]]:
    doctor = host.doctor
    keys = [(setting.path, setting.key) for setting in host.all_settings if setting.how != "block"]
    keys += [(place.path, place.key) for place in host.rules if place.key]
    keys += [(path, want.key) for want in doctor.required_settings for path in want.paths]
    keys += (
        [(path, (doctor.size_limit.key,)) for path in doctor.size_limit.paths] if doctor.size_limit else []
    )
    keys += [(path, (name,)) for path, names in doctor.verify.safe_keys.items() for name in names]
    return [(path, key) for path, key in keys if path in host.config_files]


def _kept(table: Table, path: str, allowed: Harmless, standins: StandIns) -> Iterator[tuple[KeyPath, Any]]:
    for key in sorted(allowed.keys.get(path, ())):
        if (value := lookup(table, key)) is not None:
            yield key, _inert(value)
    ours = [item for item in allowed.hooks if item.path == path]
    for key in dict.fromkeys([*(item.key for item in ours), *allowed.overrides.get(path, ())]):
        if isinstance(listed := lookup(table, key), list):
            yield key, [item.value for item in ours if item.key == key and item.value in listed]
    if (place := allowed.servers.get(path)) and (entries := entries_in(table, place)):
        safe = {name: standins.entry(name, entry, place) for name, entry in entries.items()}
        yield (key, named.as_list(safe)) if (key := named.list_key(place.key)) else (place.key, safe)


def _inert(value: Any) -> Any:
    """Lists name files, and some hosts would fetch an address, or put any file's text into one."""
    if isinstance(value, list):
        return [part for part in value if isinstance(part, str) and _INSIDE.fullmatch(part)]
    return "" if "{file:" in str(value) else value
