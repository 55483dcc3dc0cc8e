"""Finding a host's descriptor by the name that a user typed."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import tomli

from everyagent import project
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.support import versioned
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.record import convert

FOLDER = os.path.join(os.path.dirname(__file__), "descriptors")
VERSION = 1
TEAM_FOLDER = ".everyagent/hosts"
# A team's descriptor comes with a clone, so it says only where files go in the project. It names no program.
_TEAM_KEYS = {*Host.__struct_fields__} - {
    "id",
    "verified",
    "run",
    "loop",
    "events",
    "memory",
    "plugin",
    "doctor",
    "user",
}

_team: dict[str, Table] = {}


def enter(root: str) -> None:
    """Takes on the descriptors of the project at `root`."""
    folder = os.path.join(root, TEAM_FOLDER)
    paths = [f"{TEAM_FOLDER}/{name}" for name in (os.listdir(folder) if os.path.isdir(folder) else ())]
    amend({path: project.read(root, path) for path in paths if project.holds(root, path)})


def amend(files: Mapping[str, bytes]) -> None:
    """A team's descriptor adds a host, or replaces keys of ours. One project's are in force at a time."""
    team = {
        path: versioned.upgrade(structured.read(data, path), path, VERSION)
        for path, data in files.items()
        if path.endswith(".toml")
    }
    for path, table in team.items():
        if not re.fullmatch(rf"{TEAM_FOLDER}/[a-z][a-z0-9-]*\.toml", path):
            raise UserError(f"{path}: name the file after the host, in lower-case letters, digits and `-`.")
        table.pop("version", None)
        for key in table.keys() - _TEAM_KEYS:
            raise UserError(
                f"{path}: a team's descriptor cannot set `{key}`. {did_you_mean(key, [*_TEAM_KEYS])}"
            )
        for outside in _paths_outside(table):
            raise UserError(
                f"{path}: {outside} is outside the project, where a team's descriptor has no say."
            )
    by_id = {os.path.basename(path).removesuffix(".toml"): table for path, table in team.items()}
    if by_id != _team:
        _team.clear()
        _team.update(by_id)
        ids.cache_clear()
        _load.cache_clear()


def _paths_outside(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if re.match(r"[~/\\]|\{(?!name\})|\w:", path := str(value.get("path", ""))):
            yield path
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        yield from _paths_outside(part)


@cache
def ids() -> tuple[str, ...]:
    return tuple(sorted({*_team, *(name[:-5] for name in os.listdir(FOLDER) if name.endswith(".toml"))}))


def every() -> list[Host]:
    return [_load(host_id) for host_id in ids()]


def find(name: str) -> Host:
    wanted = name.strip().lower()
    if wanted in ids():
        return _load(wanted)
    for host in every():
        if wanted in host.aliases:
            return host
    raise UserError(f"There is no host {name!r}. {did_you_mean(wanted, list(ids()))}")


def ids_in(texts: Iterable[str]) -> list[str]:
    """The hosts that a user named; one text may name several, with commas."""
    return sorted({name if name in ids() else find(name).id for text in texts for name in text.split(",")})


@cache
def _load(host_id: str) -> Host:
    data: Table = {"id": host_id}
    origin = f"{host_id}.toml"
    if os.path.exists(ours := os.path.join(FOLDER, origin)):
        with open(ours, "rb") as file:
            data |= tomli.load(file)
    if amendment := _team.get(host_id):
        # What a team has changed is no longer what our tests ran.
        data |= amendment | {"verified": [key for key in data.get("verified", ()) if key not in amendment]}
        origin = f"{TEAM_FOLDER}/{origin}"
    data = {key: _with_dialects(value) for key, value in data.items()}
    for feature, places in data.get("user", {}).items():
        if isinstance(places, list) and feature != "instructions":
            dialect = _without(data.get(feature, [{}])[0], "use", "needs")
            data["user"][feature] = [dialect | place for place in places]
    return convert(data, Host, origin)


def _with_dialects(value: Any) -> Any:
    """A place with `like = PATH` has the dialect of the host's place at that path."""
    if not isinstance(value, list) or not all(isinstance(place, dict) for place in value):
        return value
    dialects = {str(place.get("path")): _without(place, "use", "needs") for place in value}
    return [dialects.get(str(place.get("like")), {}) | _without(place, "like") for place in value]


def _without(table: Table, *keys: str) -> Table:
    return {key: value for key, value in table.items() if key not in keys}
