"""Finding and reading instruction files: `AGENTS.md`, the hosts' own, and what they import."""

import posixpath
import re
from collections.abc import Iterable

from everyagent.config.schema import Config
from everyagent.formats import blocks, links, paragraphs, text
from everyagent.hosts.schema.host import Host
from everyagent.project import CONFIG
from everyagent.support.errors import UserError
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.tree.staging import Tree

# The order in which a host's own file is taken as the project's main instructions. Files that some host
# reads only while there is no AGENTS.md come first, because the new AGENTS.md must replace them.
_MAIN_FILES = ("CLAUDE.md", "AGENT.md", ".cursorrules", "GEMINI.md", ".claude/CLAUDE.md")
MAX_IMPORT_DEPTH = 5  # as in Claude Code
_MAX_POINTER_LENGTH = 400
_END_OF_STATEMENT = re.compile(r"(?:(?<=[.!])|(?<=\.md)|(?<=\.md[`)]))[ \t]*\n(?![a-z])")
_MAIN_FILE_NAME = re.compile(r"\b(AGENTS|CLAUDE)\.md\b")


def source_files(tree: Tree, config: Config) -> list[str]:
    """The `AGENTS.md` files that are shared with every host."""
    return [path for path in tree.named(INSTRUCTIONS) if is_in_scope(tree, config, posixpath.dirname(path))]


def is_in_scope(tree: Tree, config: Config, folder: str) -> bool:
    """False for a hidden folder, an excluded one, and one that belongs to a project of its own."""
    if not folder:
        return True
    return "/." not in f"/{folder}" and not config.excludes(folder) and not in_other_project(tree, folder)


def in_other_project(tree: Tree, folder: str) -> bool:
    while folder:
        if tree.is_shared(f"{folder}/{CONFIG}"):
            return True
        folder = posixpath.dirname(folder)
    return False


def with_parents(path: str) -> list[str]:
    """An `AGENTS.md`, and those that the folders above it may have."""
    folders = path.split("/")[:-1]
    return ["/".join([*folders[:depth], INSTRUCTIONS]) for depth in range(len(folders) + 1)]


def host_files(tree: Tree, hosts: Iterable[Host]) -> dict[str, list[str]]:
    """The hosts' own instruction files, by the folder that they are about. The likely main one is first."""
    names = {name for host in hosts for name in host.instruction_files}
    order = [*(name for name in _MAIN_FILES if name in names), *sorted(names - {*_MAIN_FILES})]
    found: dict[str, list[tuple[int, str]]] = {}
    for path in filter(tree.is_shared, tree.named(*order)):
        # `.claude/CLAUDE.md` is about the root, and not a `CLAUDE.md` about the folder `.claude`.
        name = max((name for name in order if f"/{path}".endswith(f"/{name}")), key=len)
        found.setdefault(path.removesuffix(name).rstrip("/"), []).append((order.index(name), path))
    return {folder: [path for _, path in sorted(ranked)] for folder, ranked in found.items()}


def own_bytes(tree: Tree, path: str) -> bytes:
    """The file without our marked blocks. If it is not text, it cannot hold any."""
    return with_blocks(tree.data(path), path, {})


def with_blocks(data: bytes, path: str, wanted: dict[str, str]) -> bytes:
    try:
        return blocks.write(data, path, wanted)
    except UserError:
        return data


def own_text(tree: Tree, path: str) -> str:
    return as_text(own_bytes(tree, path))


def as_text(data: bytes) -> str:
    """Decodes as hosts do, which is without complaint."""
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def reading_error(tree: Tree, path: str) -> str:
    """Why the file's text cannot be copied elsewhere; empty if it can."""
    try:
        text.decode(tree.data(path), path)
    except UserError as error:
        return error.reason
    return ""


def imported_files(tree: Tree, path: str, content: str | None = None) -> list[str]:
    """The text files that `path` imports with `@`, directly or through other imports.

    `content` stands in for the file's own text.
    """
    found = {tree.real(path): path}
    names = links.imports(as_text(tree.data(path)) if content is None else content, path)
    for _ in range(MAX_IMPORT_DEPTH):
        deeper = []
        for name in names:
            if tree.is_shared(name) and tree.real(name) not in found and b"\0" not in tree.data(name):
                found[tree.real(name)] = name
                deeper += links.imports(own_text(tree, name), name)
        names = deeper
    return list(found.values())[1:]


def statements(tree: Tree, paths: Iterable[str]) -> set[str]:
    return {statement for path in paths for statement in paragraphs.statements(own_text(tree, path))}


def extra_text(tree: Tree, path: str, source: str) -> str:
    """What a host's own file says beyond the `AGENTS.md` at `source` and that file's imports."""
    known = statements(tree, [source, *imported_files(tree, source)])
    extra = paragraphs.missing_from(known, own_text(tree, path))
    return "" if known and is_pointer(extra) else extra


def is_pointer(content: str) -> bool:
    """Whether a text says little more than "see AGENTS.md"."""
    # A line that someone has added right below the pointer is a statement of its own.
    said = paragraphs.statements(_END_OF_STATEMENT.sub("\n\n", content))
    return len(content) < _MAX_POINTER_LENGTH and all(map(_MAIN_FILE_NAME.search, said))
