"""JSON, with comments and trailing commas."""

import json
import re
from functools import partial
from typing import Any

from everyagent.formats import brackets
from everyagent.formats.text import ParseError, apply_splices, newline_of

# The groups are atomic, so that no input can make a match backtrack.
_STRING = r'"(?>(?:[^"\\\n]+|\\.)*)"'
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
_SPACE = rf"(?>(?:\s+|{_COMMENT})*)"


def parse(text: str) -> Any:
    make_table = partial(_table_without_duplicates, text=text)
    try:
        return json.loads(text, object_pairs_hook=make_table)
    except json.JSONDecodeError:
        strict = _as_strict_json(text)
    if not strict.strip():
        return {}
    try:
        return json.loads(strict, object_pairs_hook=make_table)
    except json.JSONDecodeError as error:
        raise ParseError(error.lineno, f"not valid JSON: {error.msg}") from None


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    if re.fullmatch(_SPACE, text):
        return text + _render(None, new, "  ").replace("\n", newline_of(text)) + newline_of(text)
    root = _positions(text)
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    syntax = brackets.Syntax(_COMMENT, _render, indented[1] if indented else "  ")
    return apply_splices(text, [(root.start, root.end, brackets.patch(text, root, old, new, syntax))])


def _table_without_duplicates(pairs: list[tuple[str, Any]], text: str) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        json.loads(_as_strict_json(text))  # `_positions` needs valid text, so raise any other error first.
        _positions(text)  # This raises an error that names the repeated key and its line.
    return table


def _positions(text: str) -> brackets.Node:
    tokens = re.compile(rf"{_SPACE}(?:(?P<punctuation>[][{{}},:])|(?P<scalar>{_STRING}|[\w.+-]+))")
    return brackets.read_tree(text, 0, tokens, json.loads)


def _as_strict_json(text: str) -> str:
    """Replaces comments and trailing commas with spaces, so that line numbers stay the same."""
    # Strings are matched so that they are kept. So is the rest of an unclosed string or comment, because
    # searching inside it would take quadratic time.
    pattern = rf'({_STRING}|"[^\n]*)|{_COMMENT}|(/\*(?s:.*))|,(?={_SPACE}[]}}])'
    return re.sub(pattern, lambda match: match[1] or match[2] or re.sub(".", " ", match[0]), text)


def _render(key: str | None, value: Any, indent: str | None) -> str:
    label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    return label + json.dumps(value, indent=indent, ensure_ascii=False, default=str)
