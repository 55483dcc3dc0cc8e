"""Translating a permission rule to a host's dialect, and back.

If the host cannot match exactly the same calls, it gets a rule that allows fewer or denies more.
"""

import json
import re
from collections.abc import Collection, Iterator
from itertools import product

from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import PermissionPlace
from everyagent.sync.features.translation import Untranslatable

_ANY_ARGUMENTS = "the host would also allow the command with any further arguments"
_KIND_IN_WORDS = {
    "command": "commands",
    "read": "reading",
    "write": "writing",
    "fetch": "fetching web pages",
    "search": "searching the web",
    "mcp": "MCP tools",
}


def to_host(
    decision: str, rule: Rule, place: PermissionPlace, existing: Collection[object] = ()
) -> list[str]:
    """Returns the rule as items for the host's list, or as patterns for its table.

    If `existing` has the rule in another spelling, that is among them, so that it stays.
    """
    if decision not in place.decisions:
        raise Untranslatable(f"the host has no `{decision}` rules in a project")
    if place.is_reference:
        return _for_claude(decision, rule, existing)
    _check_portable(decision, rule)
    if not place.forms:
        return _in_borrowed_syntax(decision, rule, place, existing)
    if rule.kind not in place.forms:
        raise Untranslatable(f"the host has no rules for {_KIND_IN_WORDS[rule.kind]} in a project")
    form = place.forms[rule.kind]
    if rule.kind == "mcp":
        server, _, tool = rule.pattern.partition("/")
        return [form.format(server=server, tool=tool)]
    if rule.kind in ("fetch", "search"):
        return [_web_rule(rule.pattern, form, place)]
    if "{prefix}" in form:
        return _command_rules(decision, rule.pattern, place, existing)
    patterns = [rule.pattern] if rule.kind == "command" else _path_patterns(decision, rule.pattern, place)
    return [form.format(pattern=pattern) for pattern in patterns]


def with_implied(decision: str, rule: Rule, place: PermissionPlace) -> list[Rule]:
    """In Claude Code, a file that may not be read may not be edited. Other hosts need a rule for that."""
    if place.is_reference or (decision, rule.kind) != ("deny", "read"):
        return [rule]
    return [rule, Rule(f"Edit({rule.pattern})", "write", rule.pattern)]


def from_host(entry: str, kind: str, place: PermissionPlace) -> Rule | None:
    """Reads a host's rule. Returns None if we have no rule of its form.

    For a table, `kind` is the kind of rule that the table holds. For a list it is empty.
    """
    if not place.forms:
        is_prefix = not place.is_reference and re.fullmatch(r"Bash\([^*]+\)", entry)
        return permissions.parse(f"{entry[:-1]} *)" if is_prefix else entry)
    for form_kind, form in place.forms.items():
        if kind and kind != form_kind:
            continue
        form_regex = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.+?)", re.escape(form))  # `{name}` becomes a group.
        if match := re.fullmatch(form_regex, entry):
            return permissions.parse(_our_text(form_kind, match.groupdict(), place))
    return None


def _our_text(kind: str, parts: dict[str, str], place: PermissionPlace) -> str:
    if kind == "mcp":
        return f"mcp__{parts['server']}__{parts['tool']}"
    if "prefix" in parts:
        return f"Bash({parts['prefix']} {parts.get('pattern', '*')})"
    tool, pattern = permissions.TOOLS[kind], parts.get("pattern")
    if not pattern:
        return tool
    if (
        kind in permissions.PATH_KINDS
        and place.shape == "lists"
        and permissions.project_glob(pattern) == f"**/{pattern}"
    ):
        pattern = f"/{pattern}"  # In our format, it would match in every folder.
    return f"{tool}(domain:{pattern})" if kind == "fetch" else f"{tool}({pattern})"


def _check_portable(decision: str, rule: Rule) -> None:
    if rule.kind == "parameter":
        raise Untranslatable("only Claude Code has rules about a tool's arguments")
    if rule.is_exception:
        raise Untranslatable("the host's rules have no exceptions")
    is_any_server = rule.kind == "mcp" and "*" in rule.pattern.partition("/")[0]
    if decision == "allow" and (is_any_server or _is_for_write_tool(rule)):
        raise Untranslatable("it would allow more than it does in Claude Code")


def _is_for_write_tool(rule: Rule) -> bool:
    return rule.text.strip().lower().startswith("write")


