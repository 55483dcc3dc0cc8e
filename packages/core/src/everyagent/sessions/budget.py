"""Redacting a brief and keeping it within its budget. What is least useful goes first."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from everyagent.sessions import brief_markdown
from everyagent.sessions.brief_fields import Brief, Failure, Step
from everyagent.sessions.redaction import CUT, excerpt

DEFAULT, LEAST = 2000, 300  # tokens
BYTES_PER_TOKEN = 4

# Most useful first: a field, how many more of its items, and the share of the budget that one may take.
_ALL = 10**6
ORDER = (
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
_SMALLEST_ITEM = 100
# Room that is left over goes to texts that were cut.
_WORTH_WHOLE = ("goal", "corrections", "notes", "outline", "reply")


def fit(whole: Brief, tokens: int) -> Brief:
    limit = tokens * BYTES_PER_TOKEN
    waiting = {name: _by_use(whole, name) for name, _, _ in ORDER}
    kept: dict[str, dict[int, Any]] = {name: {} for name in waiting}
    total = sum(map(len, waiting.values()))
    room = limit - len(brief_markdown.render(_with(whole, kept, total)).encode())
    for name, count, share in ORDER:
        for place, item in _taken(waiting[name], count):
            short = _shortened(item, max(int(limit * share), _SMALLEST_ITEM))
            cost = brief_markdown.cost(name, short, is_first=not kept[name])
            if cost > room:
                waiting[name].clear()
                break
            kept[name][place] = short
            room -= cost
    for name in _WORTH_WHOLE:
        for place in sorted(kept[name], reverse=True):
            kept[name][place], room = _regrown(
                name, brief_markdown.items(whole, name)[place], kept[name][place], room
            )
    return _with(whole, kept, total - sum(map(len, kept.values())))


def _regrown(name: str, text: Any, short: str, room: int) -> tuple[str, int]:
    """The text with as much more as `room` allows, and the room that is left."""
    more = room
    while CUT in short and more >= _SMALLEST_ITEM:
        longer = excerpt(text, len(short.encode()) + more)
        if (cost := brief_markdown.cost(name, longer) - brief_markdown.cost(name, short)) <= room:
            return longer, room - cost
        more = more * 2 // 3  # quoting its lines took room too
    return short, room


def _by_use(whole: Brief, name: str) -> list[tuple[int, Any]]:
    """A field's items with their places, the most useful last: the newest, or the next step to take."""
    items: list[tuple[int, Any]] = list(enumerate(brief_markdown.items(whole, name)))
    return sorted(items, key=lambda pair: (pair[1].state != "done", -pair[0])) if name == "plan" else items


def _taken(waiting: list[tuple[int, Any]], count: int) -> Iterator[tuple[int, Any]]:
    for _ in range(min(count, len(waiting))):
        yield waiting.pop()


def _shortened(item: Any, size: int) -> Any:
    match item:
        case Step():
            return Step(excerpt(item.text, size), item.state)
        case Failure():
            command = excerpt(item.command, max(size // 4, _SMALLEST_ITEM))
            return Failure(command, excerpt(item.output, size, head=0.25))
    return excerpt(item, size)


def _with(whole: Brief, kept: dict[str, dict[int, Any]], omitted: int) -> Brief:
    fields = {}
    for name, chosen in kept.items():
        items = [chosen[place] for place in sorted(chosen)]
        nothing = None if name == "failure" else ""
        fields[name] = items if isinstance(getattr(whole, name), list) else next(iter(items), nothing)
    return replace(whole, omitted=omitted, **fields)
