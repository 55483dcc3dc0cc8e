"""The config's `[permissions]`: rules for commands, paths and MCP tools, written as in Claude Code.

Hooks load this to match a call, so it imports nothing heavy.
"""

import re

from everyagent.support.light_record import LightRecord

DECISIONS = ("allow", "ask", "deny")  # from the weakest to the strictest
FORMS = "Bash(COMMAND), Read(PATH), Edit(PATH) or mcp__SERVER__TOOL"
_KIND_BY_TOOL = {"bash": "command", "read": "read", "edit": "write", "write": "write"}


class Rule(LightRecord):
    text: str  # As the user wrote it.
    kind: str  # "command", "read", "write" or "mcp".
    pattern: str  # For an MCP tool, this is `server/tool`.


def parse(text: str) -> Rule | None:
    """Returns None if the text has none of the `FORMS`."""
    if match := re.fullmatch(r"mcp__(.+?)(?:__(.+))?", text.strip()):
        return Rule(text, "mcp", f"{match[1]}/{match[2] or '*'}")
    match = re.fullmatch(r"(\w+)(?:\((.+)\))?", text.strip())
    if not match or match[1].lower() not in _KIND_BY_TOOL:
        return None
    kind = _KIND_BY_TOOL[match[1].lower()]
    if kind != "command":
        return Rule(text, kind, (match[2] or "**").strip())
    command = " ".join((match[2] or "*").split())
    return Rule(text, kind, re.sub(r":\*$", " *", command))  # `git:*` is the older way to write `git *`.


def matches(pattern: str, text: str) -> bool:
    """Whether a command or MCP tool matches. `*` is any text, and `rm -rf *` also matches `rm -rf`."""
    from fnmatch import fnmatchcase

    literal = re.sub(r"[\[?]", r"[\g<0>]", pattern)
    return fnmatchcase(text, literal) or (literal.endswith(" *") and fnmatchcase(text, literal[:-2]))


def project_glob(pattern: str) -> str:
    """Converts a path pattern to a glob from the project's root. It is empty for files elsewhere."""
    if pattern.startswith(("//", "~")):
        return ""
    glob = pattern.removeprefix("./").removeprefix("/").removesuffix("/")
    is_bare_name = "/" not in pattern.removesuffix("/") and glob != "**"
    return f"**/{glob}" if is_bare_name else glob  # As in `.gitignore`, a bare name matches in any folder.


def trigger_word(rule: Rule) -> str:
    """Returns the longest word that every call which matches the rule must contain.

    A call without that word can be let through without being parsed.
    """
    separators = r"[\W_]+" if rule.kind == "mcp" else r"[^A-Za-z0-9_.=-]+"
    without_alternatives = re.sub(r"\{[^}]*\}|\[[^]]*\]", "*", rule.pattern)
    return max(re.split(separators, without_alternatives), key=len)
