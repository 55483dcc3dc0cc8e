"""The config's `[permissions]`: rules for commands, paths and MCP tools, written as in Claude Code.

Hooks load this to match a call, so it imports nothing heavy.
"""

import re

from everyagent.support.light_record import LightRecord

DECISIONS = ("allow", "ask", "deny")  # from the weakest to the strictest
FORMS = "Bash(COMMAND), Read(PATH), Edit(PATH) or mcp__SERVER__TOOL"
_KINDS = {"bash": "command", "read": "read", "edit": "write", "write": "write"}


class Rule(LightRecord):
    text: str  # As the user wrote it.
    kind: str  # "command", "read", "write" or "mcp".
    pattern: str  # For an MCP tool, this is `server/tool`.


def parse(text: str) -> Rule | None:
    if found := re.fullmatch(r"mcp__(.+?)(?:__(.+))?", text.strip()):
        return Rule(text, "mcp", f"{found[1]}/{found[2] or '*'}")
    found = re.fullmatch(r"(\w+)(?:\((.+)\))?", text.strip())
    if not found or found[1].lower() not in _KINDS:
        return None
    kind = _KINDS[found[1].lower()]
    if kind != "command":
        return Rule(text, kind, (found[2] or "**").strip())
    return Rule(text, kind, re.sub(r":\*$", " *", " ".join((found[2] or "*").split())))


def matches(pattern: str, text: str) -> bool:
    """`*` stands for any text. `rm -rf *` also matches the bare `rm -rf`."""
    from fnmatch import fnmatchcase

    literal = re.sub(r"[\[?]", r"[\g<0>]", pattern)
    return fnmatchcase(text, literal) or (literal.endswith(" *") and fnmatchcase(text, literal[:-2]))


def project_glob(pattern: str) -> str:
    """A path pattern as a glob from the project's root; empty if it is about files elsewhere."""
    if pattern.startswith(("//", "~")):
        return ""
    glob = pattern.removeprefix("./").removeprefix("/").removesuffix("/")
    return glob if "/" in pattern.removesuffix("/") or glob == "**" else f"**/{glob}"


def trigger_word(rule: Rule) -> str:
    """The longest plain piece of text that every call which the rule covers must hold."""
    breaks = r"[\W_]+" if rule.kind == "mcp" else r"[^A-Za-z0-9_.=-]+"
    return max(re.split(breaks, re.sub(r"\{[^}]*\}|\[[^]]*\]", "*", rule.pattern)), key=len)