def _for_claude(decision: str, rule: Rule, existing: Collection[object]) -> list[str]:
    """Claude Code accepts `Write(PATH)` and `bash(...)`, but consults only `Edit(PATH)` and `Bash(...)`."""
    text = rule.text.strip()
    if rule.kind not in permissions.TOOLS or text == "Write":
        return [text]
    effective = re.sub(r"^\w+", permissions.TOOLS[rule.kind], text)
    if decision == "allow" and (text in existing or _is_for_write_tool(rule)):
        return [text]
    return list(dict.fromkeys([text, effective])) if text in existing else [effective]


def _in_borrowed_syntax(
    decision: str, rule: Rule, place: PermissionPlace, existing: Collection[object]
) -> list[str]:
    """These hosts write rules as Claude Code does. But a command is a prefix, and a path is a plain glob."""
    text = rule.text.strip()
    if decision == "allow" and text in existing:
        return [text]
    if rule.kind == "command":
        if decision == "allow" and not rule.pattern.endswith("*"):
            raise Untranslatable(_ANY_ARGUMENTS)
        as_prefix = f"Bash({rule.pattern.removesuffix(' *')})"
        if as_prefix in existing and text not in existing:
            return [as_prefix]
    if rule.kind not in permissions.PATH_KINDS or permissions.project_glob(rule.pattern) in ("", "**"):
        return _for_claude(decision, rule, existing)
    globs = [
        f"{permissions.TOOLS[rule.kind]}({glob})" for glob in _path_patterns(decision, rule.pattern, place)
    ]
    return list(dict.fromkeys([text, *globs])) if text in existing else globs


def _web_rule(domain: str, form: str, place: PermissionPlace) -> str:
    if "{pattern}" not in form and domain != "*":
        raise Untranslatable("the host has one answer for all of the web")
    if "*" in (domain.removeprefix("*") if place.has_subdomain_wildcard else domain) and "{pattern}" in form:
        raise Untranslatable("the host has no such wildcard in a domain")
    return form.format(pattern=domain)


def _command_rules(
    decision: str, pattern: str, place: PermissionPlace, existing: Collection[object]
) -> list[str]:
    program, _, arguments = pattern.partition(" ")
    form = place.forms.get("arguments", "")
    in_full = form.format(prefix=program, pattern=arguments)
    if not (form and arguments) or (arguments == "*" and in_full not in existing):
        return [place.forms["command"].format(prefix=_command_prefix(decision, pattern, place))]
    if not re.fullmatch(r"[\w./-]+ [\w./*= -]+", pattern):
        raise Untranslatable("the host may take some of its characters for a pattern")
    if decision != "allow" and arguments.endswith(" *"):  # `git push *` also matches `git push`.
        return [form.format(prefix=program, pattern=arguments.removesuffix(" *")), in_full]
    return [in_full]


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
        raise Untranslatable(_ANY_ARGUMENTS)
    if decision != "allow" and not re.search(r"[\w*]$", prefix):
        raise Untranslatable("the host matches only whole words")
    return prefix


def _path_patterns(decision: str, pattern: str, place: PermissionPlace) -> list[str]:
    glob = permissions.project_glob(pattern, decision)
    if not glob:
        raise Untranslatable("it is about files outside the project")
    globs = [glob]
    # A rule for a folder covers what is in it. A name with a dot is taken for a file's, to keep lists short.
    if pattern.endswith("/"):
        globs = [f"{glob}/**"]
    elif decision != "allow" and not glob.endswith("**") and "." not in glob.rpartition("/")[2]:
        globs.append(f"{glob}/**")
    if place.shape != "table":
        return globs
    return list(dict.fromkeys(wildcard for glob in globs for wildcard in _wildcards(decision, glob)))


def _wildcards(decision: str, glob: str) -> list[str]:
    """In a table, `*` also matches `/`. An `allow` would then cover more files than its source does."""
    if decision == "allow" and "*" in glob.removesuffix("**"):
        raise Untranslatable("the host's `*` also matches in subfolders")
    wildcard = re.sub(r"(\*\*/|\*)+", "*", glob.removeprefix("**/"))
    if decision == "allow":
        return [wildcard]
    wildcard = re.sub(r"\[[^]]*\]", "?", wildcard)  # It has no sets of characters.
    if wildcard.startswith("*"):
        return [wildcard]
    return [wildcard, f"*/{wildcard}"]  # The second pattern catches the same file by its absolute path.
