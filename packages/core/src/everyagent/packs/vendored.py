"""Packs in a project: their skills, commands and subagents become sources, pinned in the lockfile."""

import os
from collections.abc import Iterator, Mapping

from everyagent import project
from everyagent.packs.activation import pack_finding
from everyagent.packs.contents import Contents, Files, combined_hash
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
from everyagent.sync.paths import PROMPT_FOLDERS, SKILLS
from everyagent.sync.tree.staging import Tree

_FOLDERS = (f"{SKILLS}/", f"{PROMPT_FOLDERS['commands']}/", f"{PROMPT_FOLDERS['agents']}/")


def installed(tree: Tree) -> dict[str, Pack]:
    """Returns the packs that the lockfile pins, by name."""
    entries = read_lockfiles(tree).stored
    packs = {}
    pins = [entry for entry in entries if isinstance(entry, PackPin)]
    for pin in pins:
        name, origin = pin.name, Origin(pin.url, pin.ref, pin.subfolder, pin.skills)
        if origin.is_local:  # A committed lockfile is not trusted to name a path on this machine.
            origin = Origin(_read_local_source(tree.root, name), pin.ref, pin.subfolder, pin.skills)
        files = _pinned_files(entries, name)
        skills = {
            _skill_folder(entry.path).rpartition("/")[2]: "" for entry in files if _is_in_skill(entry.path)
        }
        packs[name] = Pack(origin, pin.commit, pin.hash, skills)
    return packs


def verify(tree: Tree) -> list[Finding]:
    entries = read_lockfiles(tree).stored
    return [edit for name in installed(tree) for edit in _find_edits(tree, _pinned_files(entries, name))]


def stage(tree: Tree, changes: Mapping[str, Contents | None], force: bool) -> Outcome:
    """Stages the new contents of each pack, or its removal for None, and then the `sync` that follows."""
    before = read_baseline(tree)
    entries = before.entries
    local_sources, edited = {}, list[str]()
    for name, contents in changes.items():
        edited += [edit.path for edit in _find_edits(tree, _pinned_files(entries, name)) if edit.path]
        entries = _stage_removal(tree, entries, name, force)
        if contents:
            entries += _stage_files(tree, name, contents)
            if contents.origin.is_local:
                local_sources[_source_file_name(name)] = os.fsencode(contents.origin.source)
    outcome = engine.stage(tree, before.with_entries(entries))
    outcome.state_files.update(local_sources | engine.backups_of(tree, edited))
    return outcome


def _stage_removal(tree: Tree, entries: list[Entry], name: str, force: bool) -> list[Entry]:
    """Stages the deletion of a pack's skills, and returns the lockfile entries without the pack's."""
    pinned = _pinned_files(entries, name)
    for edit in _find_edits(tree, pinned):
        if edit.problem != MISSING and not force:
            raise UserError(
                f"{edit.path} was {edit.problem}. Nothing was changed; --force discards the edit."
            )
    for path in {
        *(entry.path for entry in pinned if tree.read(entry.path)),
        *_in_skill_folders(tree, pinned),
    }:
        tree.stage(path, None)
    dropped = {*pinned, *(entry for entry in entries if isinstance(entry, PackPin) and entry.name == name)}
    return [entry for entry in entries if entry not in dropped]


def _stage_files(tree: Tree, name: str, contents: Contents) -> Iterator[Entry]:
    """Stages a pack's files, and yields their lockfile entries and the pack's pin."""
    for skill in contents.skills:
        folder = f"{SKILLS}/{skill}"
        is_link = tree.real(folder) != f"{tree.real(SKILLS)}/{skill}"
        if is_link or tree.under(folder):
            raise UserError(f"{folder} is there already. Pick other skills with --skill.")
    for path in filter(tree.read, contents.prompts):
        raise UserError(f"{path} is there already. Rename it, or take only skills with --skill.")
    for path, blob in _as_sources(contents).items():
        if tree.read(path) not in (None, blob):
            raise UserError(f"{path} is there already, though git ignores it. Move it away.")
        tree.stage(path, blob)
        yield PackFile(path, name, blob.digest)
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
        content_hash(contents),
    )


def content_hash(contents: Contents) -> str:
    return combined_hash({path: blob.digest for path, blob in _as_sources(contents).items()})


def _as_sources(contents: Contents) -> Files:
    return {
        path if path in contents.prompts else f"{SKILLS}/{path}": blob
        for path, blob in contents.files.items()
    }


def _pinned_files(entries: list[Entry], name: str) -> list[PackFile]:
    files = (entry for entry in entries if isinstance(entry, PackFile))
    return [file for file in files if file.pack == name and file.path.startswith(_FOLDERS)]


def _is_in_skill(path: str) -> bool:
    return path.startswith(f"{SKILLS}/")


def _in_skill_folders(tree: Tree, pinned: list[PackFile]) -> list[str]:
    folders = {_skill_folder(entry.path) for entry in pinned if _is_in_skill(entry.path)}
    return [path for folder in sorted(folders) for path in tree.under(folder)]


def _find_edits(tree: Tree, pinned: list[PackFile]) -> Iterator[Finding]:
    hashes = {entry.path: entry.hash for entry in pinned}
    added = (path for path in _in_skill_folders(tree, pinned) if path not in hashes)
    yield from (pack_finding(path, "added by hand") for path in added)
    for path, hashed in hashes.items():
        blob = tree.read(path)
        if blob is None:
            yield pack_finding(path, MISSING)
        elif blob.digest != hashed:
            yield pack_finding(path, "changed by hand")


def _skill_folder(path: str) -> str:
    """Returns `.agents/skills/<name>` for a file below it."""
    return "/".join(path.split("/")[:3])


def _source_file_name(name: str) -> str:
    """Names the file, in the clone's own state, that holds the path of a pack's local source."""
    return f"pack-sources-v1/{digest(name.encode(errors='replace'))}"


def _read_local_source(root: str, name: str) -> str:
    return os.fsdecode(read(os.path.join(project.worktree_state(root), _source_file_name(name))))
