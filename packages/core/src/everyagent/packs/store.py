"""The pack store. Skills and generations are named by their hashes, and never change once they are added.

skills/<hash>/<name>/      a skill's files, read-only
generations/<id>/          manifest.json, and a link to each skill
active                     a link to one generation; the hosts' links go through it
state.json                 which generation is active, and in which folders it is installed
"""

import errno
import os
import shutil
import time
from contextlib import suppress
from functools import cache
from tempfile import mkdtemp
from typing import Literal

import msgspec
from msgspec import field
from platformdirs import user_data_dir

from everyagent.packs import atomic_folders
from everyagent.packs.contents import Contents, Files, combined_hash, file_hashes
from everyagent.packs.sources import Origin
from everyagent.support import versioned
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.support.record import Record
from everyagent.sync.tree.stores import Blob

VERSION = 1


class Pack(Record, frozen=True):
    origin: Origin
    commit: str
    hash: str
    skills: dict[str, str]  # each skill's hash, by name
    prompts: dict[str, str] = {}  # the text of each command and subagent, by its path among the sources


class Manifest(Record, frozen=True):
    """The packs of one generation."""

    version: int
    packs: dict[str, Pack] = {}

    @property
    def skills(self) -> dict[str, str]:
        return {name: hashed for pack in self.packs.values() for name, hashed in pack.skills.items()}


class InstallDir(Record, frozen=True):
    """How skills are installed in one of the hosts' skill folders."""

    mode: Literal["link", "copy"]
    meta_file: str = ""  # the name of an extra file that a host needs in each skill
    # The other folders that the same hosts read. A skill of the same name in one of them would clash.
    also_read: tuple[str, ...] = field(default=(), name="neighbours")


class Installation(Record, frozen=True):
    """A generation, and the folders that it is installed in."""

    generation: str = ""
    folders: dict[str, InstallDir] = field(default_factory=dict, name="spots")


class State(Record, frozen=True):
    version: int
    active: Installation = Installation()
    previous: Installation | None = field(default=None, name="leaving")  # set only during a switch
    history: tuple[str, ...] = ()  # generation ids, oldest first
    hosts: tuple[str, ...] = ()  # given with --host, in addition to those found on this machine
    created_folders: tuple[str, ...] = field(default=(), name="made")  # deleted again once they are empty


def path(*parts: str) -> str:
    return os.path.join(_root(), *parts)


def skill_path(name: str, hashed: str) -> str:
    return path("skills", hashed, name)


def read_state() -> State:
    file = path("state.json")
    return _load(file, State) if os.path.exists(file) else State(VERSION)


def write_state(state: State) -> None:
    write_atomically(path("state.json"), msgspec.json.encode(state))


@cache
def manifest(generation: str) -> Manifest:
    """Returns an empty manifest for an empty id, which means that no pack is installed."""
    if not generation:
        return Manifest(VERSION)
    return _load(path("generations", generation, "manifest.json"), Manifest)


def has_generation(generation: str) -> bool:
    return os.path.isdir(path("generations", generation))


def add_pack(contents: Contents) -> Pack:
    """Puts a pack's skills into the store, and replaces stored copies that were damaged."""
    skills = {name: _add_skill(name, files) for name, files in contents.skills.items()}
    prompts = {name: blob.data.decode(errors="replace") for name, blob in contents.prompts.items()}
    return Pack(contents.origin, contents.commit, content_hash(contents), skills, prompts)


def content_hash(contents: Contents) -> str:
    skills = {name: combined_hash(file_hashes(files)) for name, files in contents.skills.items()}
    return combined_hash(skills | file_hashes(contents.prompts))


def backups() -> set[str]:
    """Returns the folders in which skills are kept that somebody had changed."""
    folder = path("backups")
    return {os.path.join(folder, name) for name in os.listdir(folder)} if os.path.isdir(folder) else set()


def add_generation(packs: dict[str, Pack]) -> str:
    """Creates or repairs the generation that holds exactly these packs, and returns its id."""
    new = Manifest(VERSION, packs)
    data = msgspec.json.encode(new, order="sorted")
    generation = combined_hash({"": data.decode()})[:12]
    if has_generation(generation) and not wrong_links(generation):
        return generation
    draft = atomic_folders.build_draft(path("drafts"), {"manifest.json": Blob(data)}, read_only=True)
    if can_link():
        for name, hashed in new.skills.items():
            os.symlink(_link_target(name, hashed), os.path.join(draft, name), target_is_directory=True)
    atomic_folders.move_into_place(draft, path("generations", generation))
    return generation


