"""What is in the hosts' folders besides the pieces that the plan and the adopters know."""

import posixpath
import re
from collections.abc import Iterator

from everyagent.config.schema import Feature
from everyagent.hosts.schema.host import Host
from everyagent.project import CONFIG
from everyagent.sync.adoption import other_tools
from everyagent.sync.adoption.results import Unshared
from everyagent.sync.engine import Outcome
from everyagent.sync.features.instructions import source as instructions
from everyagent.sync.features.prompts.adopt import is_bridge
from everyagent.sync.inventory.model import Unknown
from everyagent.sync.lockfile.entries import Entry, PartEntry, ReadOnlyOriginal, RuleInput, UnreadableFile
from everyagent.sync.notes import Note
from everyagent.sync.paths import ORIGINALS, PROMPT_FOLDERS, SKILL_FILE, SKILLS, UNSHARED_SKILLS

_FILE_FEATURES: tuple[Feature, ...] = ("rules", "skills", "commands", "agents")
_SOURCE_FOLDERS = (SKILLS, UNSHARED_SKILLS, *PROMPT_FOLDERS.values())
_NOT_SETUP = (".gitignore", ".gitkeep", ".keep", ".DS_Store")


def find(outcome: Outcome, unshared: list[Unshared]) -> tuple[list[Unshared], list[Unknown]]:
    """Returns the pieces that are in a subfolder's own host folders, and what we do not understand."""
    tree, hosts = outcome.tree, outcome.tree.catalog.every()
    configs = _known_keys(outcome, hosts)
    known = {entry.path for entry in outcome.entries} | configs.keys()
    known |= {*(one.path for one in outcome.plan.sources), *(one.path for one in unshared)}
    known |= {path for paths in instructions.host_files(tree, hosts).values() for path in paths}
    known |= {path.removesuffix(f"/{SKILL_FILE}") for path in known}  # A skill's files go with it.
    known |= {file.path for host in hosts for file in host.ignore_files if file.use != "search"}
    known_reals = {tree.real(path) for path in known}
    nested: dict[str, Unshared] = {}
    unknown = [key for path in sorted(configs) for key in _unknown_keys(outcome, path, configs[path])]
    for folder, path in _files_in_host_folders(outcome, hosts):
        if _is_covered(tree.real(path) or path, known_reals) or posixpath.basename(path) in _NOT_SETUP:
            continue
        if folder and _is_covered(path, known_reals):
            continue  # It is a link inside a package's skill.
        if folder and (piece := _nested_piece(outcome, hosts, folder, path)):
            nested.setdefault(piece.path, piece)
        elif not (path.endswith((".md", ".mdc")) and is_bridge(tree, path)):
            unknown.append(Unknown(path))
    return list(nested.values()), list(dict.fromkeys(unknown))


def notes(outcome: Outcome, unknown: list[Unknown]) -> Iterator[Note]:
    if unknown:
        text = "not understood, so left as it is and given to no other host"
        yield Note("not-understood", "", "", text, tuple(_grouped(unknown)))
    generated = {entry.path for entry in outcome.entries if _is_generated(entry)}
    if ignored := outcome.tree.ignored(generated):
        text = "git ignores this output, so each clone gets it only from its own `everyagent sync`"
        yield Note(
            "ignored-output", "", "", text, tuple(_grouped([Unknown(path) for path in sorted(ignored)]))
        )
    for host in outcome.tree.catalog.every():
        yield from _broken_configs(outcome, host)


def _broken_configs(outcome: Outcome, host: Host) -> Iterator[Note]:
    tree = outcome.tree
    for path in host.config_files:
        is_named = any(note.code == "unreadable" and path in note.names for note in outcome.notes)
        if tree.is_shared(path) and not is_named and (error := tree.parse_error(path)):
            yield Note("unreadable", "", "", f"left as it is: {error}", (path,))


