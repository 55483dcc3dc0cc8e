"""Rewriting a text for the throwaway copy, with the same words but nothing that a host would run."""

import re
from typing import Any

from everyagent.formats import frontmatter, structured
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.support.errors import UserError

# Any other field could hold a hook, a server or a command, so it stays only if its value is one plain word.
_SAFE_FIELDS = {
    *("name", "description", "argument-hint", "prompt", "developer_instructions"),
    *("paths", "globs", "applyTo", "tools", "permission"),
}
# The spot in !`command`, !{command} or ```! at which a space stops hosts from running the command.
_INLINE_COMMAND = re.compile(r"(?<=!)(?=[`{])|(?<=```)(?=!)")
# The start of a script, or of front matter that names its language, which may be JavaScript.
_PROGRAM_START = re.compile(r"[\ufeff\s]*(#!|---[^\S\n]*[^\s-])")


def sanitize(data: bytes, path: str) -> bytes:
    """Disables anything in the text that a host would execute.

    A safe text keeps its exact bytes and so its encoding, because a host may trip over those.
    """
    content = data.decode(errors="surrogateescape")
    try:
        if path.endswith(".toml"):
            table = structured.read(data, path)
            fields = _safe_fields(table)
            return data if fields == table else structured.write(b"", path, fields)
        if _PROGRAM_START.match(content):
            content = _with_header_disabled(content)
        elif content.lstrip("\ufeff \t\r\n").startswith("---"):
            document = frontmatter.read(data, path)
            fields = _safe_fields(document.fields)
            if fields != document.fields:
                content = frontmatter.write(b"", path, Document(fields, document.body)).decode()
    except UserError:
        content = _with_header_disabled(content)
    return _INLINE_COMMAND.sub(" ", content).encode(errors="surrogateescape")


def is_plain_word(value: Any) -> bool:
    return not isinstance(value, dict | list) and bool(re.fullmatch(r"[\w.-]*", str(value)))


def _with_header_disabled(content: str) -> str:
    """After a leading dot, no host finds a shebang, front matter or a TOML table."""
    return f".{content}"


def _safe_fields(fields: Table) -> Table:
    return {
        key: _INLINE_COMMAND.sub(" ", value) if isinstance(value, str) else value
        for key, value in fields.items()
        if key in _SAFE_FIELDS or is_plain_word(value)
    }
