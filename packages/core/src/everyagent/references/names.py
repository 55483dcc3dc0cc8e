"""Skills, subagents and MCP servers that a text names and the setup lacks."""

import re
from collections.abc import Iterator
from functools import cached_property

from everyagent.config.docs import SERVER_NAME
from everyagent.formats.structured import Table
from everyagent.references import texts, wording
from everyagent.references.listing import Listing
from everyagent.references.markdown import Piece
from everyagent.references.model import Kind, Stale, Text
from everyagent.references.project_files import ProjectFiles

_NAME = r"([a-z][a-z0-9_-]*[a-z0-9])"
_QUOTED = rf"(?:`|\*\*)[/$@]?{_NAME}(?:`|\*\*)\**"
_PATTERNS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("skill", re.compile(rf"{_QUOTED} skill\b|\b[Ss]kill:? {_QUOTED}")),
    (
        "subagent",
        re.compile(
            rf"{_QUOTED} (?:sub-?)?agent\b|\b[Ss]ub-?agent:? {_QUOTED}|subagent_type\W+{_NAME}(?![\w:])"
        ),
    ),
    ("server", re.compile(rf"{_QUOTED} MCP server|MCP server {_QUOTED}|\bmcp__{_NAME}__")),
)
_SLASH_COMMAND = re.compile(rf"/{_NAME}(?: .*)?")
_DEFINITION = re.compile(
    r"(?:^|/)(?:([^/]+)/SKILL\.md|(?:agents?|droids|commands?|prompts)/(?:.+/)?([^/.]+)[^/]*\.(?:md|toml))$"
)
_SERVER_FILE = re.compile(r"(^|/)(\.?mcp\.json|opencode\.jsonc?|\.[\w-]+/(config\.toml|settings\.json))$")
# What hosts bring themselves.
_BUILT_IN = {
    "general-purpose",
    "claude-code-guide",
    "simplify",
    "code-review",
    "security-review",
    "review",
    "init",
    "skill-creator",
    "general",
    "explore",
    "explorer",
    "plan",
    "build",
    "worker",
    "default",
    "ide",
    SERVER_NAME,
}


class Names:
    """Checks names. Hosts start commands as skills and the reverse, so the setup's names are one set."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files

    def in_text(self, text: Text, piece: Piece) -> Iterator[Stale]:
        if piece.kind == "code" and (command := _SLASH_COMMAND.fullmatch(piece.text)):
            name, sentence = command[1], wording.sentence_with(piece.text, piece.paragraph)
            if (
                self._lacks("skill", name)
                and self._was_true_once(text, piece.line, name)
                and not wording.says_gone(sentence)
            ):
                yield Stale(text.path, piece.line, "skill", name, f"The setup no longer has `/{name}`.")
        line = text.line(piece.line)
        for kind, pattern in _PATTERNS:
            for match in pattern.finditer(line) if piece.kind in ("code", "prose") else ():
                name = match[match.lastindex or 0]
                if self._lacks(kind, name) and self._is_meant(text, kind, name, piece):
                    yield self._stale(text, piece.line, kind, name)

    def in_front_matter(self, text: Text, fields: Table) -> Iterator[Stale]:
        """A subagent lists the skills that it gets, and a command may name the subagent that runs it."""
        keys: dict[str, Kind] = {"skills": "skill", "agent": "subagent"}
        for key, kind in keys.items():
            value = fields.get(key) or []
            for name in map(str, value if isinstance(value, list) else str(value).replace(",", " ").split()):
                if (
                    re.fullmatch(_NAME, name)
                    and name not in ("agent", "ask", "edit")
                    and self._lacks(kind, name)
                ):
                    yield self._stale(text, text.line_with(f"{key}:"), kind, name)

    def _stale(self, text: Text, line: int, kind: Kind, name: str) -> Stale:
        problem = f"The setup has no {'MCP server' if kind == 'server' else kind} `{name}`."
        return Stale(text.path, line, kind, name, problem, is_certain=self._once_had(kind, name))

    def _once_had(self, kind: Kind, name: str) -> bool:
        if kind != "server":
            return name in self._removed
        history = self._files.history
        versions = (data for path in self._server_files for data in history.versions_around(path, name))
        return any(_has_word(data.decode(errors="replace"), name) for data in versions)

    def _lacks(self, kind: Kind, name: str) -> bool:
        if name in _BUILT_IN:
            return False
        if kind == "server":
            return not name.startswith(("plugin_", "claude")) and not _has_word(self._server_settings, name)
        return name not in self._defined

    def _is_meant(self, text: Text, kind: Kind, name: str, piece: Piece) -> bool:
        sentence = wording.sentence_with(name, piece.paragraph)
        if (
            wording.is_placeholder(name)
            or wording.says_gone(sentence)
            or wording.says_optional(piece.paragraph)
        ):
            return False
        if self._once_had(kind, name):
            return True
        is_doubtful = wording.raises_doubt(sentence) or re.search(
            r"(?i)plugin|global|install|built-in|personal", piece.paragraph
        )
        return texts.is_about_the_project(text.path) and not (
            is_doubtful or self._may_come_from_outside(name)
        )

    def _may_come_from_outside(self, name: str) -> bool:
        """The settings may name a plugin that has it, and a team may keep installed skills out of git."""
        return name in self._server_settings or "skills" in self._files.text(".gitignore")

    def _was_true_once(self, text: Text, line: int, name: str) -> bool:
        path = self._removed.get(name, "")
        return texts.is_text(path) and self._files.had_line(text, line, path)

    @cached_property
    def _defined(self) -> set[str]:
        """A definition goes by the name of its file or folder, and by the `name` in its front matter."""
        files = self._files
        paths = {name: path for name, path in _definitions(files.listing) if files.exists(path)}
        declared = (re.search(r"(?m)^name\s*[:=]\W*([\w-]+)", files.text(path)) for path in paths.values())
        linked = (
            path.rpartition("/")[2]
            for path in files.listing.files
            if "skills/" in path and files.tree.is_folder(path)
        )
        return {*paths, *linked, *(match[1] for match in declared if match)}

    @cached_property
    def _removed(self) -> dict[str, str]:
        files = self._files
        unstaged = {
            name: path for name, path in _definitions(files.listing) if files.is_unstaged_deletion(path)
        }
        return dict(_definitions(files.history.removed)) | unstaged

    @cached_property
    def _server_files(self) -> list[str]:
        return [path for path in self._files.listing.files if _SERVER_FILE.search(path)]

    @cached_property
    def _server_settings(self) -> str:
        return "\n".join(map(self._files.text, self._server_files))


def _definitions(listing: Listing) -> Iterator[tuple[str, str]]:
    for path in listing.files:
        if path.endswith((".md", ".toml")) and (match := _DEFINITION.search(path)):
            yield match[1] or match[2], path


def _has_word(settings: str, name: str) -> bool:
    """Whether the name is a key in JSON or TOML. In a tool's name, hosts write `_` for other characters."""
    return bool(re.search(rf"""(?im)(^|["'.]){re.sub("[_-]", ".", name)}["']?\s*[:=\].]""", settings))
