"""One skill in one host's folder: a link through the active generation, or a copy with a receipt."""

import os
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from everyagent.packs import folders, store
from everyagent.packs.contents import Files, hash_of, hashes
from everyagent.packs.store import VERSION, Projection, Spot
from everyagent.support.errors import UserError
from everyagent.support.files import read
from everyagent.support.record import Record
from everyagent.sync.paths import RECEIPT
from everyagent.sync.tree.stores import Blob

DRAFTS = ".everyagent-drafts"  # beside a skills folder, where no host looks


class Target(Record, frozen=True):
    path: str
    name: str
    hash: str
    spot: Spot

    @property
    def drafts(self) -> str:
        return drafts_beside(os.path.dirname(self.path))

    @property
    def link(self) -> str:
        return store.path("active", self.name)


class Receipt(Record, frozen=True):
    version: int
    generation: str  # the one that it was copied from; later ones with the same skill keep the copy
    skill: str
    files: dict[str, str]


def drafts_beside(folder: str) -> str:
    return os.path.join(os.path.dirname(folder), DRAFTS)


def of(projection: Projection) -> dict[str, Target]:
    return {target.path: target for target in _each(projection)}


def fault(target: Target, generations: tuple[str, ...], *, thorough: bool) -> str:
    """What is wrong with what stands in the target's place; nothing if it is the target."""
    link = folders.link_at(target.path)
    if target.spot.mode == "link" and link is not None:
        return "" if link == target.link else f"a stale path: it links to {link}"
    if not os.path.lexists(target.path):
        return "missing"
    if target.spot.mode == "link" or link is not None:
        return f"the wrong mode: it should be a {target.spot.mode}"
    try:
        file = os.path.join(target.path, RECEIPT)
        receipt = store.decode(read(file), file, Receipt)
    except (OSError, msgspec.MsgspecError):
        return "its receipt is missing or unreadable"
    if receipt.skill != target.hash or receipt.generation not in generations:
        return "its receipt is for another generation"
    return _edited(target, receipt) if thorough else ""


def create(target: Target, generations: tuple[str, ...], active: str) -> None:
    """A copy that makes way is kept as the spare, so that going back only swaps the two."""
    if target.spot.mode == "link":
        os.symlink(target.link, draft := folders.draft_in(target.drafts), target_is_directory=True)
        folders.put(draft, target.path)
        return
    spare = store.path("spares", hash_of({target.path: target.spot.meta_file}))
    is_ready = not fault(replace(target, path=spare), generations, thorough=True)
    if is_ready and folders.exchange(spare, target.path):
        return
    files = _with_meta(stored_files(target), target)
    receipt = Receipt(VERSION, active, target.hash, hashes(files))
    draft = folders.build(target.drafts, files | {RECEIPT: Blob(msgspec.json.encode(receipt))})
    if not folders.exchange(draft, target.path):
        folders.put(draft, target.path)
        return
    with suppress(OSError):  # The store may be on another file system. Drafts are deleted later.
        folders.put(draft, spare)


def stored_files(target: Target) -> Files:
    files = folders.read(stored := store.skill_path(target.name, target.hash))
    if files is None or hash_of(hashes(files)) != target.hash:
        raise UserError(
            f"{stored} was changed, or leads outside the store. `everyagent pack update` fetches it again."
        )
    return files


def _each(projection: Projection) -> Iterator[Target]:
    skills = store.manifest(projection.generation).skills
    for folder, spot in projection.spots.items():
        yield from (Target(f"{folder}{os.sep}{name}", name, hashed, spot) for name, hashed in skills.items())


def _with_meta(files: Files, target: Target) -> Files:
    meta = Blob(msgspec.json.encode({"name": target.name, "version": target.hash[:12]}))
    return {target.spot.meta_file: meta} | files if target.spot.meta_file else files


def _edited(target: Target, receipt: Receipt) -> str:
    files = folders.read(target.path)
    if files is None:
        return "it holds a link, which may lead outside the store"
    del files[RECEIPT]
    found = hashes(files)
    if changed := sorted(
        name for name in found | receipt.files if found.get(name) != receipt.files.get(name)
    ):
        return f"{changed[0]} was changed by hand"
    without_meta = {name: hashed for name, hashed in found.items() if name != target.spot.meta_file}
    return "" if target.hash in (hash_of(found), hash_of(without_meta)) else "its receipt is wrong"