def wrong_links(generation: str) -> list[str]:
    """Lists the generation's links that are missing or do not point to their skill."""
    if not can_link():
        return []
    found = []
    for name, hashed in manifest(generation).skills.items():
        link = path("generations", generation, name)
        if atomic_folders.read_link(link) != _link_target(name, hashed):
            found.append(link)
    return found


def read_skill(name: str, hashed: str) -> Files | None:
    """Returns a stored skill's files, or None if they are missing or no longer match the hash."""
    files = atomic_folders.read(skill_path(name, hashed))
    if files is None or combined_hash(file_hashes(files)) != hashed:
        return None
    return files


@cache
def can_link() -> bool:
    """Whether this user can create symlinks in the store."""
    probe = atomic_folders.new_draft_path(path("drafts"))
    try:
        os.symlink("active", probe, target_is_directory=True)
        os.unlink(probe)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):  # Any other write would fail too.
            raise
        return False
    return True


def delete_unused(kept_generations: set[str]) -> list[str]:
    """Deletes all other generations, and the skills that only they use. Returns the deleted generations."""
    kept_skills = {hashed for one in kept_generations for hashed in manifest(one).skills.values()}
    deleted = _delete_all_but("generations", kept_generations)
    for hashed in _names_in("skills") - kept_skills:
        for name in _names_in("skills", hashed):
            _keep_if_changed(name, hashed)
    _delete_all_but("skills", kept_skills)
    atomic_folders.delete(path("spares"))  # An earlier release kept replaced copies here.
    return deleted


def delete() -> None:
    """Deletes all but the backups. The state goes first, so that no half-deleted generation is active."""
    for name in ("state.json", "active"):
        with suppress(FileNotFoundError):
            os.unlink(path(name))
    delete_unused(set())
    for name in ("drafts", "generations", "skills"):
        shutil.rmtree(path(name), ignore_errors=True)
    with suppress(OSError):
        os.removedirs(path())


def decode[T](data: bytes, file: str, kind: type[T]) -> T:
    """Parses the state, a manifest or a receipt, which all share one format version."""
    table = msgspec.json.decode(data, type=dict[str, object])
    return msgspec.convert(versioned.upgrade(table, file, VERSION), kind)


def _load[T](file: str, kind: type[T]) -> T:
    with open(file, "rb") as opened:
        data = opened.read()
    try:
        return decode(data, file, kind)
    except msgspec.MsgspecError as error:
        raise UserError(f"{file} is damaged ({error}). Delete {path()}, and add the packs again.") from None


def _delete_all_but(folder: str, kept: set[str]) -> list[str]:
    names = sorted(_names_in(folder) - kept)
    for name in names:
        atomic_folders.delete_atomically(path(folder, name), path("drafts"))
    return names


def _names_in(*parts: str) -> set[str]:
    return set(os.listdir(path(*parts))) if os.path.isdir(path(*parts)) else set()


def _keep_if_changed(name: str, hashed: str) -> None:
    """A file that somebody saves into a linked skill lands in the store, and may be their only copy."""
    if os.path.lexists(skill_path(name, hashed)) and read_skill(name, hashed) is None:
        os.makedirs(path("backups"), exist_ok=True)
        folder = mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=path("backups"))
        os.rename(skill_path(name, hashed), os.path.join(folder, name))


def _add_skill(name: str, files: Files) -> str:
    hashed = combined_hash(file_hashes(files))
    if read_skill(name, hashed) is None:
        _keep_if_changed(name, hashed)
        draft = atomic_folders.build_draft(path("drafts"), files, read_only=True)
        atomic_folders.move_into_place(draft, skill_path(name, hashed))
    return hashed


def _link_target(name: str, hashed: str) -> str:
    return os.path.join("..", "..", "skills", hashed, name)


@cache
def _root() -> str:
    return os.path.join(user_data_dir("everyagent", appauthor=False), "packs")
