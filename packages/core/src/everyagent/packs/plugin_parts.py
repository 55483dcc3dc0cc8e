"""What a Claude Code plugin holds besides skills. Commands and subagents are taken; the rest is named."""

import posixpath
import re
from collections.abc import Iterator

from everyagent.config.schema import Feature
from everyagent.support.errors import UserError
from everyagent.sync.features.prompts import source as prompts
from everyagent.sync.paths import PROMPT_FOLDERS
from everyagent.sync.tree.staging import Tree

_MANIFEST = ".claude-plugin/plugin.json"
_MARKETPLACE = ".claude-plugin/marketplace.json"
_TAKEN: tuple[Feature, ...] = ("commands", "agents")
# The files that declare hooks or servers, each with the keys that do.
_DECLARING_FILES = {
    "hooks.json": ("hooks",),
    ".mcp.json": ("mcpServers",),
    "mcp.json": ("mcpServers",),
    ".lsp.json": ("lspServers",),
    "plugin.json": ("hooks", "mcpServers", "lspServers"),
}
_LABELS = {"hooks": "hooks", "mcpServers": "MCP servers", "lspServers": "language servers"}
_OTHER_FOLDERS = ("output-styles", "rules", "bin", ".claude/commands", ".claude/agents", ".claude/rules")


def read_prompts(tree: Tree, paths: list[str], top: str) -> tuple[dict[str, str], list[str]]:
    """Returns the path in the pack of each command and subagent, by its path among a setup's sources.

    The second result describes those that cannot be installed.
    """
    taken: dict[tuple[Feature, str], tuple[str, str]] = {}
    left_out = []
    for feature, name, path in _prompt_files(tree, paths, top):
        source = f"{PROMPT_FOLDERS[feature]}/{name}"
        if problem := _problem(tree, feature, path):
            left_out.append(problem)
            continue
        _, first = taken.setdefault((feature, prompts.name_key(name)), (source, path))
        if tree.data(first) != tree.data(path):
            left_out.append(f"{path}: {first} has the same name; choose one with --path")
    return dict(taken.values()), left_out


def other_parts(tree: Tree, paths: list[str], top: str) -> Iterator[str]:
    """Describes the hooks, servers and other parts of a plugin, which no pack installs."""
    for path in paths:
        yield from _declared_in(tree, path)
    for root in _plugin_folders(tree, paths, top):
        for folder in _OTHER_FOLDERS:
            if tree.under(root + folder):
                yield f"the folder {root}{folder}"
    for entry in _marketplace_entries(tree, top):
        if not isinstance(entry.get("source"), str):
            yield f"the plugin {entry.get('name')}, which {_MARKETPLACE} takes from another repository"
    for submodule in re.findall(rb"(?m)^\s*path *= *(\S+)", tree.data(".gitmodules")):
        folder = submodule.decode(errors="replace")
        if folder.startswith(top) and not any(path.startswith(f"{folder}/") for path in paths):
            yield f"the submodule {folder}"


def _plugin_folders(tree: Tree, paths: list[str], top: str) -> list[str]:
    """Each ends in `/`, or is empty for the top of the source."""
    folders = {path.removesuffix(_MANIFEST) for path in paths if f"/{path}".endswith(f"/{_MANIFEST}")}
    for entry in _marketplace_entries(tree, top):
        if isinstance(source := entry.get("source"), str):
            folders.add(f"{posixpath.normpath(top + source)}/".removeprefix("./"))
    return sorted({top, *folders})


def _marketplace_entries(tree: Tree, top: str) -> list[dict[str, object]]:
    entries = tree.table(top + _MARKETPLACE).get("plugins")
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _prompt_files(tree: Tree, paths: list[str], top: str) -> Iterator[tuple[Feature, str, str]]:
    """Yields the kind, the file's name within its folder, and its path."""
    listed = set(paths)
    for root in _plugin_folders(tree, paths, top):
        for feature in _TAKEN:
            declared = tree.table(root + _MANIFEST).get(feature)
            for place in [feature, *(declared if isinstance(declared, list) else [declared or feature])]:
                folder = posixpath.normpath(f"{root}{place}")
                for path in [folder] if folder in listed else tree.under(folder):
                    if not path.lower().endswith("readme.md") and path.endswith((".md", ".toml")):
                        name = posixpath.basename(path) if path == folder else path[len(folder) + 1 :]
                        yield feature, name, path


def _problem(tree: Tree, feature: Feature, path: str) -> str:
    if not path.endswith(".md"):
        return f"{path}: it is not in Claude Code's format"
    if b"CLAUDE_PLUGIN_ROOT" in tree.data(path):
        return f"{path}: it needs the plugin's own folder, CLAUDE_PLUGIN_ROOT"
    try:
        prompts.read(feature, path, tree.data(path))
    except UserError as error:
        return error.reason.removesuffix(".")
    return ""


def _declared_in(tree: Tree, path: str) -> Iterator[str]:
    name = posixpath.basename(path)
    for key in _DECLARING_FILES.get(name, ()):
        table = tree.table(path)
        # A file of servers may list them at its top level.
        declared = table.get(key, table if name.startswith(".") else None)
        if declared:
            names = ", ".join(declared) if isinstance(declared, dict) else declared
            yield f"{_LABELS[key]} in {path}: {names}"
        elif tree.parse_error(path):
            yield f"{_LABELS[key]} in {path}, which does not parse"
