"""Reading the skills out of a pack. A skill is any folder with a `SKILL.md`, whatever the pack's layout."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterator

from everyagent.formats import frontmatter, structured
from everyagent.packs import sources
from everyagent.packs.sources import Origin
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.record import Record
from everyagent.sync.paths import RECEIPT, SKILL_FILE
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import SKIPPED_NAMES, Blob

Files = dict[str, Blob]  # by path within the skill's folder

_VALID_NAME = re.compile(r"\w(?:[\w.-]{0,62}\w)?")
_SCRIPT_PATH = re.compile(r".*\.(sh|bash|zsh|py|js|mjs|cjs|ts|rb|pl|ps1|bat|cmd|exe)")
# A pack may also be a plugin. These are its files that declare hooks or MCP servers, with the key that does.
_PLUGIN_FILES = {"hooks.json": "hooks", ".mcp.json": "mcpServers", "plugin.json": "mcpServers"}


class Contents(Record, frozen=True):
    """A pack that was fetched into memory."""

    origin: Origin
    commit: str
    skills: dict[str, Files]
    not_installed: list[str]  # describes its hooks and MCP servers

    @property
    def scripts(self) -> list[str]:
        """The files that an agent might run, which the user is told about."""
        found = []
        for name, files in self.skills.items():
            for path, blob in files.items():
                if blob.executable or blob.data.startswith(b"#!") or _SCRIPT_PATH.fullmatch(path):
                    found.append(f"{name}/{path}")
        return found


def fetch(origin: Origin) -> Contents:
    with sources.opened(origin) as (store, commit):
        tree = Tree(store)
        prefix = f"{origin.subfolder}/" if origin.subfolder else ""
        paths = sorted(path for path in store.listing() if path.startswith(prefix))
        skills = _read_skills(tree, paths, _wanted_folders(tree, paths, origin))
        return Contents(origin, commit, skills, list(_hooks_and_servers(tree, paths)))


def file_hashes(files: Files) -> dict[str, str]:
    """Returns each file's hash. That of an executable file ends in `x`."""
    return {
        path: hashlib.sha256(blob.data).hexdigest() + ("x" if blob.executable else "")
        for path, blob in files.items()
    }


def combined_hash(hashes: dict[str, str]) -> str:
    return hashlib.sha256(ascii(sorted(hashes.items())).encode()).hexdigest()[:32]


def _wanted_folders(tree: Tree, paths: list[str], origin: Origin) -> dict[str, str]:
    """Returns the folder of each skill to install, by name. A folder ends in `/`, or is empty for the top."""
    found = _folders_by_name(tree, paths, origin)
    if not found:
        raise UserError(f"There is no {SKILL_FILE} in {posixpath.join(origin.source, origin.subfolder)}")
    for name in origin.picked:
        if name not in found:
            raise UserError(f"The pack has no skill {name!r}. {did_you_mean(name, list(found))}")
    if origin.picked:
        found = {name: folders for name, folders in found.items() if name in origin.picked}
    for name, (first, *others) in found.items():
        for other in others:
            if not _is_hidden(other) and tree.data(other + SKILL_FILE) != tree.data(first + SKILL_FILE):
                raise UserError(f"{first} and {other} are both the skill {name!r}. Choose one with --path.")
    _refuse_case_clash(list(found))
    return {name: folders[0] for name, folders in found.items()}


def _folders_by_name(tree: Tree, paths: list[str], origin: Origin) -> dict[str, list[str]]:
    """Groups the skill folders by name. Copies in a host's folder, such as `.claude/skills`, come last."""
    folders = {path.removesuffix(SKILL_FILE) for path in paths if posixpath.basename(path) == SKILL_FILE}
    outermost = [folder for folder in folders if folders.isdisjoint(_parents(folder))]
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


def _read_skills(tree: Tree, paths: list[str], folders: dict[str, str]) -> dict[str, Files]:
    """A link within the pack becomes a copy, so that nothing in the store can lead out of it."""
    name_of = {folder: name for name, folder in folders.items()}
    skills: dict[str, Files] = {name: {} for name in sorted(folders)}
    count = size = 0
    for listed in paths:
        folder = next((parent for parent in _parents(f"{listed}/") if parent in name_of), None)
        if folder is None or _is_skipped(listed):
            continue
        is_link_to_folder = tree.real(listed) and not tree.read(listed)
        for path in tree.under(listed) if is_link_to_folder else [listed]:
            blob = _read_file(tree, path)
            skills[name_of[folder]][path.removeprefix(folder)] = blob
            count += 1
            size += len(blob.data)
            sources.check_limits(count, size, path)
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


def _hooks_and_servers(tree: Tree, paths: list[str]) -> Iterator[str]:
    for path in paths:
        if not (key := _PLUGIN_FILES.get(posixpath.basename(path))):
            continue
        try:
            table = structured.read(tree.data(path), path)
        except UserError:
            continue
        # A plugin's `.mcp.json` may list its servers at the top level.
        declared = table.get(key, table if path.endswith(".mcp.json") else None)
        if isinstance(declared, dict) and declared:
            yield f"{'hooks' if key == 'hooks' else 'MCP servers'} in {path}: {', '.join(declared)}"
