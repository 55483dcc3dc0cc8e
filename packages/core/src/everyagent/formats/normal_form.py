"""Reducing a file to what a formatter such as prettier cannot change, so that two layouts compare equal."""

import json
import re

from everyagent.formats import structured
from everyagent.support.errors import UserError

_MARKDOWN_SUFFIXES = (".md", ".mdc")
SUFFIXES = (
    *_MARKDOWN_SUFFIXES,
    ".json",
    ".jsonc",
    ".toml",
    ".yaml",
    ".yml",
)  # The files that `of_file` knows.
_FENCED_CODE = re.compile(r"(?ms)^[ \t]*(`{3,}|~{3,})([^\n]*\n.*?)(?:^[ \t]*\1[ \t]*$|\Z)")
# What formatters write in more than one way, each with the one way that we compare.
_MARKDOWN_SPELLINGS = (
    (re.compile(r"(?m)^[ \t>]*(?:[-*+]|\d+[.)])[ \t]+"), "•"),  # The marker of a list item.
    (re.compile(r"(?m)^[ \t|:]*[-*_][-*_ \t|:]*$"), "—"),  # A ruler, or the line under a table's head.
    (re.compile(r"\\(?=[^\w\s]|_)"), ""),
    (re.compile(r"\b_+|_+\b"), lambda underscores: "*" * len(underscores[0])),
    (re.compile(r",(?=\s*[]}])|['\"]"), ""),  # Front matter is YAML, where these are optional.
)


def of_file(data: bytes, path: str) -> str | None:
    """Returns None for a file whose every byte may matter."""
    if path.endswith(_MARKDOWN_SUFFIXES):
        return of_markdown(data.decode("utf-8-sig", errors="surrogateescape"))
    if not path.endswith(SUFFIXES):
        return None
    try:
        return json.dumps(structured.read(data, path), default=str, skipkeys=True)
    except UserError:
        return None


def of_markdown(text: str) -> str:
    """In fenced code, white space and punctuation still count."""
    parts = _FENCED_CODE.split(text.replace("\r\n", "\n"))  # Prose, a fence, its code, prose, and so on.
    prose = map(_of_prose, parts[::3])
    code = ("\n".join(map(str.rstrip, part.splitlines())) for part in parts[2::3])
    return "\0".join([*prose, *code])


def of_javascript(data: bytes) -> str:
    """This ignores too much for any script but our own."""
    text = re.sub(r"[\s;]+", "", data.decode(errors="surrogateescape")).replace("'", '"')
    text = re.sub(r",(?=[]})])", "", text)
    return re.sub(r"\((\w+)\)=>", r"\1=>", text)


def _of_prose(text: str) -> str:
    for pattern, spelling in _MARKDOWN_SPELLINGS:
        text = pattern.sub(spelling, text)
    return "".join(text.split())
