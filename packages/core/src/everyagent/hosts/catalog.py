"""The hosts that are known: those that we ship descriptors for, and those that a team adds or changes."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any

import tomli

from everyagent import project
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.support import files, versioned
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.record import convert

FOLDER = os.path.join(os.path.dirname(__file__), "descriptors")
VERSION = 1
TEAM_FOLDER = ".everyagent/hosts"
# A team's descriptor comes with a clone, so it may only say where files go in the project.
# These keys name programs or the user's own files, or state what our tests have shown.
_RESERVED_KEYS = {"id", "verified", "run", "loop", "events", "memory", "plugin", "doctor", "user", "local"}
_TEAM_KEYS = {*Host.__struct_fields__} - _RESERVED_KEYS


class Catalog:
    """A set of hosts. Each descriptor is parsed when it is first needed."""

    def __init__(self, team: Mapping[str, Table], adapt: Callable[[Host], Host] | None = None) -> None:
        """`team` holds a team's descriptors by host id. `adapt` changes each host as it is loaded."""
        self._team, self._adapt = team, adapt
        self._load = cache(self._build)

    @cached_property
    def _ids(self) -> tuple[str, ...]:
        shipped = (name.removesuffix(".toml") for name in os.listdir(FOLDER) if name.endswith(".toml"))
        return tuple(sorted({*self._team, *shipped}))

    def ids(self) -> tuple[str, ...]:
        return self._ids

    def every(self) -> list[Host]:
        return [self._load(host_id) for host_id in self._ids]

    def find(self, name: str) -> Host:
        """Finds a host by its id or an alias, in any letter case."""
        wanted = name.strip().lower()
        if wanted in self._ids:
            return self._load(wanted)
        for host in self.every():
            if wanted in host.aliases:
                return host
        raise UserError(f"There is no host {name!r}. {did_you_mean(wanted, list(self._ids))}")

    def ids_in(self, texts: Iterable[str]) -> list[str]:
        """Returns the ids of the hosts that a user named. One string may name several, with commas."""
        names = [name for text in texts for name in text.split(",")]
        return sorted({name if name in self._ids else self.find(name).id for name in names})

    def _build(self, host_id: str) -> Host:
        changes = self._team.get(host_id)
        host = _shipped(host_id) if changes is None else _parse(host_id, changes)
        return self._adapt(host) if self._adapt else host


BUILT_IN = Catalog({})
# Shorthands for code that runs programs or reads the user's own files, which a team may not change.
ids, every, find, ids_in = BUILT_IN.ids, BUILT_IN.every, BUILT_IN.find, BUILT_IN.ids_in


def for_project(root: str) -> Catalog:
    """Returns the built-in hosts, with the changes that the project's own descriptors make."""
    folder = os.path.join(root, TEAM_FOLDER)
    if not os.path.isdir(folder):
        return BUILT_IN
    paths = [f"{TEAM_FOLDER}/{name}" for name in os.listdir(folder)]
    return Catalog(read_team({path: project.read(root, path) for path in paths if project.holds(root, path)}))


def read_team(descriptors: Mapping[str, bytes]) -> dict[str, Table]:
    """Parses and checks a team's descriptors. Each adds a host, or replaces keys of one of ours."""
    team = {}
    for path, data in descriptors.items():
        if path.endswith(".toml"):
            table = versioned.upgrade(structured.read(data, path), path, VERSION)
            table.pop("version", None)
            _check_team_descriptor(path, table)
            team[os.path.basename(path).removesuffix(".toml")] = table
    return team


def _check_team_descriptor(path: str, table: Table) -> None:
    if not re.fullmatch(rf"{TEAM_FOLDER}/[a-z][a-z0-9-]*\.toml", path):
        raise UserError(f"{path}: name the file after the host, in lower-case letters, digits and `-`.")
    if forbidden := table.keys() - _TEAM_KEYS:
        key = min(forbidden)
        raise UserError(f"{path}: a team's descriptor cannot set `{key}`. {did_you_mean(key, [*_TEAM_KEYS])}")
    if outside := next(_paths_outside(table), ""):
        raise UserError(f"{path}: {outside} is outside the project, where a team's descriptor has no say.")


def _paths_outside(value: Any) -> Iterator[str]:
    """Yields each `path` in a descriptor that is absolute, or starts with `~` or a placeholder folder."""
    if isinstance(value, dict):
        path = str(value.get("path", ""))
        if re.match(r"[~/\\]|\{(?!name\})|\w:", path):
            yield path
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from _paths_outside(part)


@cache
def _shipped(host_id: str) -> Host:
    return _parse(host_id, {})


@cache
def _shipped_tables() -> dict[str, Table]:
    """By file name. Parsing all descriptors would take a tenth of a small `sync`, so the result is cached."""
    paths = {f"{host_id}.toml": os.path.join(FOLDER, f"{host_id}.toml") for host_id in BUILT_IN.ids()}

    def parse() -> dict[str, Table]:
        return {name: tomli.loads(files.read(path).decode()) for name, path in paths.items()}

    key = [list(paths), files.stamp(list(paths.values()), strict=True)]
    store = project.environment_store()  # The gain is too small to write into the user's home for it.
    return dict(store.cached("descriptors.json", key, parse)) if store else parse()


def _parse(host_id: str, team_changes: Table) -> Host:
    origin = f"{host_id}.toml"
    data: Table = {"id": host_id} | _shipped_tables().get(origin, {})
    if team_changes:
        # What a team has changed is no longer what our tests ran.
        still_verified = [key for key in data.get("verified", ()) if key not in team_changes]
        data |= team_changes | {"verified": still_verified}
        origin = f"{TEAM_FOLDER}/{origin}"
    data = {key: _with_dialects(value) for key, value in data.items()}
    # These places have the dialect of the first project place, except for the keys that they set themselves.
    for level in data.keys() & {"user", "local"}:
        data[level] = dict(data[level])
        for feature, places in data[level].items():
            if isinstance(places, list) and feature != "instructions":
                dialect = _dialect_of(data.get(feature, [{}])[0])
                data[level][feature] = [dialect | place for place in places]
    return convert(data, Host, origin)


def _with_dialects(value: Any) -> Any:
    """Expands `like = PATH`, which gives a place the dialect of the host's place at that path."""
    if not isinstance(value, list) or not all(isinstance(place, dict) for place in value):
        return value
    dialects = {str(place.get("path")): _dialect_of(place) for place in value}
    return [dialects.get(str(place.get("like")), {}) | _without(place, "like") for place in value]


def _dialect_of(place: Table) -> Table:
    """Returns the keys that say how a place's files are written, without those on whether to use it."""
    return _without(place, "use", "needs", "outside_readers", "skipped_by")


def _without(table: Table, *keys: str) -> Table:
    return {key: value for key, value in table.items() if key not in keys}
