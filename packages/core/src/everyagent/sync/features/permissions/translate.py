"""A permission rule in one host's dialect. Where the host is coarser, it gets the stricter reading."""

import json
import re
from collections.abc import Iterator
from itertools import product

from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import PermissionPlace
from everyagent.sync.features.translation import Untranslatable

_OURS = {"command": "Bash", "read": "Read", "write": "Edit"}
_WHAT = {"command": "commands", "read": "reading", "write": "writing", "mcp": "MCP tools"}


def to_host(decision: str, rule: Rule, place: PermissionPlace) -> list[str]:
    """The entries for a list, or the patterns for a table."""
    if decision not in place.decisions:
        raise Untranslatable(f"the host has no `{decision}` rules in a project")
    if not place.forms:
        return [rule.text.strip()]
    if rule.kind not in place.forms:
        raise Untranslatable(f"the host has no rules for {_WHAT[rule.kind]} in a project")
    form = place.forms[rule.kind]
    if rule.kind == "mcp":
        server, _, tool = rule.pattern.partition("/")
        return [form.format(server=server, tool=tool)]
    if "{prefix}" in form:
        return [form.format(prefix=_prefix(decision, rule.pattern, place))]
    patterns = [rule.pattern] if rule.kind == "command" else _paths(decision, rule.pattern, place)
    return [form.format(pattern=pattern) for pattern in patterns]


def from_host(entry: str, kind: str, place: PermissionPlace) -> Rule | None:
    """`kind` is known only for a table; a list's entry shows its own."""
    if not place.forms:
        return permissions.parse(entry)
    for name, form in ((name, form) for name, form in place.forms.items() if kind in ("", name)):
        shape = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(form))
        if found := re.fullmatch(shape, entry):
            parts = found.groupdict()
            if name == "mcp":
                return permissions.parse(f"mcp__{parts['server']}__{parts['tool']}")
            pattern = parts.get("pattern") or f"{parts['prefix']} *"
            if name != "command" and place.shape == "lists" and not re.search(r"/|^\*\*$", pattern):
                pattern = f"./{pattern}"  # a bare name of ours would match in every folder
            return permissions.parse(f"{_OURS[name]}({pattern})")
    return None


def prefix_rules(rules: list[tuple[str, str]]) -> bytes:
    """Codex's rules file, from pairs of its word for a decision and a prefix."""
    lines = (
        f"prefix_rule(pattern={json.dumps(p.split(), ensure_ascii=False)}, decision={json.dumps(d)})"
        for d, p in rules
    )
    return "\n".join(["# Written by `everyagent sync` from .everyagent/config.toml.", *lines, ""]).encode()


def read_prefix_rules(text: str) -> Iterator[tuple[str, str]]:
    """The other way round, for the calls that are plain enough. Starlark parses as Python."""
    import ast

    for call in (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)):
        if getattr(call.func, "id", "") == "prefix_rule":
            given: Table = {word.arg or "": ast.literal_eval(word.value) for word in call.keywords}
            choices = [word if isinstance(word, list) else [word] for word in given.get("pattern", ())]
            for words in product(*choices) if choices and len(str(choices)) < 200 else ():
                if all(re.fullmatch(r"[^\s*]+", word) for word in words):
                    yield given.get("decision", "allow"), " ".join(words)


def _prefix(decision: str, pattern: str, place: PermissionPlace) -> str:
    prefix = pattern.removesuffix("*").strip()
    is_plain = not re.search(r"[*'\"()|&;<>$]", prefix) and not (
        place.active and re.search(place.active, prefix)
    )
    if not prefix or not is_plain or len(prefix.split()) > place.prefix_words:
        raise Untranslatable("the host matches only a command's first words")
    if decision == "allow" and not pattern.endswith("*"):
        raise Untranslatable("the host would also allow the command with any further arguments")
    if decision != "allow" and not re.search(r"[\w*]$", prefix):
        raise Untranslatable("the host matches only whole words")
    return prefix


def _paths(decision: str, pattern: str, place: PermissionPlace) -> list[str]:
    glob = permissions.project_glob(pattern)
    if not glob:
        raise Untranslatable("it is about files outside the project")
    if place.shape != "table":
        return [glob]
    # Here `*` crosses folders, which widens an allow; and the path may come absolute.
    if decision == "allow" and "*" in glob.removesuffix("**"):
        raise Untranslatable("the host's `*` also matches in subfolders")
    wild = re.sub(r"\*+/?", "*", glob.removeprefix("**/"))
    return [wild] if decision == "allow" or wild.startswith("*") else [wild, f"*/{wild}"]
