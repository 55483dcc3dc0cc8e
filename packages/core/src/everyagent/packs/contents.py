"""Reading the skills out of a pack. A skill is any folder with a `SKILL.md`, whatever the pack's layout."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.formats import frontmatter
from everyagent.packs import inspection, missing_parts, plugin_parts, sources
from everyagent.packs.local_folder import LocalFolder
from everyagent.packs.sources import Origin
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.finding import Finding
from everyagent.support.record import Record
from everyagent.sync.paths import RECEIPT, SKILL_FILE
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import SKIPPED_NAMES, Blob, Store

Files = dict[str, Blob]  # by path within the skill's folder

_VALID_NAME = re.compile(r"\w(?:[\w.-]{0,62}\w)?")


class Contents(Record, frozen=True):
    """A pack that was fetched into memory."""

    origin: Origin
    commit: str
    skills: dict[str, Files]
    prompts: Files  # its commands and subagents, by their paths among a setup's sources
    not_installed: list[str]  # describes all that is left out
    findings: list[Finding] = []

    @property
    def files(self) -> Files:
        """A skill's files are named `<skill>/<path>`."""
        skills = self.skills.items()
        return {
            f"{name}/{path}": blob for name, files in skills for path, blob in files.items()
        } | self.prompts

    @property
    def scripts(self) -> list[str]:
        """The files that an agent might run, which the user is told about."""
        return [path for path, blob in self.files.items() if inspection.is_script(path, blob)]


def fetch(origin: Origin, *, accept_findings: bool = False) -> Contents:
    """Reads a pack, and refuses it if the checks find hidden text or a secret."""
    contents = read(origin)
    findings = inspection.inspect(contents.files)
    if not accept_findings:
        remedy = "Pick other skills with --skill or, if that is harmless, add --accept-findings."
        inspection.refuse_blocking(findings, "The pack", remedy)
    return replace(contents, findings=findings)


def read(origin: Origin) -> Contents:
    with sources.opened(origin) as (store, commit):
        tree = Tree(store, in_memory=True)
        top = f"{origin.subfolder}/" if origin.subfolder else ""
        paths = sorted(path for path in store.listing() if path.startswith(top))
        folders, left_out = _wanted_folders(tree, paths, origin)
        skill_paths = _skill_paths(tree, paths, folders)
        prompt_paths, unusable = _prompt_paths(tree, paths, top, origin, skill_paths)
        if not (folders or prompt_paths):
            raise UserError(f"There is no {SKILL_FILE} in {posixpath.join(origin.source, origin.subfolder)}")
        left_out += [*unusable, *plugin_parts.other_parts(tree, paths, top)]
        left_out += private_files(store, tuple(folders.values()))
        left_out += missing_parts.find(tree, skill_paths | {path: new for new, path in prompt_paths.items()})
        skills = _read_skills(tree, skill_paths)
        prompts = {source: _read_file(tree, path) for source, path in prompt_paths.items()}
        return Contents(origin, commit, skills, prompts, list(dict.fromkeys(left_out)))


def private_files(store: Store, folders: tuple[str, ...]) -> list[str]:
    """Describes the files in these folders that stay behind on this machine."""
    private = store.private if isinstance(store, LocalFolder) else {}
    return [f"{path}: {reason}" for path, reason in private.items() if path.startswith(folders)]


def file_hashes(files: Files) -> dict[str, str]:
    """Returns each file's hash. That of an executable file ends in `x`."""
    return {
        path: hashlib.sha256(blob.data).hexdigest() + ("x" if blob.executable else "")
        for path, blob in files.items()
    }


def combined_hash(hashes: dict[str, str]) -> str:
    return hashlib.sha256(ascii(sorted(hashes.items())).encode()).hexdigest()[:32]


def _prompt_paths(
    tree: Tree, paths: list[str], top: str, origin: Origin, skill_paths: dict[str, str]
) -> tuple[dict[str, str], list[str]]:
    found, left_out = plugin_parts.read_prompts(tree, paths, top)
    # A skill at the top of a pack may have an `agents` folder for its own use.
    found = {source: path for source, path in found.items() if path not in skill_paths}
    left_out = [line for line in left_out if line.partition(":")[0] not in skill_paths]
    if origin.picked and found:
        return {}, [f"its commands and subagents ({len(found)}), because --skill picks only skills"]
    return found, left_out


