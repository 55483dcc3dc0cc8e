"""Rules, commands and subagents."""

from typing import Any

from everyagent.config.load import by_host_id
from everyagent.config.schema import Feature
from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.catalog import BUILT_IN, Catalog
from everyagent.support.errors import UserError
from everyagent.support.record import Record, convert
from everyagent.sync.features.front_matter import audience, flag, respelled, words
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.paths import PROMPT_FOLDERS
from everyagent.sync.tree.staging import Tree


class Prompt(Record, frozen=True):
    """A rule, a command or a subagent."""

    feature: Feature
    name: str
    path: str
    source_hash: str
    document: Document  # Without the keys `hosts` and `native`.
    hosts: tuple[str, ...] = ()  # The hosts that it is meant for. Empty for all.
    native: dict[str, dict[str, Any]] = {}  # By host id: front matter that only this host gets.
    # A derived rule is made from the instruction file at `path`, for the hosts that do not read that file.
    is_derived: bool = False
    native_readers: tuple[str, ...] = ()  # For a derived rule: the hosts that do read the file.


def read_all(tree: Tree, feature: Feature) -> list[Prompt]:
    paths = [path for path in tree.under(PROMPT_FOLDERS[feature]) if path.lower().endswith((".md", ".mdc"))]
    found: dict[str, Prompt] = {}
    for text in (read(feature, path, tree.data(path), tree.catalog) for path in paths):
        other = found.setdefault(name_key(text.name), text)
        if other is not text:
            raise UserError(f"{other.path} and {text.path} would get the same name. Rename one.")
    return list(found.values())


def name_key(name: str) -> str:
    """Names with one key collide, because some hosts have no subfolders and some disks no letter case."""
    return name.replace("/", "-").lower()


def read(feature: Feature, path: str, data: bytes, catalog: Catalog = BUILT_IN) -> Prompt:
    document = frontmatter.read(data, path)
    fields = normalised(feature, document.fields, path)
    if feature == "agents" and not fields.get("description"):
        raise UserError(f"{path}: a subagent needs a `description` in its front matter.")
    hosts = audience(catalog, fields.pop("hosts", None), path)
    native = by_host_id(
        catalog, convert(fields.pop("native", None) or {}, dict[str, Table], f"{path}: `native`"), path
    )
    name = path.removeprefix(PROMPT_FOLDERS[feature] + "/").rpartition(".")[0]
    return Prompt(feature, name, path, digest(data), Document(fields, document.body), hosts, native)


def normalised(feature: Feature, written: Table, path: str) -> Table:
    fields = {key: value for key, value in respelled(written).items() if value is not None}
    if feature == "rules":
        fields |= _scope(fields, path)
    for key in ("tools", "disallowedTools"):
        if feature == "agents" and key in fields:
            fields[key] = words(fields[key], key, path)
    return fields


def _scope(fields: Table, path: str) -> dict[str, Any]:
    """Takes the scope out of `fields`, in our spelling or in Cursor's or Copilot's."""
    globs = [
        glob for key in ("paths", "globs", "applyTo") for glob in words(fields.pop(key, None), key, path)
    ]
    always = flag(fields.pop("alwaysApply"), "alwaysApply", path) if "alwaysApply" in fields else None
    on_demand = flag(fields.pop("on-demand", False), "on-demand", path)
    if always or "**" in globs or "**/*" in globs:
        return {}
    if globs:
        return {"paths": globs}
    return {"on-demand": True} if on_demand or always is False else {}
