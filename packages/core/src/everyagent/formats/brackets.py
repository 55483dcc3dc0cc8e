"""Editing bracketed, comma-separated collections: JSON, TOML's inline values, YAML's flow style.

Adding a member and taking it out again gives back the same bytes.
"""

import re
from collections.abc import Callable
from typing import Any

from everyagent.formats.text import MAX_DEPTH, ParseError, line_number, line_start, newline_of, too_deep
from everyagent.support.record import Record


class Node(Record, frozen=True):
    """Where a value is in the text."""

    start: int
    end: int
    members: list[Member] | None = None  # None for a scalar.


class Member(Record, frozen=True):
    """One key of a table with its value, or one item of a list."""

    key: Any  # In a list, this is the index.
    start: int
    value: Node


class Syntax(Record, frozen=True):
    """What differs between the formats."""

    comment: str  # A regular expression for a comment.
    # Takes a key or None, a value, and an indent or None for one line. Returns the text of that member.
    render: Callable[[str | None, Any, str | None], str]
    indent: str | None = None  # None if new collections are written on one line.


class _MemberText(Record, frozen=True):
    """A member's text without its comma, and the spaces and comments around it."""

    before: str
    text: str
    after: str = ""


def kept_positions(old: list[Any], new: list[Any]) -> list[int]:
    """Returns the positions of the items of `old` that `new` starts with. The rest of `new` is appended."""
    kept: list[int] = []
    for position, value in enumerate(old):
        if len(kept) < len(new) and value == new[len(kept)]:
            kept.append(position)
    return kept


def difference(old: Any, new: Any) -> tuple[dict[Any, Any], list[tuple[Any, Any]]]:
    """Compares two tables, or two lists.

    Returns the new value of each member that stays, by key or index, and the keys and values to add.
    An item to add to a list has None for its key.
    """
    if isinstance(old, dict):
        staying = {key: new[key] for key in old if key in new}
        return staying, [(key, value) for key, value in new.items() if key not in old]
    kept = kept_positions(old, new)
    return {position: old[position] for position in kept}, [(None, value) for value in new[len(kept) :]]


def patch(text: str, node: Node, old: Any, new: Any, syntax: Syntax) -> str:
    """Returns the replacement for the text of `node` that changes its value from `old` to `new`."""
    if old == new:
        return text[node.start : node.end]
    if node.members is None or type(old) is not type(new):
        return _indented(syntax.render(None, new, syntax.indent), text, _indent_at(text, node.start))
    staying, added = difference(old, new)
    old_members, closing, has_trailing_comma = _split(text, node, syntax)
    members = []
    orphaned_comments = ""  # The comments around removed members. They move to whatever comes next.
    for member, old_text in zip(node.members, old_members, strict=True):
        if member.key in staying:
            label = text[member.start : member.value.start]
            value = patch(text, member.value, old[member.key], staying[member.key], syntax)
            members.append(_MemberText(orphaned_comments + old_text.before, label + value, old_text.after))
            orphaned_comments = ""
        else:
            orphaned_comments += (old_text.before + old_text.after).rstrip()
    is_multiline = "\n" in old_members[-1].before if old_members else syntax.indent is not None
    if is_multiline:
        new_members = _on_own_lines(text, node, added, syntax)
    else:
        new_members = _on_same_line(added, syntax, is_first=not members)
    positions = {key: position for position, key in enumerate(new)} if isinstance(new, dict) else {}
    for (key, _), new_member in zip(added, new_members, strict=True):
        members.insert(len(members) if key is None else positions[key], new_member)
    line_break = newline_of(text) + _indent_at(text, node.start)
    if is_multiline and not old_members:
        closing = line_break + closing
    elif is_multiline and not members and not orphaned_comments:
        closing = closing.removeprefix(line_break)
    inside = _join(members, has_trailing_comma, orphaned_comments + closing, line_break)
    return text[node.start] + inside + text[node.end - 1]


def _split(text: str, node: Node, syntax: Syntax) -> tuple[list[_MemberText], str, bool]:
    """Returns the text around each member, that before the closing bracket, and if a comma trails."""
    comment = syntax.comment
    # After a value: spaces and comments up to a comma, if there is one; then comments on the same line.
    after_value = re.compile(rf"(?:((?>(?:\s+|{comment})*))(,))?((?:[ \t]*(?:{comment}))*)")
    members = []
    position = node.start + 1
    comma = None
    for member in node.members or ():
        match = after_value.match(text, member.value.end, node.end - 1)
        assert match  # Every part of the pattern is optional.
        before_comma, comma, same_line = match.groups()
        members.append(_MemberText(text[position : member.start], "", (before_comma or "") + same_line))
        position = match.end()
    return members, text[position : node.end - 1], bool(comma)


def _on_same_line(added: list[tuple[Any, Any]], syntax: Syntax, *, is_first: bool) -> list[_MemberText]:
    members: list[_MemberText] = []
    for key, value in added:
        space = "" if is_first and not members else " "
        members.append(_MemberText(space, syntax.render(key, value, None)))
    return members


def _on_own_lines(text: str, node: Node, added: list[tuple[Any, Any]], syntax: Syntax) -> list[_MemberText]:
    if node.members:
        indent = _indent_at(text, node.members[-1].start)
    else:
        indent = _indent_at(text, node.start) + (syntax.indent or "")
    rendered = [syntax.render(key, value, syntax.indent) for key, value in added]
    return [_MemberText(newline_of(text) + indent, _indented(member, text, indent)) for member in rendered]


def _join(members: list[_MemberText], has_trailing_comma: bool, closing: str, line_break: str) -> str:
    parts = []
    for position, member in enumerate(members):
        is_last = position == len(members) - 1
        comma = "," if not is_last or has_trailing_comma else ""
        parts += [member.before, member.text + comma + member.after]
        following = closing if is_last else members[position + 1].before
        if re.search("//|#", member.after) and "\n" not in following:
            parts.append(line_break)  # Otherwise what follows would become part of the comment.
    return "".join(parts) + closing


def _indent_at(text: str, position: int) -> str:
    line = text[line_start(text, position) : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indented(rendered: str, text: str, indent: str) -> str:
    """Indents each line after the first, and gives it the line ending of `text`."""
    return rendered.replace("\n", newline_of(text) + indent)


def read_tree(text: str, start: int, tokens: re.Pattern[str], read_key: Callable[[str], Any]) -> Node:
    """Finds the positions of the value at `start`, and of all values inside it. The text must be valid.

    `tokens` skips spaces and comments, then captures either `punctuation` or a `scalar`.
    """
    stream = tokens.finditer(text, start)

    def read_value(first: re.Match[str], depth: int) -> Node:
        if first["scalar"]:
            return Node(*first.span("scalar"))
        if depth > MAX_DEPTH:
            raise too_deep(line_number(text, first.end()))
        members: dict[Any, Member] = {}
        while (token := next(stream))["punctuation"] not in ("}", "]"):
            if token["punctuation"] == ",":
                continue
            member_start = token.start(token.lastgroup or 0)
            if first["punctuation"] == "{":
                separator = next(following for following in stream if following["punctuation"])
                key = read_key(text[member_start : separator.start()])
                token = next(stream)
            else:
                key = len(members)
            if key in members:
                raise ParseError(line_number(text, member_start), f"{key!r} is set twice; keep one")
            members[key] = Member(key, member_start, read_value(token, depth + 1))
        return Node(first.start("punctuation"), token.end(), list(members.values()))

    return read_value(next(stream), 1)
