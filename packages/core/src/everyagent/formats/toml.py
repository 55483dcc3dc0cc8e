"""Parsing and editing TOML.

tomlkit renders only new values. It would reorder the user's lines, so the edits are made in the text.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import tomli

from everyagent.formats import brackets
from everyagent.formats.text import (
    ParseError,
    Splice,
    apply_splices,
    blank_line_before,
    line_end,
    line_start,
    newline_of,
)
from everyagent.support.record import Record

_COMMENT = r"#[^\r\n]*+"
_SPACE = rf"(?>(?:\s+|{_COMMENT})*)"
_STRING = r""""(?>(?:[^"\\]+|\\.)*)"|'[^']*+\'"""
_MULTILINE_STRING = r'''"""(?>(?:[^"\\]+|\\(?s:.)|"(?!""))*)"{3,5}|\'\'\'(?s:.*?)'{3,5}'''
_KEY = rf"(?>(?:{_STRING}|[\w. \t-])+)"
_SCALAR = rf"{_MULTILINE_STRING}|{_STRING}|[\w.:+-]+(?: \d\d:[\w.:+-]+)?"
_REMOVED = object()  # In place of the new value of a key that is deleted.

KeyPath = tuple[Any, ...]


class _Statement(Record, frozen=True):
    """A `[header]` or a `key = value` pair, with the lines that it takes."""

    path: KeyPath  # The name of an array of tables is followed by an index.
    start: int
    end: int
    value: brackets.Node | None = None  # None for a header.


def parse(text: str) -> Any:
    try:
        return tomli.loads(text, parse_float=_parse_float)
    except tomli.TOMLDecodeError as error:
        raise ParseError(error.lineno, f"not valid TOML: {error.msg}") from None


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    statements = list(_statements(text))
    splices = [splice for statement in statements for splice in _changes(text, statement, old, new)]
    inline = {statement.path for statement in statements if statement.value}
    tables = []
    for path, value in _additions(old, new, (), inline):
        if sections := list(_sections(path, value)):
            tables += sections
        else:
            splices.append(_insert_pair(text, statements, path, value))
    edited = apply_splices(text, splices)
    for table in tables:
        separator = "\n" if edited else ""
        edited += (separator + table).replace("\n", newline_of(text))
    return edited


def _parse_float(literal: str) -> float:
    """Returns the same object for every NaN, so that a table which holds one equals itself."""
    return math.nan if "nan" in literal else float(literal)


def _statements(text: str) -> Iterator[_Statement]:
    header_or_key = re.compile(rf"{_SPACE}(?:(\[\[?)({_KEY})\]|({_KEY})=)")
    tokens = re.compile(rf"{_SPACE}(?:(?P<punctuation>[][{{}},=])|(?P<scalar>{_SCALAR}))")
    section: KeyPath = ()
    array_lengths: dict[KeyPath, int] = {}
    end = 0
    while match := header_or_key.match(text, end):
        bracket, header, key = match.groups()
        start = line_start(text, match.end())
        if bracket:
            section = _section_path(_key_path(header), bracket == "[[", array_lengths)
            end = line_end(text, match.end())
            yield _Statement(section, start, end)
        else:
            value = brackets.read_tree(text, match.end(), tokens, _inline_key)
            end = line_end(text, value.end)
            yield _Statement(section + _key_path(key), start, end, value)


def _section_path(names: KeyPath, is_array: bool, array_lengths: dict[KeyPath, int]) -> KeyPath:
    """Returns the path of a header. `array_lengths` counts the `[[headers]]` seen so far, and is updated."""
    path: KeyPath = ()
    for position, name in enumerate(names, 1):
        path += (name,)
        if is_array and position == len(names):
            array_lengths[path] = array_lengths.get(path, 0) + 1
        if path in array_lengths:
            path += (array_lengths[path] - 1,)
    return path


def _key_path(dotted: str) -> KeyPath:
    """Splits a dotted key. The parser does that, because the names may be quoted."""
    path, table = [], tomli.loads(f"{dotted}=0")
    while table:
        [(name, table)] = table.items()
        path.append(name)
    return tuple(path)


def _inline_key(dotted: str) -> Any:
    path = _key_path(dotted)
    return path[0] if len(path) == 1 else path


