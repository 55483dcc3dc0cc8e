"""Where the sources are."""

import re
from typing import cast

from everyagent.config.schema import Config, Feature
from everyagent.project import RULES

INSTRUCTIONS = "AGENTS.md"
SKILL_FILE = "SKILL.md"
SKILLS = ".agents/skills"
RECEIPT = ".everyagent-receipt.json"  # marks a host's copy of a skill as a pack's
# No host reads this folder, so a skill in it can be kept from some of them.
UNSHARED_SKILLS = ".everyagent/skills"
DOCUMENTS: dict[Feature, str] = {
    "rules": RULES,
    "commands": ".everyagent/commands",
    "agents": ".everyagent/agents",
}
SOURCES = (INSTRUCTIONS, SKILLS, UNSHARED_SKILLS, *DOCUMENTS.values())
# Adopted files that a host would have seen twice wait here until `remove --all`.
PARKED = ".everyagent/originals"
_KEYS = "keys"
# What is declared in the config has one of these prefixes in place of a path.
SERVER, PERMISSION, HOOK = "mcp.", "permissions.", "hooks."


def feature_of(source: str) -> Feature:
    if is_declared(source):
        return cast(Feature, source.partition(".")[0])
    if source.startswith((SKILLS, UNSHARED_SKILLS)):
        return "skills"
    return next(
        (feature for feature, folder in DOCUMENTS.items() if source.startswith(folder)), "instructions"
    )


def parked(path: str) -> str:
    """No folder is named `~`, which a shell would take for the home folder."""
    return f"{PARKED}/{re.sub('^~', '%7E', path)}"


def parked_key(path: str, key: tuple[str, ...]) -> str:
    """Where the value of one key of a file is saved."""
    name = re.sub(r"[^\w.-]", "_", ".".join(key))
    return f"{PARKED}/{_KEYS}/{parked(path).removeprefix(f'{PARKED}/')}.{name}.json"


def unparked(path: str) -> str:
    """Where a saved file came from; empty if it holds the value of a key."""
    original = re.sub("^%7E", "~", path.removeprefix(f"{PARKED}/"))
    return "" if original.startswith(f"{_KEYS}/") else original


def is_declared(source: str) -> bool:
    return source.startswith((SERVER, PERMISSION, HOOK))


def permission_source(decision: str, rule: str) -> str:
    return f"{PERMISSION}{decision} {rule}"


def declared(config: Config) -> set[str]:
    rules = (permission_source(decision, rule.text) for decision, rule in config.permission_rules())
    return {*(SERVER + name for name in config.mcp), *(HOOK + name for name in config.hooks), *rules}
