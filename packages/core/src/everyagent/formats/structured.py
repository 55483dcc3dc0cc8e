"""The one gateway to JSON, TOML and YAML files: no edit is trusted until it is parsed again."""

import json
import re
from importlib import import_module
from typing import Any, Protocol, cast

from everyagent.formats import named, text
from everyagent.formats.text import MAX_DEPTH, Unreadable
from everyagent.support.errors import UserError

Table = dict[str, Any]

_BY_SUFFIX = {"toml": "toml", "yml": "yaml", "yaml": "yaml"}
# What comes along when a config is pasted or merged, and what a parser's message does not name.
_SLIPS = {
    "\u00a0": "a no-break space",
    "\u201c": "curly quotes",
    "```": "a Markdown fence",
    "<<<<<<<": "a merge conflict marker",
}


class Format(Protocol):
    def parse(self, text: str) -> Any: ...

    def rewrite(self, text: str, old: Table, new: Table) -> str:
        """`text`, which means `old`, changed as little as will make it mean `new`."""


def read(data: bytes, path: str) -> Table:
    content = text.decode(data, path)
    try:
        return parse(content, format_of(path))
    except Unreadable as fault:
        line = "".join(content.split("\n")[fault.line - 1 : fault.line])
        causes = "".join(f"; the line has {cause}" for sign, cause in _SLIPS.items() if sign in line)
        raise Unreadable(fault.line, fault.problem + causes).within(path) from None


def write(data: bytes, path: str, new: Table) -> bytes:
    return text.edit(data, path, lambda content: rewrite(content, new, format_of(path), path))


def format_of(path: str) -> Format:
    return cast(Format, import_module(f"{__package__}.{_BY_SUFFIX.get(path.rpartition('.')[2], 'jsonc')}"))


def parse(content: str, form: Format) -> Table:
    try:
        table = form.parse(content)
    except RecursionError:
        raise text.too_deep() from None
    except ValueError as error:  # a number too long for Python
        raise Unreadable(1, str(error).partition(";")[0]) from None
    if not isinstance(table, dict):
        raise Unreadable(1, "expected keys with values at the top level")
    _check_depth(table)
    return table


def rewrite(content: str, new: Table, form: Format, path: str) -> str:
    try:
        changed = form.rewrite(content, parse(content, form), new)
        if _meaning(parse(changed, form)) == _meaning(new):
            return changed
    except Unreadable:
        pass
    raise UserError(
        f"{path} is written in a style that cannot be edited safely (anchors, or dotted keys in an inline "
        "table). Write the part that we add to in the plain way. Nothing was changed."
    )


def lookup(table: Any, key: tuple[str, ...]) -> Any:
    if listed := named.list_key(key[:1]):
        table, key = named.as_table(lookup(table, listed)), key[1:]
    for name in key:
        table = table.get(name) if isinstance(table, dict) else None
    return table


def encodable(value: Any, path: str) -> Any:
    if problem := encoding_error(value):
        raise UserError(f"{path}: {problem}. Take it out; nothing was changed.")
    return value


def encoding_error(value: Any) -> str:
    """JSON can spell half of a surrogate pair, which no UTF-8 file can hold."""
    half = re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False, skipkeys=True, default=str))
    return f"{half[0]!a} is half of a character" if half else ""


def _check_depth(table: Table) -> None:
    level: list[Any] = [table]
    for _ in range(MAX_DEPTH):
        values = (value for part in level for value in (part.values() if isinstance(part, dict) else part))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return
    raise text.too_deep()


def _meaning(value: Any) -> Any:
    """Without empty collections: in TOML, one vanishes with its last header."""
    if isinstance(value, dict):
        return {k: inner for k, v in value.items() if (inner := _meaning(v)) not in ({}, [])}
    if isinstance(value, list):
        return [_meaning(item) for item in value]
    return value
