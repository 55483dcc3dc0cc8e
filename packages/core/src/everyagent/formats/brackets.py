"""Editing bracketed, comma-separated collections: JSON, TOML's inline values, YAML's flow style.

Adding a member and taking it out again gives back the same bytes.
"""

import re
from collections.abc import Callable
from typing import Any

from everyagent.formats.text import MAX_DEPTH, Unreadable, line_number, line_start, newline_of, too_deep
from everyagent.support.record import Record


class Node(Record, frozen=True):
    start: int
    end: int
    members: list[Member] | None = None  # None for a scalar


class Member(Record, frozen=True):
    key: Any  # the index, in a list
    start: int
    value: Node


class Syntax(Record, frozen=True):
    comment: str  # a regular expression
    # Text for a value or, with a key, a member. With an indent it is spread over several lines.
    render: Callable[[str | None, Any, str | None], str]
    indent: str | None = None  # set where new collections go on several lines


class _Piece(Record, frozen=True):
    """A member, with the spaces and comments around it."""

    before: str
    text: str
    after: str = ""


def kept_positions(old: list[Any], new: list[Any]) -> list[int]:
    """The members of `old` that `new` starts with; the rest of `new` is appended."""
    kept: list[int] = []
    for position, value in enumerate(old):
        if len(kept) < len(new) and value == new[len(kept)]:
            kept.append(position)
    return kept


def difference(old: Any, new: Any) -> tuple[dict[Any, Any], list[tuple[Any, Any]]]:
    """The new values of the members that stay, by key or index; and the members to add."""
    if isinstance(old, dict):
        return {k: new[k] for k in old if k in new}, [(k, v) for k, v in new.items() if k not in old]
    kept = kept_positions(old, new)
    return {position: old[position] for position in kept}, [(None, value) for value in new[len(kept) :]]


def patch(text: str, node: Node, old: Any, new: Any, syntax: Syntax) -> str:
    """The text to stand where `node` does, so that it means `new`."""
    if old == new:
        return text[node.start : node.end]
    if node.members is None or type(old) is not type(new):
        return _laid_out(syntax.render(None, new, syntax.indent), text, _margin(text, node.start))
    staying, added = difference(old, new)
    pieces, closing, trailing_comma = _take_apart(text, node, syntax)
    positions = {key: position for position, key in enumerate(new)} if isinstance(new, dict) else {}
    kept, comments = [], ""
    for member, piece in zip(node.members, pieces, strict=True):
        if member.key in staying:
            value = patch(text, member.value, old[member.key], staying[member.key], syntax)
            kept.append(
                _Piece(comments + piece.before, text[member.start : member.value.start] + value, piece.after)
            )
            comments = ""
        else:
            comments += (piece.before + piece.after).rstrip()
    spread = "\n" in pieces[-1].before if pieces else syntax.indent is not None
    for (key, _), piece in zip(
        added, _new_pieces(text, node, added, syntax, spread, first=not kept), strict=True
    ):
        kept.insert(len(kept) if key is None else positions[key], piece)
    own_line = newline_of(text) + _margin(text, node.start)
    if spread and not pieces:
        closing = own_line + closing
    elif spread and not kept and not comments:
        closing = closing.removeprefix(own_line)
    inside = _joined(kept, trailing_comma, comments + closing, own_line)
    return text[node.start] + inside + text[node.end - 1]


def _take_apart(text: str, node: Node, syntax: Syntax) -> tuple[list[_Piece], str, bool]:
    """Each member's surroundings, what stands before the closing bracket, and whether a comma does."""
    comment = syntax.comment
    following = re.compile(rf"(?:((?>(?:\s+|{comment})*))(,))?((?:[ \t]*(?:{comment}))*)")
    pieces, done, comma = [], node.start + 1, None
    for member in node.members or ():
        found = following.match(text, member.value.end, node.end - 1)
        assert found  # every part of the pattern is optional
        gap, comma, same_line = found.groups()
        pieces.append(_Piece(text[done : member.start], "", (gap or "") + same_line))
        done = found.end()
    return pieces, text[done : node.end - 1], bool(comma)


def _new_pieces(
    text: str, node: Node, added: list[tuple[Any, Any]], syntax: Syntax, spread: bool, *, first: bool
) -> list[_Piece]:
    if not spread:
        return [
            _Piece("" if first and not position else " ", syntax.render(key, value, None))
            for position, (key, value) in enumerate(added)
        ]
    deeper = _margin(text, node.start) + (syntax.indent or "")
    margin = _margin(text, node.members[-1].start) if node.members else deeper
    lines = (syntax.render(key, value, syntax.indent) for key, value in added)
    return [_Piece(newline_of(text) + margin, _laid_out(line, text, margin)) for line in lines]


def _joined(pieces: list[_Piece], trailing_comma: bool, closing: str, own_line: str) -> str:
    parts = []
    for position, piece in enumerate(pieces, 1):
        comma = "," if position < len(pieces) or trailing_comma else ""
        parts += [piece.before, piece.text + comma + piece.after]
        following = pieces[position].before if position < len(pieces) else closing
        if re.search("//|#", piece.after) and "\n" not in following:
            parts.append(own_line)  # else the comment would swallow what follows
    return "".join(parts) + closing


def _margin(text: str, position: int) -> str:
    line = text[line_start(text, position) : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _laid_out(rendered: str, text: str, margin: str) -> str:
    return rendered.replace("\n", newline_of(text) + margin)


def read_tree(text: str, start: int, tokens: re.Pattern[str], read_key: Callable[[str], Any]) -> Node:
    """The spans of the valid value at `start`. `tokens` names a `mark` or a `word` after any space."""
    stream = tokens.finditer(text, start)

    def value(token: re.Match[str], depth: int) -> Node:
        if token["word"]:
            return Node(*token.span("word"))
        if depth > MAX_DEPTH:
            raise too_deep(line_number(text, token.end()))
        members: dict[Any, Member] = {}
        while (first := next(stream))["mark"] not in ("}", "]"):
            if first["mark"] == ",":
                continue
            begins, key, opening = first.start(first.lastgroup or 0), len(members), first
            if token["mark"] == "{":
                separator = next(found for found in stream if found["mark"])
                key, opening = read_key(text[begins : separator.start()]), next(stream)
            if key in members:
                raise Unreadable(line_number(text, begins), f"{key!r} is set twice; keep one")
            members[key] = Member(key, begins, value(opening, depth + 1))
        return Node(token.start("mark"), first.end(), list(members.values()))

    return value(next(stream), 1)