def _changes(text: str, statement: _Statement, old_table: Any, new_table: Any) -> Iterator[Splice]:
    """Yields the edit that one existing statement needs, if any."""
    old, new = _values_at(statement.path, old_table, new_table)
    node = statement.value
    if node is None:
        if not isinstance(new, dict):
            yield blank_line_before(text, statement.start), statement.end, ""
    elif new is _REMOVED:
        yield statement.start, statement.end, ""
    elif old != new:
        edited = _with_block_changed(text, node, old, new) if isinstance(old, str) else ""
        if not edited and isinstance(new, str) and text.startswith(('"""', "'''"), node.start):
            edited = _value(new, multiline=True).replace("\n", newline_of(text))  # It keeps its lines.
        syntax = brackets.Syntax(_COMMENT, _render)
        yield node.start, node.end, edited or brackets.patch(text, node, old, new, syntax)


def _values_at(path: KeyPath, old: Any, new: Any) -> tuple[Any, Any]:
    """Returns the old and the new value at a path of the old file."""
    for step in path:
        if type(old) is not type(new):
            new = _REMOVED
        elif isinstance(old, list):
            staying, _ = brackets.difference(old, new)
            new = staying.get(step, _REMOVED)
        else:
            new = new.get(step, _REMOVED)
        old = old[step]
    return old, new


def _with_block_changed(text: str, node: brackets.Node, old: str, new: str) -> str:
    """Adds or removes our marked block at the end of a string, and leaves the user's part as written.

    Returns an empty string if the change is a different one, or cannot be written between these quotes.
    """
    literal = text[node.start : node.end]
    quotes = literal[:3] if literal[:3] in ('"""', "'''") else literal[0]
    shorter, longer = sorted((old, new), key=len)
    ending = longer.removeprefix(shorter)
    if "everyagent:" not in ending:
        return ""
    if quotes[0] == '"':
        ending = ending.replace("\\", "\\\\").replace('"', '\\"')
    ending = ending.replace("\n", newline_of(text) if len(quotes) == 3 else "\\n")
    inside = literal.removesuffix(quotes)
    edited = (inside + ending if new == longer else inside.removesuffix(ending)) + quotes
    try:
        return edited if tomli.loads(f"key = {edited}")["key"] == new else ""
    except tomli.TOMLDecodeError:
        return ""


def _additions(old: Any, new: Any, path: KeyPath, inline: set[KeyPath]) -> Iterator[tuple[KeyPath, Any]]:
    """Yields the path and value of each new key. Inline values are skipped: `_changes` edits those."""
    if path in inline or old == new:
        return
    if type(old) is not type(new):
        yield path, new
    elif isinstance(new, dict):
        for name, value in new.items():
            yield from _additions(old.get(name), value, (*path, name), inline)
    elif appended := new[len(brackets.kept_positions(old, new)) :]:
        yield path, appended


def _sections(path: KeyPath, value: Any) -> Iterator[str]:
    """Yields `value` as sections with headers. Yields nothing if it belongs on one line."""
    if isinstance(value, list) and value and all(isinstance(table, dict) for table in value):
        yield from (f"[[{_dotted(path)}]]\n{_pairs(table)}" for table in value)
    elif isinstance(value, dict) and value and all(any(_sections(path, inner)) for inner in value.values()):
        for name, inner in value.items():
            yield from _sections((*path, name), inner)
    elif isinstance(value, dict):
        yield f"[{_dotted(path)}]\n{_pairs(value)}"


def _insert_pair(text: str, statements: list[_Statement], path: KeyPath, value: Any) -> Splice:
    """Returns the edit that adds a pair at the end of the deepest section that can hold it."""
    section: KeyPath = ()
    position = 0
    is_in_section = True
    for statement in statements:
        if statement.value is None:
            is_in_section = (
                len(statement.path) > len(section) and path[: len(statement.path)] == statement.path
            )
            if is_in_section:
                section = statement.path
        if is_in_section:
            position = statement.end
    line = f"{_dotted(path[len(section) :])} = {_value(value, multiline=True)}\n"
    return position, position, line.replace("\n", newline_of(text))


def _pairs(table: dict[str, Any]) -> str:
    return "".join(_render(name, value, None) + "\n" for name, value in table.items())


def _dotted(path: KeyPath) -> str:
    import tomlkit

    return ".".join(tomlkit.key(name).as_string() for name in path)


def _render(key: str | None, value: Any, _indent: str | None) -> str:
    return _value(value) if key is None else f"{_dotted((key,))} = {_value(value)}"


def _value(value: Any, *, multiline: bool = False) -> str:
    import tomlkit

    if isinstance(value, dict):
        pairs = ", ".join(_render(key, inner, None) for key, inner in value.items())
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if multiline and isinstance(value, str) and "\n" in value and "\r" not in value:
        return tomlkit.string(value, multiline=True).as_string()
    return str(tomlkit.item(value).as_string())
