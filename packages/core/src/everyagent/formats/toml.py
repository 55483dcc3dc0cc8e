"""TOML. tomlkit renders what is new; it is not let near the user's lines, which it would move."""

import math
import re
from collections.abc import Iterator
from typing import Any

import tomli

from everyagent.formats import brackets
from everyagent.formats.text import (
    Splice,
    Unreadable,
    blank_line_before,
    line_end,
    line_start,
    newline_of,
    spliced,
)
from everyagent.support.record import Record

_COMMENT = r"#[^\r\n]*+"
_SPACE = rf"(?>(?:\s+|{_COMMENT})*)"
_QUOTED = r""""(?>(?:[^"\\]+|\\.)*)"|'[^']*+\'"""
_LONG = r'''"""(?>(?:[^"\\]+|\\(?s:.)|"(?!""))*)"{3,5}|\'\'\'(?s:.*?)'{3,5}'''
_KEY = rf"(?>(?:{_QUOTED}|[\w. \t-])+)"
_WORD = rf"{_LONG}|{_QUOTED}|[\w.:+-]+(?: \d\d:[\w.:+-]+)?"
_GONE = object()

Path = tuple[Any, ...]


class _Statement(Record, frozen=True):
    path: Path  # with an index after the name of an array of tables
    start: int
    end: int
    value: brackets.Node | None = None  # None for a header


def parse(text: str) -> Any:
    try:
        return tomli.loads(text, parse_float=_number)
    except tomli.TOMLDecodeError as error:
        raise Unreadable(error.lineno, f"not valid TOML: {error.msg}") from None


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    statements = list(_statements(text))
    splices = [splice for statement in statements for splice in _changes(text, statement, old, new)]
    inline = {statement.path for statement in statements if statement.value}
    tables = []
    for path, value in _additions(old, new, (), inline):
        if sections := list(_sections(path, value)):
            tables += sections
        else:
            splices.append(_new_pair(text, statements, path, value))
    edited = spliced(text, splices)
    return edited + "\n".join([""] * bool(edited) + tables).replace("\n", newline_of(text))


def _number(spelling: str) -> float:
    """One shared NaN, so that a table which holds it equals itself."""
    return math.nan if "nan" in spelling else float(spelling)


def _statements(text: str) -> Iterator[_Statement]:
    opening = re.compile(rf"{_SPACE}(?:(\[\[?)({_KEY})\]|({_KEY})=)")
    tokens = re.compile(rf"{_SPACE}(?:(?P<mark>[][{{}},=])|(?P<word>{_WORD}))")
    section: Path = ()
    lengths: dict[Path, int] = {}
    end = 0
    while found := opening.match(text, end):
        value = None if found[1] else brackets.read_tree(text, found.end(), tokens, _inline_key)
        if found[1]:
            section = _section_path(_key_path(found[2]), found[1] == "[[", lengths)
        end = line_end(text, value.end if value else found.end())
        path = section + _key_path(found[3]) if value else section
        yield _Statement(path, line_start(text, found.end()), end, value)


def _section_path(names: Path, is_array: bool, lengths: dict[Path, int]) -> Path:
    path: Path = ()
    for position, name in enumerate(names, 1):
        path += (name,)
        if is_array and position == len(names):
            lengths[path] = lengths.get(path, 0) + 1
        if path in lengths:
            path += (lengths[path] - 1,)
    return path


def _key_path(dotted: str) -> Path:
    path, table = [], tomli.loads(f"{dotted}=0")
    while table:
        [(name, table)] = table.items()
        path.append(name)
    return tuple(path)


def _inline_key(dotted: str) -> Any:
    path = _key_path(dotted)
    return path[0] if len(path) == 1 else path


