"""The config's `[permissions]`: rules for commands, paths, the web and MCP tools, as Claude Code means them.

Hooks load this to match a call, so it imports nothing heavy.
"""

import re
from unicodedata import normalize

from everyagent.support.light_record import LightRecord

DECISIONS = ("allow", "ask", "deny")  # from the weakest to the strictest
FORMS = "Bash(COMMAND), Read(PATH), Edit(PATH), WebFetch(domain:HOST), WebSearch or mcp__SERVER__TOOL"
# Claude Code's tool for each kind of rule.
TOOLS = {"command": "Bash", "read": "Read", "write": "Edit", "fetch": "WebFetch", "search": "WebSearch"}
PATH_KINDS = ("read", "write")
_KIND_BY_TOOL = {tool.lower(): kind for kind, tool in TOOLS.items()} | {"write": "write"}
_SHELL_PARAMETER = r"(run_in_background|dangerouslyDisableSandbox) ?:.*"


class Rule(LightRecord):
    text: str  # As the user wrote it.
    kind: str  # A key of `TOOLS`, "mcp", or "parameter" for a rule about one argument of a tool.
    pattern: str  # For an MCP tool, this is `server/tool`.

    @property
    def is_exception(self) -> bool:
        """As in `.gitignore`, `Read(!.env.example)` takes files out of the rules before it."""
        return self.kind in PATH_KINDS and self.pattern.startswith("!")


def parse(text: str) -> Rule | None:
    """Returns None if the text has none of the `FORMS`."""
    if match := re.fullmatch(r"mcp__(.+?)(?:__(.+))?", text.strip()):
        return Rule(text, "parameter" if "(" in text else "mcp", f"{match[1]}/{match[2] or '*'}")
    match = re.fullmatch(r"(\w+)(?:\((.+)\))?", text.strip())
    if not match or match[1].lower() not in _KIND_BY_TOOL:
        return None
    kind, specifier = _KIND_BY_TOOL[match[1].lower()], (match[2] or "").strip()
    if kind in PATH_KINDS:
        return Rule(text, kind, specifier or "**")
    if kind == "command":
        command = " ".join(specifier.split()) or "*"
        if re.fullmatch(_SHELL_PARAMETER, command):
            return Rule(text, "parameter", command)
        return Rule(text, kind, re.sub(r":\*$", " *", command))  # `git:*` is the older way to write `git *`.
    if kind == "fetch" and (domain := re.fullmatch(r"domain:\s*([\w.*-]+)", specifier)):
        return Rule(text, kind, domain[1].lower().rstrip("."))
    return None if specifier else Rule(text, kind, "*")


def matches(rule: Rule, target: str) -> bool:
    """Whether a command line, a web host's name or an MCP `server/tool` matches. `*` is any text."""
    pattern = rule.pattern
    if rule.kind == "fetch" and pattern != "*":
        return _matches_domain(pattern, target)
    if rule.kind == "mcp":  # In a tool's name, Claude Code writes `_` for a dot or a space.
        pattern, target = (re.sub(r"[^\w*/-]", "_", text) for text in (pattern, target))
    elif pattern.endswith(" *") and pattern.count("*") == 1:
        target += " "  # `git push *` also matches `git push`.
    return _matches_text(pattern, target)


def _matches_domain(pattern: str, host: str) -> bool:
    """A `*` stays between two dots, except that `*.example.com` covers subdomains at any depth."""
    wanted, labels = pattern.split("."), host.split(".")
    if wanted[0] == "*":
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(map(_matches_text, wanted, labels, strict=True))


def _matches_text(pattern: str, text: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def project_glob(pattern: str, decision: str = "deny") -> str:
    """Converts a path pattern to a glob from the project's root. It is empty for files elsewhere."""
    if pattern.startswith(("//", "~")):
        return ""
    glob = pattern.removeprefix("./").removesuffix("/")
    if pattern.startswith("/"):
        return glob[1:] or "**"
    # As in `.gitignore`, a bare name matches in any folder. Unless it allows, so do `./name` and `name/**`.
    name = pattern.removesuffix("/") if decision == "allow" else glob.removesuffix("/**")
    return f"**/{glob}" if "/" not in name and name != "**" else glob


def trigger_word(rule: Rule) -> str:
    """Returns the longest word that every call which matches the rule must contain.

    A call without that word can be let through without being parsed.
    """
    separators = r"[\W_]+" if rule.kind == "mcp" else r"[^A-Za-z0-9_.=-]+"
    without_alternatives = re.sub(r"\{[^}]*\}|\[[^]]*\]", "*", normalize("NFC", rule.pattern))
    return max(re.split(separators, without_alternatives), key=len)
