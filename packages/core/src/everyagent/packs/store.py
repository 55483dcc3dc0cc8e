"""The store: skills and generations under their hashes, never changed once they are published.

skills/<hash>/<name>/      a skill's files, read-only
generations/<id>/          manifest.json, and a link to each skill
active                     a link to one generation; hosts' links lead through it
spares/<hash of a path>    the copy that stood at that path before the last switch
state.json                 which generation that must be, and where it is projected
"""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Literal, TypeVar

import msgspec
from platformdirs import user_data_dir

from everyagent.packs import folders
from everyagent.packs.contents import Contents, Files, hash_of, hashes
from everyagent.packs.sources import Origin
from everyagent.support import versioned
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.support.record import Record
from everyagent.sync.tree.stores import Blob

VERSION = 1
T = TypeVar("T")


class Pack(Record, frozen=True):
    origin: Origin
    commit: str
    hash: str
    skills: dict[str, str]  # each one's hash, by name


class Manifest(Record, frozen=True):
    version: int
    packs: dict[str, Pack] = {}

    @property
    def skills(self) -> dict[str, str]:
        return {name: hashed for pack in self.packs.values() for name, hashed in pack.skills.items()}


class Spot(Record, frozen=True):
    """How a host's skills folder is filled."""

    mode: Literal["link", "copy"]
    meta_file: str = ""
    neighbours: tuple[str, ...] = ()  # other folders that its hosts read, where a namesake would clash


class Projection(Record, frozen=True):
    generation: str = ""
    spots: dict[str, Spot] = {}


class State(Record, frozen=True):
    version: int
    active: Projection = Projection()
    leaving: Projection | None = None  # set while a switch is unfinished
    history: tuple[str, ...] = ()  # oldest first
    hosts: tuple[str, ...] = ()  # named by the user, besides those that are installed
    made: tuple[str, ...] = ()  # the folders that exist only for our skills


def path(*parts: str) -> str:
    return os.path.join(_root(), *parts)


def skill_path(name: str, hashed: str) -> str:
    return path("skills", hashed, name)


def read_state() -> State:
    return _read(path("state.json"), State) if os.path.exists(path("state.json")) else State(VERSION)


def write_state(state: State) -> None:
    write_atomically(path("state.json"), msgspec.json.encode(state))


@cache
def manifest(generation: str) -> Manifest:
    return (
        _read(path("generations", generation, "manifest.json"), Manifest) if generation else Manifest(VERSION)
    )


def has(generation: str) -> bool:
    return os.path.isdir(path("generations", generation))


def keep(contents: Contents) -> Pack:
    """Puts a pack's skills into the store, also in place of ones that were damaged."""
    skills = {name: _keep_skill(name, files) for name, files in contents.skills.items()}
    return Pack(contents.origin, contents.commit, hash_of(skills), skills)


def publish(packs: dict[str, Pack]) -> str:
    """The id of the generation that holds exactly these packs."""
    described = Manifest(VERSION, packs)
    data = msgspec.json.encode(described, order="sorted")
    generation = hash_of({"": data.decode()})[:12]
    if not has(generation) or any(stray_links(generation)):
        draft = folders.build(path("drafts"), {"manifest.json": Blob(data)}, read_only=True)
        for name, hashed in described.skills.items() if can_link() else ():
            os.symlink(_link(name, hashed), os.path.join(draft, name), target_is_directory=True)
        folders.put(draft, path("generations", generation))
    return generation


def stray_links(generation: str) -> Iterator[str]:
    for name, hashed in manifest(generation).skills.items() if can_link() else ():
        if folders.link_at(link := path("generations", generation, name)) != _link(name, hashed):
            yield link


def is_whole(name: str, hashed: str) -> bool:
    files = folders.read(skill_path(name, hashed))
    return files is not None and hash_of(hashes(files)) == hashed


@cache
def can_link() -> bool:
    probe = folders.draft_in(path("drafts"))
    try:
        os.symlink("active", probe, target_is_directory=True)
        os.unlink(probe)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):  # that says nothing about links
            raise
        return False
    return True


def sweep(kept: set[str]) -> list[str]:
    """Deletes the other generations, their skills and the spares. Returns those generations."""
    wanted = {
        "generations": kept,
        "skills": {hashed for one in kept for hashed in manifest(one).skills.values()},
    }
    gone = {
        top: sorted({*os.listdir(path(top))} - names)
        for top, names in wanted.items()
        if os.path.isdir(path(top))
    }
    for top, names in gone.items():
        for name in names:
            folders.discard(path(top, name), path("drafts"))
    folders.delete(path("spares"))
    return gone.get("generations", [])


def delete() -> None:
    """All but the backups. The state goes first, so that no half-deleted generation is active."""
    for name in ("state.json", "active"):
        with suppress(FileNotFoundError):
            os.unlink(path(name))
    sweep(set())
    for name in ("drafts", "generations", "skills"):
        shutil.rmtree(path(name), ignore_errors=True)
    with suppress(OSError):
        os.removedirs(path())


def _keep_skill(name: str, files: Files) -> str:
    hashed = hash_of(hashes(files))
    if not is_whole(name, hashed):
        folders.put(folders.build(path("drafts"), files, read_only=True), skill_path(name, hashed))
    return hashed


def _link(name: str, hashed: str) -> str:
    return os.path.join("..", "..", "skills", hashed, name)


@cache
def _root() -> str:
    return os.path.join(user_data_dir("everyagent", appauthor=False), "packs")


def decode(data: bytes, file: str, kind: type[T]) -> T:
    """Parses the state, a manifest or a receipt, which all share one format version."""
    table = msgspec.json.decode(data, type=dict[str, object])
    return msgspec.convert(versioned.upgrade(table, file, VERSION), kind)


def _read(file: str, kind: type[T]) -> T:
    with open(file, "rb") as opened:
        data = opened.read()
    try:
        return decode(data, file, kind)
    except msgspec.MsgspecError as error:
        raise UserError(f"{file} is damaged ({error}). Delete {path()}, and add the packs again.") from None