def _grouped(unknown: list[Unknown]) -> Iterator[str]:
    """Names a subfolder of a host's folder once, in place of its many files."""
    groups: dict[str, list[str]] = {}
    for one in unknown:
        match = re.match(r"((?:.*?/)??\.[^/]+/[^/]+/)", one.path)
        groups.setdefault(match[1] if match and not one.key else one.label, []).append(one.label)
    for folder, labels in groups.items():
        yield from labels if len(labels) < 3 else [f"{len(labels)} files in {folder}"]


def _files_in_host_folders(outcome: Outcome, hosts: list[Host]) -> Iterator[tuple[str, str]]:
    """Each file, with the folder that its host's folder is in; that is empty for the root."""
    tree = outcome.tree
    marks = {mark for host in hosts for mark in (*host.marks, *host.other_files) if mark.startswith(".")}
    marks |= {file.path for host in hosts for file in host.ignore_files}
    marks |= {".agents", ".agent", *_SOURCE_FOLDERS, *other_tools.FOLDERS}
    pattern = re.compile(rf"((?:.*?/)??)(?:{'|'.join(map(re.escape, sorted(marks)))})(?:/|$)")
    for listed in tree.in_hidden_folders():
        match = None if listed.startswith(f"{ORIGINALS}/") else pattern.match(listed)
        if not match or instructions.in_other_project(tree, folder := match[1].rstrip("/")):
            continue
        if tree.is_folder(listed):  # a link to a folder
            yield from ((folder, path) for path in tree.under(listed))
        elif tree.is_shared(listed) or tree.real(listed) is None:
            yield folder, listed


def _is_covered(path: str, known: set[str | None]) -> bool:
    """Whether the file, or a folder above it, is known."""
    while path and path not in known:
        path = posixpath.dirname(path)
    return bool(path)


def _nested_piece(outcome: Outcome, hosts: list[Host], folder: str, path: str) -> Unshared | None:
    """A skill, rule, command or subagent in a host's place below the root, as monorepos have them."""
    inner = path.removeprefix(f"{folder}/")
    for feature in _FILE_FEATURES:
        for place in (place for host in hosts for place in host.places(feature)):
            start, has_name, ending = place.path.partition("{name}")
            if not (has_name and inner.startswith(start) and inner.endswith(ending)):
                continue
            name = inner.removeprefix(start).removesuffix(ending)
            if feature == "skills":
                name = name.partition("/")[0]
                path = f"{folder}/{start}{name}"
                if not outcome.tree.read(f"{path}/{SKILL_FILE}"):
                    return None
            reason = f"not shared: only a host that works in {folder}/ may find it there"
            return Unshared(feature, f"{folder}: {name}", path, (), "nested", reason)
    return None


def _is_generated(entry: Entry) -> bool:
    """Whether the entry is about something that we wrote, and not about the user's own text."""
    if isinstance(entry, PartEntry):
        return not entry.adopted_from
    return not isinstance(entry, ReadOnlyOriginal | RuleInput | UnreadableFile)


def _known_keys(outcome: Outcome, hosts: list[Host]) -> dict[str, set[str]]:
    """By each config file of a host: the top-level keys that we understand."""
    known: dict[str, set[str]] = {}
    for host in hosts:
        for path, keys in host.config_files.items():
            known.setdefault(path, {"$schema"}).update(keys)
    for entry in outcome.entries:
        if entry.path in known:
            known[entry.path].update(entry.identity.key[:1])
    return known


def _unknown_keys(outcome: Outcome, path: str, known: set[str]) -> Iterator[Unknown]:
    """The top-level keys of a host's config that hold nothing that we carry. A table's members are named."""
    if path == CONFIG or not outcome.tree.is_shared(path):
        return
    for key, value in outcome.tree.table(path).items():
        if key in known or f"{key}[]" in known:
            continue
        members = [f"{key}.{name}" for name in value] if isinstance(value, dict) else []
        yield from (Unknown(path, str(name).encode(errors="replace").decode()) for name in members or [key])
