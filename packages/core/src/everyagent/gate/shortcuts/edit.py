"""One file's text before and after a change, and a shortcut that was found in it."""

from collections import Counter

from everyagent.support.record import Record


class Edit(Record, frozen=True):
    path: str
    old: str  # Empty for a new file.
    new: str  # Empty for a deleted file.

    def added_lines(self) -> Counter[str]:
        """Indentation and order are ignored, so a line that only moved is not among them."""
        return stripped_lines(self.new) - stripped_lines(self.old)

    def removed_lines(self) -> Counter[str]:
        return stripped_lines(self.old) - stripped_lines(self.new)


class Shortcut(Record, frozen=True):
    kind: str
    path: str
    line: int | None = None
    detail: str = ""  # A sentence that follows the kind's advice.
    takes_comment: bool = False  # A comment on its line can accept it,
    is_allowed: bool = False  # and it has that comment.


def stripped_lines(text: str) -> Counter[str]:
    return Counter(filter(None, map(str.strip, text.split("\n"))))


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
