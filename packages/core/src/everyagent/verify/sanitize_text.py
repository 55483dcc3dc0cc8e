"""A text for the throwaway copy, with the same words but nothing that a host would run."""

import re
from typing import Any

from everyagent.formats import frontmatter, structured
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.support.errors import UserError

# Other keys may hold hooks, servers or a command for a password, so they stay only with one plain word.
_TEXTS = ("name", "description", "argument-hint", "prompt", "developer_instructions")
_KNOWN = {*_TEXTS, "paths", "globs", "applyTo", "tools", "permission"}
_COMMAND = re.compile(r"(?<=!)(?=[`{])|(?<=```)(?=!)")
# A script; or front matter that names its language, which may be JavaScript.
_PROGRAM = re.compile(r"[\ufeff\s]*(#!|---[^\S\n]*[^\s-])")


def text(data: bytes, path: str) -> bytes:
    """The same bytes if they are harmless, since a host may trip over just those."""
    content = data.decode(errors="surrogateescape")
    try:
        if path.endswith(".toml"):
            table = structured.read(data, path)
            return data if (safe := _harmless(table)) == table else structured.write(b"", path, safe)
        if _PROGRAM.match(content):
            content = f".{content}"
        elif content.lstrip("\ufeff \t\r\n").startswith("---"):
            document = frontmatter.read(data, path)
            if (safe := _harmless(document.fields)) != document.fields:
                content = frontmatter.write(b"", path, Document(safe, document.body)).decode()
    except UserError:
        content = f".{content}"  # no host finds front matter, or a table, in it now
    return _COMMAND.sub(" ", content).encode(errors="surrogateescape")


def _harmless(fields: Table) -> Table:
    return {
        key: _COMMAND.sub(" ", value) if isinstance(value, str) else value
        for key, value in fields.items()
        if key in _KNOWN or is_word(value)
    }


def is_word(value: Any) -> bool:
    return not isinstance(value, dict | list) and bool(re.fullmatch(r"[\w.-]*", str(value)))
