"""Parsing and editing YAML. PyYAML gives the positions of values, and the edits are made in the text."""

from collections.abc import Iterator
from typing import Any

import yaml

from everyagent.formats import brackets
from everyagent.formats.brackets import Member, Node
from everyagent.formats.text import (
    MAX_DEPTH,
    ParseError,
    Splice,
    apply_splices,
    line_end,
    line_start,
    newline_of,
    too_deep,
)

# With its aliases expanded, a file may have at most this many values for each of its characters.
MAX_EXPANSION = 32


def parse(text: str) -> Any:
    try:
        _check_limits(text)
        data = yaml.load(text, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise ParseError(mark.line + 1 if mark else 1, f"not valid YAML: {problem}") from None
    return {} if data is None else data


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    events = (
        event
        for event in yaml.parse(text, yaml.CSafeLoader)
        if isinstance(event, yaml.NodeEvent | yaml.CollectionEndEvent)
    )
    first = next(events, None)
    if not isinstance(first, yaml.MappingStartEvent):
        return text + _render_block(new, 0, text)
    return apply_splices(text, _changes(text, _positions(text, first, events), old, new))


def _check_limits(text: str) -> None:
    """Refuses deep nesting, which overflows libyaml's stack, and aliases that multiply without bound."""
    if "&" not in text and sum(map(text.count, "[{-:?")) < MAX_DEPTH:
        return  # It has no anchors, and too few of these characters to be nested that deeply.
    max_size = len(text) * MAX_EXPANSION
    size = 0
    size_by_anchor: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.AliasEvent):
            size += size_by_anchor.get(event.anchor, max_size)
        else:
            size += 1
        if isinstance(event, yaml.ScalarEvent):
            size_by_anchor[event.anchor] = 1
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, size))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = open_collections.pop()
            size_by_anchor[anchor] = size - size_before
        line = event.start_mark.line + 1 if event.start_mark else 1
        if len(open_collections) > MAX_DEPTH:
            raise too_deep(line)
        if size > max_size:
            raise ParseError(line, "an alias is undefined, circular or expands too far")


def _positions(text: str, event: Any, events: Iterator[Any]) -> Node:
    """Reads the events of the value that starts with `event`, and returns where its parts are."""
    start = event.start_mark.index
    if not isinstance(event, yaml.CollectionStartEvent):
        return Node(start, start + len(text[start : event.end_mark.index].rstrip()))
    members: list[Member] = []
    while not isinstance(first := next(events), yaml.CollectionEndEvent):
        node = _positions(text, first, events)
        if isinstance(event, yaml.MappingStartEvent):
            key, value = getattr(first, "value", None), _positions(text, next(events), events)
            members.append(Member(key, node.start, value))
        else:
            member_start = node.start if event.flow_style else text.rindex("-", start, node.start)
            members.append(Member(len(members), member_start, node))
    end_event: Any = first
    return Node(start, end_event.end_mark.index if event.flow_style else members[-1].value.end, members)


def _changes(text: str, node: Node, old: Any, new: Any) -> Iterator[Splice]:
    if node.members is None or text[node.start] in "[{":
        yield _inline_change(text, node, old, new)
        return
    staying, added = brackets.difference(old, new)
    for member in node.members:
        if member.key in staying:
            yield from _member_changes(text, member, old[member.key], staying[member.key])
        elif member.key in old or isinstance(old, list):
            yield line_start(text, member.start), line_end(text, member.value.end), ""
    if added:
        last = node.members[-1]
        block = dict(added) if isinstance(old, dict) else [value for _, value in added]
        end = line_end(text, last.value.end)
        yield end, end, _render_block(block, last.start - line_start(text, last.start), text)


def _member_changes(text: str, member: Member, old: Any, new: Any) -> Iterator[Splice]:
    is_block = member.value.members and text[member.value.start] not in "[{"
    is_emptied_or_retyped = not new or type(old) is not type(new)
    if is_block and is_emptied_or_retyped:
        yield member.start, member.value.end, _render(member.key, new, None)
    elif old != new:
        yield from _changes(text, member.value, old, new)


def _inline_change(text: str, node: Node, old: Any, new: Any) -> Splice:
    """Edits a scalar or a `[...]` or `{...}`. A string that moves into or out of a list keeps its quotes."""
    literal = text[node.start : node.end]
    if isinstance(old, str) and isinstance(new, list) and new[:1] == [old]:
        changed = "[" + ", ".join([literal, *(_render(None, value, None) for value in new[1:])]) + "]"
    elif node.members and isinstance(old, list) and old[0] == new:
        changed = text[node.members[0].start : node.members[0].value.end]
    elif new is None:
        return len(text[: node.start].rstrip(" ")), node.end, ""
    else:
        changed = brackets.patch(text, node, old, new, brackets.Syntax(r"#[^\r\n]*+", _render))
    return node.start, node.end, changed if literal else " " + changed


def _render(key: str | None, value: Any, _indent: str | None) -> str:
    """Returns a value, or a key with its value, on one line."""
    wrapped = [value] if key is None else {key: value}
    # The brackets make the emitter quote whatever would not be safe inside brackets.
    line = _dump(wrapped, default_flow_style=True).strip()[1:-1]
    if "\n" not in line:
        return line
    return _dump(wrapped, default_flow_style=True, default_style='"').strip()[1:-1]


def _render_block(value: Any, column: int, text: str) -> str:
    lines = _dump(value).split("\n")[:-1] if value else []
    indented = (" " * column + line if line else "" for line in lines)
    return "".join(line + newline_of(text) for line in indented)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indents lists, which hosts' simpler parsers expect."""
        super().increase_indent(flow, False)


def _dump(value: Any, **style: Any) -> str:
    return str(yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30, **style))
