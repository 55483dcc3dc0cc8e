"""JSON, with comments and trailing commas."""

import json
import re
from typing import Any

from everyagent.formats import brackets
from everyagent.formats.text import Unreadable, newline_of, spliced

# The groups are atomic, so that no input can make a match backtrack.
_STRING = r'"(?>(?:[^"\\\n]+|\\.)*)"'
_COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"
_SPACE = rf"(?>(?:\s+|{_COMMENT})*)"


def parse(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=lambda pairs: _unique(pairs, text))
    except json.JSONDecodeError:
        plain = _blank_extras(text)
    try:
        return (
            json.loads(plain, object_pairs_hook=lambda pairs: _unique(pairs, text)) if plain.strip() else {}
        )
    except json.JSONDecodeError as error:
        raise Unreadable(error.lineno, f"not valid JSON: {error.msg}") from None


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    if re.fullmatch(_SPACE, text):
        return text + _render(None, new, "  ").replace("\n", newline_of(text)) + newline_of(text)
    root = _tree(text)
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    syntax = brackets.Syntax(_COMMENT, _render, indented[1] if indented else "  ")
    return spliced(text, [(root.start, root.end, brackets.patch(text, root, old, new, syntax))])


def _unique(pairs: list[tuple[str, Any]], text: str) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        json.loads(_blank_extras(text))
        _tree(text)  # names the repeated key and its line
    return table


def _tree(text: str) -> brackets.Node:
    tokens = re.compile(rf"{_SPACE}(?:(?P<mark>[][{{}},:])|(?P<word>{_STRING}|[\w.+-]+))")
    return brackets.read_tree(text, 0, tokens, json.loads)


def _blank_extras(text: str) -> str:
    """Spaces in place of comments and trailing commas, so that line numbers hold."""
    # An unclosed string or comment takes the rest at once; searching on would be quadratic.
    extras = rf'({_STRING}|"[^\n]*)|{_COMMENT}|(/\*(?s:.*))|,(?={_SPACE}[]}}])'
    return re.sub(extras, lambda found: found[1] or found[2] or re.sub(".", " ", found[0]), text)


def _render(key: str | None, value: Any, indent: str | None) -> str:
    label = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    return label + json.dumps(value, indent=indent, ensure_ascii=False, default=str)
