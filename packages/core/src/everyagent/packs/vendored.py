"""Packs in a project: their skills become sources in `.agents/skills`, pinned in the lockfile."""

import os
from collections.abc import Iterator

from everyagent import project
from everyagent.packs.activation import pack_finding
from everyagent.packs.contents import Contents, combined_hash
from everyagent.packs.installed_skills import MISSING
from everyagent.packs.sources import Origin
from everyagent.packs.store import Pack
from everyagent.support.errors import UserError
from everyagent.support.files import read
from everyagent.support.finding import Finding
from everyagent.sync import engine
from everyagent.sync.baseline import read_baseline
from everyagent.sync.engine import Outcome
from everyagent.sync.lockfile.entries import Entry, PackFile, PackPin
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.lockfile.shared_and_local import read_lockfiles
from everyagent.sync.paths import SKILLS
from everyagent.sync.tree.staging import Tree


def installed(tree: Tree) -> dict[str, Pack]:
    """Returns the packs that the lockfile pins, by name."""
    entries = read_lockfiles(tree).stored
    packs = {}
    pins = [entry for entry in entries if isinstance(entry, PackPin)]
    for pin in pins:
        name, origin = pin.name, Origin(pin.url, pin.ref, pin.subfolder, pin.skills)
        if origin.is_local:  # A committed lockfile is not trusted to name a path on this machine.
            origin = Origin(_read_local_source(tree.root, name), pin.ref, pin.subfolder, pin.skills)
        skills = {_skill_folder(entry.path).rpartition("/")[2]: "" for entry in _pinned_files(entries, name)}
        packs[name] = Pack(origin, pin.commit, pin.hash, skills)
    return packs


def verify(tree: Tree) -> list[Finding]:
    entries = read_lockfiles(tree).stored
    return [edit for name in installed(tree) for edit in _find_edits(tree, _pinned_files(entries, name))]


def stage(tree: Tree, changes: dict[str, Contents | None], force: bool) -> Outcome:
    """Stages the new contents of each pack, or its removal for None, and then the `sync` that follows."""
    before = read_baseline(tree)
    entries = before.entries
    local_sources = {}
    for name, contents in changes.items():
        entries = _stage_removal(tree, entries, name, force)
        if contents:
            entries += _stage_files(tree, name, contents)
            if contents.origin.is_local:
                local_sources[_source_file_name(name)] = os.fsencode(contents.origin.source)
    outcome = engine.stage(tree, before.with_entries(entries))
    outcome.state_files.update(local_sources)
    return outcome


def _stage_removal(tree: Tree, entries: list[Entry], name: str, force: bool) -> list[Entry]:
    """Stages the deletion of a pack's skills, and returns the lockfile entries without the pack's."""
    pinned = _pinned_files(entries, name)
    for edit in _find_edits(tree, pinned):
        if edit.problem != MISSING and not force:
            raise UserError(
                f"{edit.path} was {edit.problem}. Nothing was changed; --force discards the edit."
            )
    for folder in {_skill_folder(entry.path) for entry in pinned}:
        for path in tree.under(folder):
            tree.stage(path, None)
    dropped = {*pinned, *(entry for entry in entries if isinstance(entry, PackPin) and entry.name == name)}
    return [entry for entry in entries if entry not in dropped]


def _stage_files(tree: Tree, name: str, contents: Contents) -> Iterator[Entry]:
    """Stages a pack's files, and yields their lockfile entries and the pack's pin."""
    written = {}
    for skill, files in contents.skills.items():
        folder = f"{SKILLS}/{skill}"
        is_link = tree.real(folder) != f"{tree.real(SKILLS)}/{skill}"
        if is_link or tree.under(folder):
            raise UserError(f"{folder} is there already. Pick other skills with --skill.")
        for path, blob in files.items():
            full = f"{folder}/{path}"
            if tree.read(full) not in (None, blob):
                raise UserError(f"{full} is there already, though git ignores it. Move it away.")
            tree.stage(full, blob)
            written[full] = digest(blob.data)
    yield from (PackFile(path, name, hashed) for path, hashed in written.items())
    origin = contents.origin
    url = "" if origin.is_local else origin.source
    yield PackPin(
        SKILLS,
        name,
        url,
        origin.ref,
        origin.subfolder,
        origin.picked,
        contents.commit,
        combined_hash(written),
    )


def _pinned_files(entries: list[Entry], name: str) -> list[PackFile]:
    files = (entry for entry in entries if isinstance(entry, PackFile))
    return [file for file in files if file.pack == name and file.path.startswith(f"{SKILLS}/")]


def _find_edits(tree: Tree, pinned: list[PackFile]) -> Iterator[Finding]:
    hashes = {entry.path: entry.hash for entry in pinned}
    for folder in sorted({_skill_folder(path) for path in hashes}):
        yield from (pack_finding(path, "added by hand") for path in tree.under(folder) if path not in hashes)
    for path, hashed in hashes.items():
        blob = tree.read(path)
        if blob is None:
            yield pack_finding(path, MISSING)
        elif digest(blob.data) != hashed:
            yield pack_finding(path, "changed by hand")


def _skill_folder(path: str) -> str:
    """Returns `.agents/skills/<name>` for a file below it."""
    return "/".join(path.split("/")[:3])


def _source_file_name(name: str) -> str:
    """Names the file, in the clone's own state, that holds the path of a pack's local source."""
    return f"pack-sources-v1/{digest(name.encode(errors='replace'))}"


def _read_local_source(root: str, name: str) -> str:
    return os.fsdecode(read(os.path.join(project.worktree_state(root), _source_file_name(name))))
