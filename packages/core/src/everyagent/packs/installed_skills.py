"""A pack's skill in a host's folder: either a link into the active generation, or a copy with a receipt."""

import os

import msgspec

from everyagent.packs import atomic_folders, store
from everyagent.packs.contents import combined_hash, file_hashes
from everyagent.packs.store import VERSION, Installation, InstallDir
from everyagent.support.errors import UserError
from everyagent.support.files import read
from everyagent.support.record import Record
from everyagent.sync.paths import RECEIPT
from everyagent.sync.tree.stores import Blob

MISSING = "missing"


class InstalledSkill(Record, frozen=True):
    """What should be at `path`. `find_problem` tells whether it is."""

    path: str
    name: str
    hash: str
    folder: InstallDir

    @property
    def drafts(self) -> str:
        return drafts_beside(os.path.dirname(self.path))

    @property
    def link_target(self) -> str:
        return store.path("active", self.name)


class Receipt(Record, frozen=True):
    """A file in each copy, which marks the copy as ours and shows whether it was edited."""

    version: int
    generation: str  # where it was copied from; later generations with the same skill keep the copy
    skill: str  # the skill's hash
    files: dict[str, str]  # each file's hash


def drafts_beside(skills_folder: str) -> str:
    """Returns a folder for drafts that is on the same file system, and that no host reads."""
    return os.path.join(os.path.dirname(skills_folder), ".everyagent-drafts")


def by_path(installation: Installation) -> dict[str, InstalledSkill]:
    hashes = store.manifest(installation.generation).skills
    skills = {}
    for folder_path, folder in installation.folders.items():
        for name, hashed in hashes.items():
            path = f"{folder_path}{os.sep}{name}"
            skills[path] = InstalledSkill(path, name, hashed, folder)
    return skills


def find_problem(skill: InstalledSkill, generations: tuple[str, ...], *, check_contents: bool) -> str:
    """Describes how the disk differs from `skill`, or returns an empty string.

    Without `check_contents`, a copy with the right receipt passes and its files are not read.
    """
    link = atomic_folders.read_link(skill.path)
    if skill.folder.mode == "link" and link is not None:
        return "" if link == skill.link_target else f"a stale path: it links to {link}"
    if not os.path.lexists(skill.path):
        return MISSING
    if skill.folder.mode == "link" or link is not None:
        return f"the wrong mode: it should be a {skill.folder.mode}"
    receipt_file = os.path.join(skill.path, RECEIPT)
    try:
        receipt = store.decode(read(receipt_file), receipt_file, Receipt)
    except OSError, msgspec.MsgspecError:
        return "its receipt is missing or unreadable"
    if receipt.skill != skill.hash or receipt.generation not in generations:
        return "its receipt is for another generation"
    return _find_edit(skill, receipt) if check_contents else ""


def install(skill: InstalledSkill, generation: str) -> None:
    """Creates the link or the copy, in place of whatever is at its path."""
    if skill.folder.mode == "link":
        atomic_folders.replace_with_link(skill.path, skill.link_target, skill.drafts)
        return
    files = store.read_skill(skill.name, skill.hash)
    if files is None:
        stored = store.skill_path(skill.name, skill.hash)
        raise UserError(
            f"{stored} was changed, or leads outside the store. `everyagent pack update` fetches it again."
        )
    if skill.folder.meta_file:
        meta = {"name": skill.name, "version": skill.hash[:12]}
        files.setdefault(skill.folder.meta_file, Blob(msgspec.json.encode(meta)))
    files[RECEIPT] = Blob(msgspec.json.encode(Receipt(VERSION, generation, skill.hash, file_hashes(files))))
    atomic_folders.move_into_place(atomic_folders.build_draft(skill.drafts, files), skill.path)


def _find_edit(skill: InstalledSkill, receipt: Receipt) -> str:
    files = atomic_folders.read(skill.path)
    if files is None:
        return "it holds a link, which may lead outside the store"
    del files[RECEIPT]
    actual = file_hashes(files)
    for name in sorted(actual | receipt.files):
        if actual.get(name) != receipt.files.get(name):
            return f"{name} was changed by hand"
    # The meta file is part of the skill's hash only if the pack brought its own.
    without_meta = {name: hashed for name, hashed in actual.items() if name != skill.folder.meta_file}
    if skill.hash not in (combined_hash(actual), combined_hash(without_meta)):
        return "its receipt is wrong"
    return ""
