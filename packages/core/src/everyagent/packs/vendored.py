"""Packs in a project: their skills become sources in `.agents/skills`, pinned in the lock."""

import os
from collections.abc import Iterator

from everyagent import project
from everyagent.packs.activation import Fault
from everyagent.packs.contents import Contents, hash_of
from everyagent.packs.sources import Origin
from everyagent.packs.store import Pack
from everyagent.support.errors import UserError
from everyagent.support.files import read
from everyagent.sync import engine, locks
from everyagent.sync.engine import Outcome
from everyagent.sync.lockfile import Entry, digest
from everyagent.sync.paths import SKILLS
from everyagent.sync.tree.staging import Tree


def installed(tree: Tree) -> dict[str, Pack]:
    entries = locks.read(tree).entries
    packs = {}
    for pin in (entry for entry in entries if entry.kind == "pack" and len(entry.key) > 2):
        name, ref, subfolder, *picked = pin.key
        origin = Origin(pin.source, ref, subfolder, tuple(picked))
        if origin.is_local:  # whatever a lock says, only this clone may name a path on this machine
            origin = Origin(_local_source(tree.root, name), ref, subfolder, tuple(picked))
        skills = {_skill_folder(entry.path).rpartition("/")[2]: "" for entry in _files(entries, name)}
        packs[name] = Pack(origin, pin.basis, pin.hash, skills)
    return packs


def verify(tree: Tree) -> list[Fault]:
    entries = locks.read(tree).entries
    return [fault for name in installed(tree) for fault in _edits(tree, _files(entries, name))]


def stage(tree: Tree, changes: dict[str, Contents | None], force: bool) -> Outcome:
    """None removes a pack."""
    entries, notes = locks.read(tree).entries, {}
    for name, contents in changes.items():
        old = _files(entries, name)
        for fault in (fault for fault in _edits(tree, old) if not force and fault.problem != "missing"):
            raise UserError(
                f"{fault.path} was {fault.problem}. Nothing was changed; --force discards the edit."
            )
        for path in {
            path for folder in {_skill_folder(entry.path) for entry in old} for path in tree.under(folder)
        }:
            tree.stage(path, None)
        stale = {*old}
        entries = [
            entry
            for entry in entries
            if entry not in stale and (entry.kind, entry.key[:1]) != ("pack", (name,))
        ]
        entries += _vendor(tree, name, contents) if contents else ()
        if contents and contents.origin.is_local:
            notes[_note(name)] = os.fsencode(contents.origin.source)
    outcome = engine.stage(tree, entries)
    outcome.state_files.update(notes)
    return outcome


def _vendor(tree: Tree, name: str, contents: Contents) -> Iterator[Entry]:
    written = {}
    for skill, files in contents.skills.items():
        if (
            tree.under(f"{SKILLS}/{skill}")
            or tree.real(f"{SKILLS}/{skill}") != f"{tree.real(SKILLS)}/{skill}"
        ):
            raise UserError(f"{SKILLS}/{skill} is there already. Pick other skills with --skill.")
        for path, blob in files.items():
            if tree.read(full := f"{SKILLS}/{skill}/{path}") not in (None, blob):
                raise UserError(f"{full} is there already, though git ignores it. Move it away.")
            tree.stage(full, blob)
            written[full] = digest(blob.data)
    yield from (Entry(path, "vendored", (name,), hashed) for path, hashed in written.items())
    origin = contents.origin
    key = (name, origin.ref, origin.subfolder, *origin.picked)
    yield Entry(
        SKILLS, "pack", key, hash_of(written), "" if origin.is_local else origin.source, contents.commit
    )


def _files(entries: list[Entry], name: str) -> list[Entry]:
    return [
        e for e in entries if e.kind == "vendored" and e.key == (name,) and e.path.startswith(f"{SKILLS}/")
    ]


def _edits(tree: Tree, pinned: list[Entry]) -> Iterator[Fault]:
    hashes = {entry.path: entry.hash for entry in pinned}
    for folder in sorted({_skill_folder(path) for path in hashes}):
        yield from (Fault(path, "added by hand") for path in tree.under(folder) if path not in hashes)
    for path, hashed in hashes.items():
        if not (blob := tree.read(path)) or digest(blob.data) != hashed:
            yield Fault(path, "changed by hand" if blob else "missing")


def _skill_folder(path: str) -> str:
    return "/".join(path.split("/")[:3])


def _note(name: str) -> str:
    return f"pack-sources-v1/{digest(name.encode(errors='replace'))}"


def _local_source(root: str, name: str) -> str:
    return os.fsdecode(read(os.path.join(project.worktree_state(root), _note(name))))
