"""Translating a permission rule to a host's dialect, and back.

If the host cannot match exactly the same calls, it gets a rule that allows fewer or denies more.
"""

import json
import re
from collections.abc import Iterator
from itertools import product

from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import PermissionPlace
from everyagent.sync.features.translation import Untranslatable

_OUR_TOOL_NAMES = {"command": "Bash", "read": "Read", "write": "Edit"}
_KIND_IN_WORDS = {"command": "commands", "read": "reading", "write": "writing", "mcp": "MCP tools"}


def to_host(decision: str, rule: Rule, place: PermissionPlace) -> list[str]:
    """Returns the rule as items for the host's list, or as patterns for its table."""
    if decision not in place.decisions:
        raise Untranslatable(f"the host has no `{decision}` rules in a project")
    if not place.forms:
        return [rule.text.strip()]
    if rule.kind not in place.forms:
        raise Untranslatable(f"the host has no rules for {_KIND_IN_WORDS[rule.kind]} in a project")
    form = place.forms[rule.kind]
    if rule.kind == "mcp":
        server, _, tool = rule.pattern.partition("/")
        return [form.format(server=server, tool=tool)]
    if "{prefix}" in form:
        return [form.format(prefix=_command_prefix(decision, rule.pattern, place))]
    patterns = [rule.pattern] if rule.kind == "command" else _path_patterns(decision, rule.pattern, place)
    return [form.format(pattern=pattern) for pattern in patterns]


def from_host(entry: str, kind: str, place: PermissionPlace) -> Rule | None:
    """Reads a host's rule. Returns None if we have no rule of its form.

    For a table, `kind` is the kind of rule that the table holds. For a list it is empty.
    """
    if not place.forms:
        return permissions.parse(entry)
    for form_kind, form in place.forms.items():
        if kind and kind != form_kind:
            continue
        form_regex = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(form))  # `{name}` becomes a group.
        match = re.fullmatch(form_regex, entry)
        if not match:
            continue
        if form_kind == "mcp":
            return permissions.parse(f"mcp__{match['server']}__{match['tool']}")
        pattern = match.groupdict().get("pattern") or f"{match['prefix']} *"
        if form_kind != "command" and place.shape == "lists" and "/" not in pattern and pattern != "**":
            pattern = f"./{pattern}"  # In our format, a bare file name would match in every folder.
        return permissions.parse(f"{_OUR_TOOL_NAMES[form_kind]}({pattern})")
    return None


def write_prefix_rules(rules: list[tuple[str, str]]) -> bytes:
    """Returns Codex's rules file. Each rule is a decision, in Codex's words, and a command prefix."""
    lines = ["# Written by `everyagent sync` from .everyagent/config.toml.\n"]
    for decision, prefix in rules:
        pattern = json.dumps(prefix.split(), ensure_ascii=False)
        lines.append(f"prefix_rule(pattern={pattern}, decision={json.dumps(decision)})\n")
    return "".join(lines).encode()


def read_prefix_rules(text: str) -> Iterator[tuple[str, str]]:
    """Yields the decision and prefix of each simple rule in Codex's rules file.

    The file is in Starlark, which Python's parser can read.
    """
    import ast

    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.Call) or getattr(node.func, "id", "") != "prefix_rule":
            continue
        arguments: Table = {keyword.arg or "": ast.literal_eval(keyword.value) for keyword in node.keywords}
        # Each word of a pattern may be a list of alternatives. A long pattern could have too many to list.
        alternatives = [word if isinstance(word, list) else [word] for word in arguments.get("pattern", ())]
        if not alternatives or len(str(alternatives)) >= 200:
            continue
        for words in product(*alternatives):
            if all(re.fullmatch(r"[^\s*]+", word) for word in words):
                yield arguments.get("decision", "allow"), " ".join(words)


def _command_prefix(decision: str, pattern: str, place: PermissionPlace) -> str:
    prefix = pattern.removesuffix("*").strip()
    has_special_syntax = re.search(r"[*'\"()|&;<>$]", prefix) or place.active_syntax_in(prefix)
    if not prefix or has_special_syntax or len(prefix.split()) > place.prefix_words:
        raise Untranslatable("the host matches only a command's first words")
    if decision == "allow" and not pattern.endswith("*"):
        raise Untranslatable("the host would also allow the command with any further arguments")
    if decision != "allow" and not re.search(r"[\w*]$", prefix):
        raise Untranslatable("the host matches only whole words")
    return prefix


def _path_patterns(decision: str, pattern: str, place: PermissionPlace) -> list[str]:
    glob = permissions.project_glob(pattern)
    if not glob:
        raise Untranslatable("it is about files outside the project")
    if place.shape != "table":
        return [glob]
    # In a table, `*` also matches `/`. An `allow` would then cover more files than its source does.
    if decision == "allow" and "*" in glob.removesuffix("**"):
        raise Untranslatable("the host's `*` also matches in subfolders")
    wildcard = re.sub(r"\*+/?", "*", glob.removeprefix("**/"))
    if decision == "allow" or wildcard.startswith("*"):
        return [wildcard]
    return [wildcard, f"*/{wildcard}"]  # The second pattern catches the same file by its absolute path.
