"""Reading and editing JSON, TOML and YAML files. Every edit is checked by parsing its result."""

import json
import re
from typing import Any, Protocol

from everyagent.formats import named_lists, text
from everyagent.formats.text import MAX_DEPTH, ParseError
from everyagent.support.errors import UserError

Table = dict[str, Any]

# Text that gets into a config by pasting or merging. A parser's own message does not point it out.
_LIKELY_CAUSES = {
    "\u00a0": "a no-break space",
    "\u201c": "curly quotes",
    "```": "a Markdown fence",
    "<<<<<<<": "a merge conflict marker",
}


class Format(Protocol):
    def parse(self, text: str) -> Any: ...

    def rewrite(self, text: str, old: Table, new: Table) -> str:
        """Returns `text`, which parses as `old`, with the smallest edit that makes it parse as `new`."""


def read(data: bytes, path: str) -> Table:
    """Parses a file in the format that its suffix names. An error names the file and the line."""
    content = text.decode(data, path)
    try:
        return parse(content, format_of(path))
    except ParseError as error:
        line = "".join(content.split("\n")[error.line - 1 : error.line])
        causes = "".join(f"; the line has {cause}" for sign, cause in _LIKELY_CAUSES.items() if sign in line)
        raise ParseError(error.line, error.problem + causes).in_file(path) from None


def write(data: bytes, path: str, new: Table) -> bytes:
    """Returns the file `data`, which may be empty, with the smallest edit that makes it parse as `new`."""
    return text.edit(data, path, lambda content: rewrite(content, new, format_of(path), path))


def format_of(path: str) -> Format:
    """Returns the module for the file's format. It is imported here, because PyYAML is slow to load."""
    suffix = path.rpartition(".")[2]
    if suffix == "toml":
        from everyagent.formats import toml

        return toml
    if suffix in ("yml", "yaml"):
        from everyagent.formats import yaml

        return yaml
    from everyagent.formats import jsonc

    return jsonc


def parse(content: str, file_format: Format) -> Table:
    try:
        table = file_format.parse(content)
    except RecursionError:
        raise text.too_deep() from None
    except ValueError as error:  # A number has too many digits for Python.
        raise ParseError(1, str(error).partition(";")[0]) from None
    if not isinstance(table, dict):
        raise ParseError(1, "expected keys with values at the top level")
    _check_depth(table)
    return table


def rewrite(content: str, new: Table, file_format: Format, path: str) -> str:
    try:
        changed = file_format.rewrite(content, parse(content, file_format), new)
        if _without_empty(parse(changed, file_format)) == _without_empty(new):
            return changed
    except ParseError:
        pass
    raise UserError(
        f"{path} is written in a style that cannot be edited safely (anchors, or dotted keys in an inline "
        "table). Write the part that we add to in the plain way. Nothing was changed."
    )


def lookup(table: Any, key: tuple[str, ...]) -> Any:
    """Returns the value at a path of keys, or None if there is none."""
    if list_key := named_lists.list_key(key[:1]):
        table, key = named_lists.as_table(lookup(table, list_key)), key[1:]
    for name in key:
        table = table.get(name) if isinstance(table, dict) else None
    return table


def encodable(value: Any, path: str) -> Any:
    """Returns the value, or raises if it cannot be written to a file as UTF-8."""
    if problem := encoding_error(value):
        raise UserError(f"{path}: {problem}. Take it out; nothing was changed.")
    return value


def encoding_error(value: Any) -> str:
    """Returns why the value cannot be written as UTF-8, or an empty string if it can.

    An escape in JSON can stand for half of a surrogate pair, which no UTF-8 file can hold.
    """
    surrogate = re.search(
        "[\ud800-\udfff]", json.dumps(value, ensure_ascii=False, skipkeys=True, default=str)
    )
    return f"{surrogate[0]!a} is half of a character" if surrogate else ""


def _check_depth(table: Table) -> None:
    level: list[Any] = [table]
    for _ in range(MAX_DEPTH):
        values = (value for part in level for value in (part.values() if isinstance(part, dict) else part))
        level = [value for value in values if isinstance(value, dict | list)]
        if not level:
            return
    raise text.too_deep()


def _without_empty(value: Any) -> Any:
    """Drops empty tables and lists, because in TOML one disappears together with its last header."""
    if isinstance(value, dict):
        table = {key: _without_empty(inner) for key, inner in value.items()}
        return {key: inner for key, inner in table.items() if inner not in ({}, [])}
    if isinstance(value, list):
        return [_without_empty(item) for item in value]
    return value
