"""Markdown with YAML front matter, read the way that people type it."""

import json
import re
from typing import Any

from everyagent.formats import structured, text
from everyagent.formats.structured import Table
from everyagent.formats.text import Unreadable
from everyagent.support.record import Record

_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?$\n?", re.MULTILINE)
# A top-level key with a value on its line, and the indented lines that carry the value on.
_PAIR = re.compile(r"^([\w-]+):[ \t]*+([^\r\n]+(?:\r?\n[ \t]+[^\r\n]*)*)", re.MULTILINE)
# These hold text even when it looks like a list or a number: `argument-hint: [issue]`.
_TEXT_KEYS = ("name", "description", "argument-hint")


class Document(Record, frozen=True):
    fields: Table
    body: str


def read(data: bytes, path: str) -> Document:
    return read_and_repair(data, path)[1]


def read_and_repair(data: bytes, path: str) -> tuple[bytes, Document]:
    """Also gives the file with quotes wherever its front matter needs them to be valid YAML."""
    content = text.decode(data, path)
    start, end, body = _parts(content, path)
    front, fields = _fields(content[start:end], path) if end > start else ("", {})
    if front != content[start:end]:
        data = text.edit(data, path, lambda ended: ended[:start] + front + ended[end:])
    return data, Document(fields, content[body:].replace("\r\n", "\n").lstrip("\n").rstrip())


def is_valid_yaml(data: bytes, path: str) -> bool:
    """Whether the front matter parses as it stands. `argument-hint: [issue]` does, although as a list."""
    content = text.decode(data, path)
    start, end, _ = _parts(content, path)
    fields = _try(content[start:end])
    return fields is not None and all(
        isinstance(fields.get(key), str | None) for key in ("name", "description")
    )


def write(data: bytes, path: str, document: Document) -> bytes:
    """The file `data`, which may be empty, changed as little as will make it say `document`."""

    def change(content: str) -> str:
        start, end, body = _parts(content, path)
        newline, old = text.newline_of(content), read(data, path)
        front = content[start:end]
        if document.fields != old.fields:
            front = _fields(front, path)[0]
            front = structured.rewrite(front, document.fields, structured.format_of(".yaml"), path)
        fenced = front or start or _OPENING.match(document.body)
        head = f"---{newline}{front}---{newline}" if fenced else ""
        same = document.body == old.body
        return head + (content[body:] if same else (document.body + "\n").replace("\n", newline))

    return text.edit(data, path, change)


def _parts(content: str, path: str) -> tuple[int, int, int]:
    """Where the front matter starts and ends, and where the body starts."""
    opening = _OPENING.match(content)
    if not opening:
        return 0, 0, 0
    closing = _CLOSING.search(content, opening.end())
    if not closing:
        raise Unreadable(1, "the front matter has no closing `---` line").within(path)
    return opening.end(), closing.start(), closing.end()


def _fields(front: str, path: str) -> tuple[str, Table]:
    """The front matter as valid YAML, and what it says."""
    fields = _try(front)
    if fields is None or any(not isinstance(fields.get(key), str | None) for key in _TEXT_KEYS):
        front = _PAIR.sub(_quoted_if_needed, front)
        try:
            fields = structured.parse(front, structured.format_of(".yaml"))
        except Unreadable as fault:
            raise fault.within(path, lines_before=1) from None
    return front, {str(key): value for key, value in fields.items()}


def _quoted_if_needed(pair: re.Match[str]) -> str:
    key, spelling = pair.groups()
    value: Any = (_try(pair[0]) or {}).get(key, ...)
    if value is not ... and (key not in _TEXT_KEYS or isinstance(value, str | None)):
        return pair[0]
    if key not in _TEXT_KEYS and spelling.startswith("[") and spelling.count("[") > spelling.count("]"):
        return pair[0]  # a list that goes on below, or was never closed
    if key not in _TEXT_KEYS and re.fullmatch(r"\[[^][]*\]\s*", spelling):
        return f"{key}: {json.dumps(split_commas(spelling.strip()[1:-1]), ensure_ascii=False)}"
    return f"{key}: {json.dumps(' '.join(spelling.split()), ensure_ascii=False)}"


def split_commas(words: str) -> list[str]:
    """`a, "b", c/*.{d,e}` is three: a comma inside braces or parentheses does not split."""
    parts = re.findall(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|[^,\n])+", words)
    return [word for part in parts if (word := part.strip().strip("\"'"))]


def _try(front: str) -> Table | None:
    try:
        return structured.parse(front, structured.format_of(".yaml"))
    except Unreadable:
        return None
