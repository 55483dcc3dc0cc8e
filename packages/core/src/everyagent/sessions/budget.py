"""Redacting a brief and shortening it to a number of tokens. The least useful items are dropped first."""

from typing import Any

from msgspec.structs import replace

from everyagent.sessions import brief_markdown, user_words
from everyagent.sessions.brief_model import Brief, Failure, Message, Step
from everyagent.sessions.redaction import CUT_MARK, excerpt

DEFAULT_TOKENS = 2000
MIN_TOKENS = 300
BYTES_PER_TOKEN = 4

_ALL = 10**6
# The brief is filled in this order. Each row has a field, how many more of its items to add, and the share of
# the budget that one item may take. "user" and "agent" are the two sides of the conversation.
_PRIORITIES = (
    ("request", 1, 0.2),
    ("user", 2, 0.06),
    ("failure", 1, 0.1),
    ("agent", 1, 0.12),
    ("reply", 1, 0.14),
    ("error", 1, 0.03),
    ("steps", 6, 0.03),
    ("notes", 2, 0.1),
    ("questions", 3, 0.04),
    ("plan", 10, 0.02),
    ("files", 8, 0.02),
    ("user", 2, 0.04),
    ("dead_ends", 3, 0.03),
    ("findings", 3, 0.03),
    ("files_read", 5, 0.02),
    ("agent", 1, 0.06),
    ("outline", 1, 0.1),
    ("uncommitted", 8, 0.02),
    ("commits", 4, 0.02),
    ("steps", 8, 0.025),
    ("notes", _ALL, 0.1),
    ("user", 4, 0.04),
    ("summary", 1, 0.15),
)
# Then the texts that were cut get more of the room, in this order, and last come all other items.
_EXTENDABLE = ("request", "reply", "notes", "outline", "summary")
_LAST = ("questions", "plan", "user", "files", "dead_ends", "findings", "steps", "agent", "files_read")
_LAST_SHARE = 0.04
_MIN_ITEM_BYTES = 100
_SIDES = ("user", "agent")
_REPEATING_FIELDS = ("findings", "dead_ends", "outline")  # These are left out if the brief says so already.
_COMPARED_LENGTH = 80


def fit(full: Brief, tokens: int) -> Brief:
    """Returns the brief with its secrets redacted, and short enough to render within `tokens`."""
    selection = _Selection(full, tokens * BYTES_PER_TOKEN)
    for name, count, share in _PRIORITIES:
        selection.add(name, count, share)
    for name in _EXTENDABLE:
        selection.extend(name)
    for name in (*_LAST, "commits", "uncommitted"):
        selection.add(name, _ALL, _LAST_SHARE)
    selection.extend("conversation")
    return selection.as_brief()


class _Selection:
    """The items chosen so far, and the room that is left."""

    def __init__(self, full: Brief, limit: int) -> None:
        self._full, self._limit = full, limit
        self._pending = {name: _most_useful_first(full, name) for name, _, _ in _PRIORITIES}
        self._omitted = sum(map(len, self._pending.values()))
        # For each field, the chosen items by their position in the full brief.
        self._chosen: dict[str, dict[int, Any]] = {name: {} for name in brief_markdown.HEADINGS}
        self._room = limit - len(brief_markdown.render(self.as_brief()).encode())

    def add(self, name: str, count: int, share: float) -> None:
        field = "conversation" if name in _SIDES else name
        chosen, pending = self._chosen[field], self._pending[name]
        for position, item in pending[:count]:
            if name not in _REPEATING_FIELDS or not self._has_said(item):
                size = max(min(int(self._limit * share), self._room * 3 // 4), _MIN_ITEM_BYTES)
                short = _shorten(item, size, head=0.4 if name in ("agent", "reply", "summary") else 0.7)
                needed = brief_markdown.size_of(field, short, is_first=not chosen)
                if needed > self._room:
                    pending.clear()  # A less useful item of this field must not take its place.
                    return
                chosen[position] = short
                self._room -= needed
            self._omitted -= 1
        del pending[:count]

    def extend(self, name: str) -> None:
        """Gives the field's cut texts as much more as there is room for, the newest first."""
        originals, chosen = brief_markdown.items(self._full, name), self._chosen[name]
        for position in sorted(chosen, reverse=True):
            short, extra = chosen[position], self._room
            while CUT_MARK in _text_of(short) and extra >= _MIN_ITEM_BYTES:
                longer = _shorten(originals[position], len(_text_of(short).encode()) + extra, head=0.5)
                added = brief_markdown.size_of(name, longer) - brief_markdown.size_of(name, short)
                if added <= self._room:
                    chosen[position] = longer
                    self._room -= added
                    break
                extra = extra * 9 // 10  # The `> ` before each line takes room too.

    def as_brief(self) -> Brief:
        full = self._full
        fields: dict[str, Any] = {}
        for name, chosen in self._chosen.items():
            items = [chosen[position] for position in sorted(chosen)]
            if isinstance(getattr(full, name), list):
                fields[name] = items
            elif items:
                fields[name] = items[0]
            else:
                fields[name] = None if name == "failure" else ""
        # These are in the Markdown under other headings, so they take none of the room.
        fields["reply"] = fields["reply"] or excerpt(full.reply, self._limit // 4)
        fields["goal"] = excerpt(full.goal, self._limit)
        fields["corrections"] = [excerpt(one, self._limit // 4) for one in self._shown(full.corrections)]
        return replace(full, omitted=self._omitted, **fields)

    def _shown(self, messages: list[str]) -> list[str]:
        """Leaves out the messages that did not fit into the conversation."""
        conversation = self._full.conversation
        kept = {
            self._full.request,
            *(conversation[position].text for position in self._chosen["conversation"]),
        }
        dropped = {message.text for message in conversation} - kept
        return [message for message in messages if message not in dropped]

    def _has_said(self, text: str) -> bool:
        start = text[:_COMPARED_LENGTH]
        return any(start in _text_of(item) for chosen in self._chosen.values() for item in chosen.values())


def _most_useful_first(full: Brief, name: str) -> list[tuple[int, Any]]:
    """Returns a field's items with their positions, mostly the newest first."""
    if name in _SIDES:
        said = [pair for pair in enumerate(full.conversation) if pair[1].speaker == name][::-1]
        if name == "agent":
            return said
        # The goal comes first, however old it is. Fillers come last.
        goal = next((pair for pair in reversed(said) if pair[1].text == full.goal), None)
        said.sort(key=lambda pair: user_words.is_filler(pair[1].text))
        others = [pair for pair in said if pair is not goal]
        return [goal, *others] if goal else others
    items: list[tuple[int, Any]] = list(enumerate(brief_markdown.items(full, name)))
    if name == "plan":
        return sorted(items, key=lambda pair: pair[1].state == "done")
    return items[::-1]


def _text_of(item: object) -> str:
    return item.text if isinstance(item, Message) else str(item)


def _shorten(item: Any, size: int, head: float) -> Any:
    """Redacts an item and cuts it to about `size` bytes, of which its start gets the share `head`."""
    match item:
        case Step() | Message():
            return replace(item, text=excerpt(item.text, size, head))
        case Failure():
            command = excerpt(item.command, max(size // 4, _MIN_ITEM_BYTES))
            return replace(item, command=command, output=excerpt(item.output, size, head=0.25))
    return excerpt(item, size, head)
