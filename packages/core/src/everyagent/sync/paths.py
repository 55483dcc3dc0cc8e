"""Where the sources are, how the lockfile names them, and where the user's originals are saved."""

import re
from typing import cast

from everyagent.config.schema import Config, Feature
from everyagent.project import RULES

INSTRUCTIONS = "AGENTS.md"
SKILL_FILE = "SKILL.md"
SKILL_POLICY = "agents/openai.yaml"  # In a skill's folder. Codex reads it.
SKILLS = ".agents/skills"
# A host's copy of a skill has this file if a pack installed it.
RECEIPT = ".everyagent-receipt.json"
# No host reads this folder, so a skill in it can be given to some hosts only.
UNSHARED_SKILLS = ".everyagent/skills"
PROMPT_FOLDERS: dict[Feature, str] = {
    "rules": RULES,
    "commands": ".everyagent/commands",
    "agents": ".everyagent/agents",
}
SOURCES = (INSTRUCTIONS, SKILLS, UNSHARED_SKILLS, *PROMPT_FOLDERS.values())

# An adopted file that a host would now load twice is moved here. `remove --all` moves it back.
ORIGINALS = ".everyagent/originals"
_KEYS_SUBFOLDER = "keys"

# A source is named by its path. One that is declared in the config has a prefix and its name there instead.
SERVER_PREFIX = "mcp."
PERMISSION_PREFIX = "permissions."
HOOK_PREFIX = "hooks."


def feature_of(source: str) -> Feature:
    if is_config_source(source):
        return cast(Feature, source.partition(".")[0])
    if source.startswith((SKILLS, UNSHARED_SKILLS)):
        return "skills"
    for feature, folder in PROMPT_FOLDERS.items():
        if source.startswith(folder):
            return feature
    return "instructions"


def is_config_source(source: str) -> bool:
    """Whether the source is a server, permission rule or hook in the config, and not a file."""
    return source.startswith((SERVER_PREFIX, PERMISSION_PREFIX, HOOK_PREFIX))


def config_sources(config: Config) -> set[str]:
    """Returns the source names of all servers, hooks and permission rules in the config."""
    servers = {SERVER_PREFIX + name for name in config.mcp}
    hooks = {HOOK_PREFIX + name for name in config.hooks}
    rules = {permission_source(decision, rule.text) for decision, rule in config.permission_rules()}
    return servers | hooks | rules


def is_copy_of_one_source(source: str) -> bool:
    """Whether a file with this source is made from one skill, rule, command or subagent."""
    return feature_of(source) != "instructions" and not is_config_source(source) and source != RULES


def permission_source(decision: str, rule: str) -> str:
    return f"{PERMISSION_PREFIX}{decision} {rule}"


def saved_file_path(path: str) -> str:
    """Returns where the original file at `path` is saved."""
    return f"{ORIGINALS}/{_escape_tilde(path)}"


def saved_key_path(path: str, key: tuple[str, ...]) -> str:
    """Returns where the original value of one key of a file is saved."""
    name = re.sub(r"[^\w.-]", "_", ".".join(key))
    return f"{ORIGINALS}/{_KEYS_SUBFOLDER}/{_escape_tilde(path)}.{name}.json"


def path_before_saving(saved: str) -> str:
    """Returns where a saved file came from, or an empty string if it holds the value of a key."""
    original = re.sub("^%7E", "~", saved.removeprefix(f"{ORIGINALS}/"))
    return "" if original.startswith(f"{_KEYS_SUBFOLDER}/") else original


def _escape_tilde(path: str) -> str:
    """Avoids creating a folder named `~`, which a shell would take for the home folder."""
    return re.sub("^~", "%7E", path)
