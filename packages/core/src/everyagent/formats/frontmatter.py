"""Markdown with YAML front matter. People often leave out quotes that YAML needs, and that is accepted."""

import json
import re

from everyagent.formats import structured, text
from everyagent.formats.structured import Table
from everyagent.formats.text import ParseError
from everyagent.support.record import Record

_OPENING = re.compile(r"\s*---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?$\n?", re.MULTILINE)
# A top-level key with a value on its line, and any indented lines that continue the value.
_PAIR = re.compile(r"^([\w-]+):[ \t]*+([^\r\n]+(?:\r?\n[ \t]+[^\r\n]*)*)", re.MULTILINE)
# The value of these keys is a string even if it looks like a list or a number: `argument-hint: [issue]`.
_TEXT_KEYS = ("name", "description", "argument-hint")
# A line whose key and value YAML reads as the text that they are, unless one of them is in _YAML_WORDS.
_PLAIN_PAIR = re.compile(r"([a-z][a-z-]{0,50}): ([A-Za-z](?:[!-9;-~]| +(?=[!\"$-~]))*)\r?")
_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off"}


class Document(Record, frozen=True):
    fields: Table
    body: str


def read(data: bytes, path: str) -> Document:
    return read_and_repair(data, path)[1]


def read_and_repair(data: bytes, path: str) -> tuple[bytes, Document]:
    """Returns the file with quotes added wherever YAML needs them, and its content."""
    content = text.decode(data, path)
    start, end, body = _boundaries(content, path)
    front_matter, fields = _repair_and_parse(content[start:end], path) if end > start else ("", {})
    if front_matter != content[start:end]:
        data = text.edit(data, path, lambda whole: whole[:start] + front_matter + whole[end:])
    return data, Document(fields, content[body:].replace("\r\n", "\n").lstrip("\n").rstrip())


def is_valid_yaml(data: bytes, path: str) -> bool:
    """Whether the front matter parses without repair. `argument-hint: [issue]` does, although as a list."""
    content = text.decode(data, path)
    start, end, _ = _boundaries(content, path)
    fields = _parse_or_none(content[start:end])
    return fields is not None and all(
        isinstance(fields.get(key), str | None) for key in ("name", "description")
    )


def write(data: bytes, path: str, document: Document) -> bytes:
    """Returns the file `data`, which may be empty, with the smallest edit that makes it `document`."""

    def change(content: str) -> str:
        start, end, body = _boundaries(content, path)
        newline, old = text.newline_of(content), read(data, path)
        front_matter = content[start:end]
        if document.fields != old.fields:
            front_matter = _repair_and_parse(front_matter, path)[0]
            front_matter = structured.rewrite(
                front_matter, document.fields, structured.format_of(".yaml"), path
            )
        # A body that starts with `---` needs empty front matter before it, or it would be taken for one.
        fenced = front_matter or start or _OPENING.match(document.body)
        head = f"---{newline}{front_matter}---{newline}" if fenced else ""
        if document.body == old.body:
            return head + content[body:]
        return head + (document.body + "\n").replace("\n", newline)

    return text.edit(data, path, change)


def _boundaries(content: str, path: str) -> tuple[int, int, int]:
    """Returns where the front matter starts and ends, and where the body starts."""
    opening = _OPENING.match(content)
    if not opening:
        return 0, 0, 0
    closing = _CLOSING.search(content, opening.end())
    if not closing:
        raise ParseError(1, "the front matter has no closing `---` line").in_file(path)
    return opening.end(), closing.start(), closing.end()


def _repair_and_parse(front_matter: str, path: str) -> tuple[str, Table]:
    """Returns the front matter as valid YAML, and its fields."""
    fields = _parse_or_none(front_matter)
    if fields is None or any(not isinstance(fields.get(key), str | None) for key in _TEXT_KEYS):
        front_matter = _PAIR.sub(_quoted_if_needed, front_matter)
        try:
            fields = structured.parse(front_matter, structured.format_of(".yaml"))
        except ParseError as error:
            raise error.in_file(path, lines_before=1) from None
    return front_matter, {str(key): value for key, value in fields.items()}


def _quoted_if_needed(pair: re.Match[str]) -> str:
    """Returns one key and its value, with quotes if YAML would refuse or misread it without."""
    key, literal = pair.groups()
    parsed = _parse_or_none(pair[0]) or {}
    if key in parsed and (key not in _TEXT_KEYS or isinstance(parsed[key], str | None)):
        return pair[0]
    if key not in _TEXT_KEYS and literal.startswith("[") and literal.count("[") > literal.count("]"):
        return pair[0]  # This list continues on the next lines, or was never closed.
    if key not in _TEXT_KEYS and re.fullmatch(r"\[[^][]*\]\s*", literal):
        return f"{key}: {json.dumps(split_commas(literal.strip()[1:-1]), ensure_ascii=False)}"
    return f"{key}: {json.dumps(' '.join(literal.split()), ensure_ascii=False)}"


def split_commas(value: str) -> list[str]:
    """Splits at commas, except inside braces or parentheses. `a, "b", c/*.{d,e}` has three items."""
    parts = re.findall(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|[^,\n])+", value)
    items = [part.strip().strip("\"'") for part in parts]
    return [item for item in items if item]


def _parse_or_none(front_matter: str) -> Table | None:
    # Most front matter is only plain text, and loading PyYAML would take a tenth of a small `sync`.
    plain = [_PLAIN_PAIR.fullmatch(line) for line in front_matter.removesuffix("\n").split("\n")]
    fields = {pair[1]: pair[2] for pair in plain if pair}
    if all(plain) and _YAML_WORDS.isdisjoint(map(str.lower, [*fields, *fields.values()])):
        return fields
    try:
        return structured.parse(front_matter, structured.format_of(".yaml"))
    except ParseError:
        return None
