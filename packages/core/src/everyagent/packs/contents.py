"""What a pack holds. A skill is any folder with a `SKILL.md`, which covers the layouts in public use."""

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from everyagent.formats import frontmatter, structured
from everyagent.packs import sources
from everyagent.packs.sources import Origin
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.record import Record
from everyagent.sync.paths import RECEIPT, SKILL_FILE
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import LITTER, Blob

Files = dict[str, Blob]

NAME = re.compile(r"\w(?:[\w.-]{0,62}\w)?")
_SCRIPT = re.compile(r".*\.(sh|bash|zsh|py|js|mjs|cjs|ts|rb|pl|ps1|bat|cmd|exe)")
# A plugin's files, each with the key that lists what it would set up.
_EXTRAS = {"hooks.json": "hooks", ".mcp.json": "mcpServers", "plugin.json": "mcpServers"}


class Contents(Record, frozen=True):
    origin: Origin
    commit: str
    skills: dict[str, Files]
    not_installed: list[str]  # its hooks and MCP servers

    @property
    def scripts(self) -> list[str]:
        every = (
            (f"{name}/{path}", blob) for name, files in self.skills.items() for path, blob in files.items()
        )
        return [
            path
            for path, blob in every
            if blob.executable or blob.data[:2] == b"#!" or _SCRIPT.fullmatch(path)
        ]


def fetch(origin: Origin) -> Contents:
    with sources.opened(origin) as (store, commit):
        tree, prefix = Tree(store), f"{origin.subfolder}/" * bool(origin.subfolder)
        paths = sorted(path for path in store.listing() if path.startswith(prefix))
        folders = _folders(tree, paths, origin)
        return Contents(origin, commit, _read(tree, paths, folders), list(_extras(tree, paths)))


def hashes(files: Files) -> dict[str, str]:
    """Each file's hash, with an `x` for one that is executable."""
    return {
        path: hashlib.sha256(blob.data).hexdigest() + "x" * blob.executable for path, blob in files.items()
    }


def hash_of(table: dict[str, str]) -> str:
    return hashlib.sha256(ascii(sorted(table.items())).encode()).hexdigest()[:32]


def _folders(tree: Tree, paths: list[str], origin: Origin) -> dict[str, str]:
    """By name, the folder of each wanted skill; it ends in `/` unless it is the top."""
    marked = {path.removesuffix(SKILL_FILE) for path in paths if posixpath.basename(path) == SKILL_FILE}
    outermost = [folder for folder in marked if not marked.intersection(_above(folder))]
    found: dict[str, list[str]] = {}
    # Copies in a host's own folder, such as `.claude/skills`, give way to the pack's plain one.
    for folder in sorted(outermost, key=lambda folder: ("/." in f"/{folder}", folder)):
        fallback = posixpath.basename(folder[:-1]) or origin.default_name
        if not origin.picked:
            found.setdefault(_name(tree, folder, fallback), []).append(folder)
            continue
        with suppress(UserError):  # a skill that is not picked may be as broken as it likes
            found.setdefault(_name(tree, folder, fallback), []).append(folder)
    if not found:
        raise UserError(f"There is no {SKILL_FILE} in {posixpath.join(origin.source, origin.subfolder)}")
    for name in (name for name in origin.picked if name not in found):
        raise UserError(f"The pack has no skill {name!r}. {did_you_mean(name, list(found))}")
    wanted = {name: folders for name, folders in found.items() if name in (origin.picked or (name,))}
    for name, (first, *others) in wanted.items():
        for other in (other for other in others if "/." not in f"/{other}"):
            if tree.data(other + SKILL_FILE) != tree.data(first + SKILL_FILE):
                raise UserError(f"{first} and {other} are both the skill {name!r}. Choose one with --path.")
    _check_case(list(wanted))
    return {name: folders[0] for name, folders in wanted.items()}


def _above(folder: str) -> Iterator[str]:
    while folder:
        folder = folder[: folder.rfind("/", 0, -1) + 1]
        yield folder


def _name(tree: Tree, folder: str, fallback: str) -> str:
    path = folder + SKILL_FILE
    name = str(frontmatter.read(_blob(tree, path).data, path).fields.get("name") or fallback)
    if not NAME.fullmatch(name := "-".join(name.split())):
        raise UserError(f"The pack is refused: {path} has the name {name!r}, which no folder can have.")
    return name


def _read(tree: Tree, paths: list[str], folders: dict[str, str]) -> dict[str, Files]:
    """A link within the pack becomes a copy, so that nothing in the store can lead out of it."""
    names = {folder: name for name, folder in folders.items()}
    skills: dict[str, Files] = {name: {} for name in sorted(folders)}
    count = size = 0
    for listed in paths:
        folder = next((above for above in _above(f"{listed}/") if above in names), None)
        if folder is None or posixpath.basename(listed) == RECEIPT or _is_litter(listed):
            continue
        for path in [listed] if tree.read(listed) or not tree.real(listed) else tree.under(listed):
            blob = skills[names[folder]][path.removeprefix(folder)] = _blob(tree, path)
            count, size = count + 1, size + len(blob.data)
            sources.check_size(count, size, path)
    for name, files in skills.items():
        _check_case(
            [f"{name}/{above}".rstrip("/") for path in files for above in (path, *_above(f"{path}/"))]
        )
        main = files[SKILL_FILE]
        files[SKILL_FILE] = Blob(frontmatter.read_and_repair(main.data, name)[0], main.executable)
    return skills


def _is_litter(path: str) -> bool:
    return not LITTER.isdisjoint(path.split("/"))


def _blob(tree: Tree, path: str) -> Blob:
    if not (blob := tree.read(path)):
        raise UserError(f"The pack is refused: {path} leads outside it, or nowhere.")
    return blob


def _check_case(names: list[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(unicodedata.normalize("NFC", name).casefold(), name)) != name:
            raise UserError(f"The pack is refused: {other} and {name} differ only in case.")


def _extras(tree: Tree, paths: list[str]) -> Iterator[str]:
    for path in (path for path in paths if posixpath.basename(path) in _EXTRAS):
        key = _EXTRAS[posixpath.basename(path)]
        with suppress(UserError):
            table = structured.read(tree.data(path), path)
            found = table.get(key, table if path.endswith(".mcp.json") else None)
            if isinstance(found, dict) and found:
                yield f"{'hooks' if key == 'hooks' else 'MCP servers'} in {path}: {', '.join(found)}"