def _wanted_folders(tree: Tree, paths: list[str], origin: Origin) -> tuple[dict[str, str], list[str]]:
    """Returns the folder of each skill to install by its name, and describes the versions that lose.

    A folder ends in `/`, or is empty for the top.
    """
    found = _folders_by_name(tree, paths, origin)
    for name in origin.picked:
        if name not in found:
            raise UserError(f"The pack has no skill {name!r}. {did_you_mean(name, list(found))}")
    if origin.picked:
        found = {name: folders for name, folders in found.items() if name in origin.picked}
    wanted, left_out, clashes = {}, [], []
    for name, (first, *others) in found.items():
        differing = [
            other for other in others if tree.data(other + SKILL_FILE) != tree.data(first + SKILL_FILE)
        ]
        if rivals := [other for other in differing if not _is_hidden(other)]:
            clashes.append(
                f"{first} and {' and '.join(rivals)} are each the skill {name!r}; choose one with --path"
            )
        else:
            wanted[name] = first
            left_out += [f"{other}: it is another version of {first or name}" for other in differing]
    if clashes and (origin.picked or not wanted):
        raise UserError(f"{clashes[0]}.")
    _refuse_case_clash(list(wanted))
    return wanted, [*clashes, *left_out]


def _folders_by_name(tree: Tree, paths: list[str], origin: Origin) -> dict[str, list[str]]:
    """Groups the skill folders by name. Copies in a host's folder, such as `.claude/skills`, come last."""
    folders = {path.removesuffix(SKILL_FILE) for path in paths if posixpath.basename(path) == SKILL_FILE}
    # A skill inside another is part of it. One at the top of the source is no reason to hide all others.
    containers = folders - {""}
    outermost = [folder for folder in folders if containers.isdisjoint(_parents(folder))]
    found: dict[str, list[str]] = {}
    for folder in sorted(outermost, key=lambda folder: (_is_hidden(folder), folder)):
        default_name = posixpath.basename(folder.removesuffix("/")) or origin.default_name
        try:
            found.setdefault(_skill_name(tree, folder, default_name), []).append(folder)
        except UserError:
            if not origin.picked:  # With --skill, a broken skill that is not wanted does no harm.
                raise
    return found


def _is_hidden(folder: str) -> bool:
    return any(part.startswith(".") for part in folder.split("/"))


def _parents(folder: str) -> Iterator[str]:
    """Yields `a/` and then the empty string for `a/b/`."""
    while folder:
        folder = folder[: folder.rfind("/", 0, -1) + 1]
        yield folder


def _skill_name(tree: Tree, folder: str, default: str) -> str:
    path = folder + SKILL_FILE
    declared = frontmatter.read(_read_file(tree, path).data, path).fields.get("name")
    name = "-".join(str(declared or default).split())
    if not _VALID_NAME.fullmatch(name):
        raise UserError(f"The pack is refused: {path} has the name {name!r}, which no folder can have.")
    return name


def _skill_paths(tree: Tree, paths: list[str], folders: dict[str, str]) -> dict[str, str]:
    """Returns `<skill>/<path in it>` for each file to install, by its path in the source."""
    name_of = {folder: name for name, folder in folders.items()}
    found = {}
    for listed in paths:
        folder = next((parent for parent in _parents(f"{listed}/") if parent in name_of), None)
        if folder is None or _is_skipped(listed):
            continue
        for path in tree.under(listed) if tree.is_folder(listed) else [listed]:
            found[path] = f"{name_of[folder]}/{path.removeprefix(folder)}"
            sources.check_limits(len(found), 0, path)
    return found


def _read_skills(tree: Tree, skill_paths: dict[str, str]) -> dict[str, Files]:
    """A link within the pack becomes a copy, so that nothing in the store can lead out of it."""
    skills: dict[str, Files] = {}
    size = 0
    for path, installed in sorted(skill_paths.items(), key=lambda pair: pair[1]):
        name, _, inner = installed.partition("/")
        blob = skills.setdefault(name, {})[inner] = _read_file(tree, path)
        size += len(blob.data)
        sources.check_limits(0, size, path)
    for name, files in skills.items():
        _refuse_case_clash(_with_parents(name, files))
        main = files[SKILL_FILE]
        files[SKILL_FILE] = Blob(frontmatter.read_and_repair(main.data, name)[0], main.executable)
    return skills


def _with_parents(skill: str, files: Files) -> list[str]:
    """Lists every file and folder that installing the skill creates."""
    return [f"{skill}/{part}".rstrip("/") for path in files for part in (path, *_parents(f"{path}/"))]


def _is_skipped(path: str) -> bool:
    return posixpath.basename(path) == RECEIPT or not SKIPPED_NAMES.isdisjoint(path.split("/"))


def _read_file(tree: Tree, path: str) -> Blob:
    if not (blob := tree.read(path)):
        raise UserError(f"The pack is refused: {path} leads outside it, or nowhere.")
    return blob


def _refuse_case_clash(names: list[str]) -> None:
    """On macOS and Windows, two names that differ only in case are one file."""
    seen: dict[str, str] = {}
    for name in names:
        first = seen.setdefault(unicodedata.normalize("NFC", name).casefold(), name)
        if first != name:
            raise UserError(f"The pack is refused: {first} and {name} differ only in case.")
