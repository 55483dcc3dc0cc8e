"""Redacting a brief and shortening it to a number of tokens. The least useful items are dropped first."""

from typing import Any

from msgspec.structs import replace

from everyagent.sessions import brief_markdown
from everyagent.sessions.brief_model import Brief, Failure, Step
from everyagent.sessions.redaction import CUT_MARK, excerpt

DEFAULT_TOKENS = 2000
MIN_TOKENS = 300
BYTES_PER_TOKEN = 4

_ALL = 10**6
# The brief is filled in this order. Each row has a field, how many more of its items to add, and the share of
# the budget that one item may take.
_PRIORITIES = (
    ("goal", 1, 0.25),
    ("corrections", 2, 0.1),
    ("failure", 1, 0.16),
    ("notes", 2, 0.1),
    ("questions", 3, 0.05),
    ("plan", 12, 0.025),
    ("error", 1, 0.03),
    ("files", 10, 0.025),
    ("corrections", 8, 0.06),
    ("reply", 1, 0.12),
    ("uncommitted", 10, 0.025),
    ("commits", 5, 0.02),
    ("outline", 1, 0.15),
    ("notes", _ALL, 0.1),
    ("corrections", _ALL, 0.06),
    ("questions", _ALL, 0.05),
    ("plan", _ALL, 0.025),
    ("files", _ALL, 0.025),
    ("commits", _ALL, 0.02),
    ("uncommitted", _ALL, 0.025),
)
_MIN_ITEM_BYTES = 100
# Room that is left at the end goes to the texts of these fields that were cut.
_EXTENDABLE = ("goal", "corrections", "notes", "outline", "reply")

_Selection = dict[str, dict[int, Any]]  # for each field, the chosen items by their position in the full brief


def fit(full: Brief, tokens: int) -> Brief:
    """Returns the brief with its secrets redacted, and short enough to render within `tokens`."""
    limit = tokens * BYTES_PER_TOKEN
    pending = {name: _most_useful_first(full, name) for name, _, _ in _PRIORITIES}
    total = sum(map(len, pending.values()))
    selection: _Selection = {name: {} for name in pending}
    room = limit - len(brief_markdown.render(_with_selection(full, selection, total)).encode())
    for name, count, share in _PRIORITIES:
        batch, pending[name] = pending[name][:count], pending[name][count:]
        for position, item in batch:
            short = _shorten(item, max(int(limit * share), _MIN_ITEM_BYTES))
            size = brief_markdown.size_of(name, short, is_first=not selection[name])
            if size > room:
                pending[name] = []  # A less useful item of this field must not take its place.
                break
            selection[name][position] = short
            room -= size
    for name in _EXTENDABLE:
        originals = brief_markdown.items(full, name)
        for position, short in sorted(selection[name].items(), reverse=True):
            selection[name][position], room = _extend(name, str(originals[position]), short, room)
    return _with_selection(full, selection, omitted=total - sum(map(len, selection.values())))


def _extend(name: str, original: str, short: str, room: int) -> tuple[str, int]:
    """Returns as much more of a cut text as `room` allows, and the room that is then left."""
    extra = room
    while CUT_MARK in short and extra >= _MIN_ITEM_BYTES:
        longer = excerpt(original, len(short.encode()) + extra)
        added = brief_markdown.size_of(name, longer) - brief_markdown.size_of(name, short)
        if added <= room:
            return longer, room - added
        extra = extra * 2 // 3  # The `> ` before each line takes room too.
    return short, room


def _most_useful_first(full: Brief, name: str) -> list[tuple[int, Any]]:
    """Returns a field's items with their positions: the newest first, or for the plan, the next step."""
    items: list[tuple[int, Any]] = list(enumerate(brief_markdown.items(full, name)))
    if name == "plan":
        return sorted(items, key=lambda pair: pair[1].state == "done")
    return items[::-1]


def _shorten(item: Any, size: int) -> Any:
    """Redacts an item and cuts it to about `size` bytes."""
    match item:
        case Step():
            return Step(excerpt(item.text, size), item.state)
        case Failure():
            command = excerpt(item.command, max(size // 4, _MIN_ITEM_BYTES))
            return Failure(command, excerpt(item.output, size, head=0.25))
    return excerpt(item, size)


def _with_selection(full: Brief, selection: _Selection, omitted: int) -> Brief:
    fields: dict[str, Any] = {}
    for name, chosen in selection.items():
        items = [chosen[position] for position in sorted(chosen)]
        if isinstance(getattr(full, name), list):
            fields[name] = items
        elif items:
            fields[name] = items[0]
        else:
            fields[name] = None if name == "failure" else ""
    return replace(full, omitted=omitted, **fields)
