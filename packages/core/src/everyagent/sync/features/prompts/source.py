"""Reading the source files of rules, commands and subagents."""

from typing import Any

from everyagent.config.load import by_host_id
from everyagent.config.schema import Feature
from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.catalog import BUILT_IN, Catalog
from everyagent.support.errors import UserError
from everyagent.support.record import Record, convert
from everyagent.sync.features.front_matter import audience, boolean, string_list, with_standard_keys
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
    prompts: dict[str, Prompt] = {}
    for path in tree.under(PROMPT_FOLDERS[feature]):
        if not path.lower().endswith((".md", ".mdc")):
            continue
        prompt = read(feature, path, tree.data(path), tree.catalog)
        first = prompts.setdefault(name_key(prompt.name), prompt)
        if first is not prompt:
            raise UserError(f"{first.path} and {prompt.path} would get the same name. Rename one.")
    return list(prompts.values())


def name_key(name: str) -> str:
    """Returns the same key for names that collide on a host without subfolders, or a disk without case."""
    return name.replace("/", "-").lower()


def read(feature: Feature, path: str, data: bytes, catalog: Catalog = BUILT_IN) -> Prompt:
    document = frontmatter.read(data, path)
    fields = normalised(feature, document.fields, path)
    if feature == "agents" and not fields.get("description"):
        raise UserError(f"{path}: a subagent needs a `description` in its front matter.")
    hosts = audience(catalog, fields.pop("hosts", None), path)
    native = convert(fields.pop("native", None) or {}, dict[str, Table], f"{path}: `native`")
    native = by_host_id(catalog, native, path)
    name = path.removeprefix(PROMPT_FOLDERS[feature] + "/").rpartition(".")[0]
    return Prompt(feature, name, path, digest(data), Document(fields, document.body), hosts, native)


def normalised(feature: Feature, written: Table, path: str) -> Table:
    """Returns front matter in one standard form, so that two with the same meaning are equal."""
    fields = {key: value for key, value in with_standard_keys(written).items() if value is not None}
    if feature == "rules":
        fields |= _pop_scope(fields, path)
    if feature == "agents":
        for key in ("tools", "disallowedTools"):
            if key in fields:
                fields[key] = string_list(fields[key], key, path)
    return fields


def _pop_scope(fields: Table, path: str) -> Table:
    """Takes out the keys that say when a rule applies, also Cursor's and Copilot's, and returns ours."""
    globs = []
    for key in ("paths", "globs", "applyTo"):
        globs += string_list(fields.pop(key, None), key, path)
    always = boolean(fields.pop("alwaysApply"), "alwaysApply", path) if "alwaysApply" in fields else None
    on_demand = boolean(fields.pop("on-demand", False), "on-demand", path)
    if boolean(fields.pop("manual", False), "manual", path):
        return {"manual": True}
    if always or "**" in globs or "**/*" in globs:
        return {}
    if globs:
        return {"paths": globs}
    return on_request(fields) if on_demand or always is False else {}


def on_request(fields: Table) -> Table:
    """The model can ask for a rule only by its description. Without one, only the user can."""
    return {"on-demand": True} if fields.get("description") else {"manual": True}
