"""Reading `config.local.toml` and the `*.local.md` files among the sources."""

import os
from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.config.load import parse
from everyagent.config.schema import Config, Feature
from everyagent.formats import structured
from everyagent.project import CONFIG, LOCAL_CONFIG
from everyagent.support.errors import UserError
from everyagent.sync.features.prompts import source as prompts
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.paths import PROMPT_FOLDERS
from everyagent.sync.tree.staging import Tree

_SUFFIX = ".local.md"
_CONFIG_KEYS = ("version", "hosts", "mcp")
# Front matter with which a subagent or a command can set a host's denials aside.
_PERMISSION_KEYS = ("permission", "permissionMode", "hooks", "native")
_ONLY_ADDS = "Personal additions cannot change the team's gate, permissions or other settings"


def paths(tree: Tree) -> list[str]:
    """The files that have the name of a personal source. Git's listing does not have them."""
    found = [LOCAL_CONFIG] if tree.store.kind(LOCAL_CONFIG) else []
    for folder in PROMPT_FOLDERS.values():
        if tree.real(folder) and os.path.isdir(f"{tree.root}/{folder}"):
            found += sorted(path for path in tree.store.walk(folder) if path.endswith(_SUFFIX))
    return found


def read_config(tree: Tree) -> Config:
    data = tree.data(LOCAL_CONFIG)
    for key in structured.read(data, LOCAL_CONFIG):
        if key in Config.__struct_fields__ and key not in _CONFIG_KEYS:
            raise UserError(
                f"{LOCAL_CONFIG} cannot set `{key}`, only `hosts` and `mcp`. {_ONLY_ADDS}."
                f" Take it out, or propose it in {CONFIG}. Nothing was changed."
            )
    return parse(data, tree.catalog, LOCAL_CONFIG)


def read_prompts(tree: Tree, feature: Feature, sources: list[str]) -> Iterator[Prompt]:
    for path in sources:
        if not path.startswith(f"{PROMPT_FOLDERS[feature]}/"):
            continue
        prompt = prompts.read(feature, path, tree.data(path), tree.catalog)
        if feature == "rules":
            yield prompt  # It keeps `.local` in its name, so it never takes the place of a team's rule.
        else:
            _check_permission_keys(prompt)
            yield replace(prompt, name=prompt.name.removesuffix(".local"))


def _check_permission_keys(prompt: Prompt) -> None:
    used = {*prompt.document.fields, *(["native"] if prompt.native else [])}
    for key in _PERMISSION_KEYS:
        if key in used:
            raise UserError(
                f"{prompt.path} cannot set `{key}`. {_ONLY_ADDS}. Take it out. Nothing was changed."
            )