def _changes(text: str, statement: _Statement, old: Any, new: Any) -> Iterator[Splice]:
    for step in statement.path:
        if type(old) is not type(new):
            new = _GONE
        else:
            new = (brackets.difference(old, new)[0] if isinstance(old, list) else new).get(step, _GONE)
        old = old[step]
    if statement.value is None:
        if not isinstance(new, dict):
            yield blank_line_before(text, statement.start), statement.end, ""
    elif new is _GONE:
        yield statement.start, statement.end, ""
    elif (
        isinstance(old, str) and old != new and (edited := _with_new_ending(text, statement.value, old, new))
    ):
        yield statement.value.start, statement.value.end, edited
    elif old != new:
        node = statement.value
        yield node.start, node.end, brackets.patch(text, node, old, new, brackets.Syntax(_COMMENT, _render))


def _with_new_ending(text: str, node: brackets.Node, old: str, new: str) -> str:
    """The string at `node`, spelled as it is, with only our marked block at its end added or taken out.

    Returns nothing if the change is another, or cannot be spelled between these quotes.
    """
    spelling = text[node.start : node.end]
    quotes = spelling[:3] if spelling[:3] in ('"""', "'''") else spelling[0]
    shorter, longer = sorted((old, new), key=len)
    ending = longer.removeprefix(shorter)
    if "everyagent:" not in ending:
        return ""
    if quotes[0] == '"':
        ending = ending.replace("\\", "\\\\").replace('"', '\\"')
    ending = ending.replace("\n", newline_of(text) if len(quotes) == 3 else "\\n")
    inside = spelling.removesuffix(quotes)
    edited = (inside + ending if new == longer else inside.removesuffix(ending)) + quotes
    try:
        return edited if tomli.loads(f"key = {edited}")["key"] == new else ""
    except tomli.TOMLDecodeError:
        return ""


def _additions(old: Any, new: Any, path: Path, inline: set[Path]) -> Iterator[tuple[Path, Any]]:
    if path in inline or old == new:
        return
    if type(old) is not type(new):
        yield path, new
    elif isinstance(new, dict):
        for name, value in new.items():
            yield from _additions(old.get(name), value, (*path, name), inline)
    elif appended := new[len(brackets.kept_positions(old, new)) :]:
        yield path, appended


def _sections(path: Path, value: Any) -> Iterator[str]:
    """`value` under headers; nothing where it belongs on one line."""
    if isinstance(value, list) and value and all(isinstance(table, dict) for table in value):
        yield from (f"[[{_dotted(path)}]]\n{_pairs(table)}" for table in value)
    elif isinstance(value, dict) and value and all(any(_sections(path, inner)) for inner in value.values()):
        for name, inner in value.items():
            yield from _sections((*path, name), inner)
    elif isinstance(value, dict):
        yield f"[{_dotted(path)}]\n{_pairs(value)}"


def _new_pair(text: str, statements: list[_Statement], path: Path, value: Any) -> Splice:
    """After the last pair of the deepest section that can hold it."""
    section: Path = ()
    position, inside = 0, True
    for statement in statements:
        if statement.value is None:
            inside = len(statement.path) > len(section) and path[: len(statement.path)] == statement.path
            section = statement.path if inside else section
        position = statement.end if inside else position
    line = f"{_dotted(path[len(section) :])} = {_value(value, multiline=True)}\n"
    return position, position, line.replace("\n", newline_of(text))


def _pairs(table: dict[str, Any]) -> str:
    return "".join(_render(name, value, None) + "\n" for name, value in table.items())


def _dotted(path: Path) -> str:
    import tomlkit

    return ".".join(tomlkit.key(name).as_string() for name in path)


def _render(key: str | None, value: Any, _indent: str | None) -> str:
    return _value(value) if key is None else f"{_dotted((key,))} = {_value(value)}"


def _value(value: Any, *, multiline: bool = False) -> str:
    import tomlkit

    if isinstance(value, dict):
        return "{ " + ", ".join(_render(k, v, None) for k, v in value.items()) + " }" if value else "{}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if multiline and isinstance(value, str) and "\n" in value and "\r" not in value:
        return tomlkit.string(value, multiline=True).as_string()
    return str(tomlkit.item(value).as_string())
