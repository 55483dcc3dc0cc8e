"""A text that is checked, and a stale reference in it."""

from functools import cached_property
from typing import Literal

from everyagent.support.record import Record

Kind = Literal["path", "link", "import", "glob", "command", "skill", "subagent", "server"]


class Text(Record, frozen=True, dict=True):
    path: str
    content: str

    @cached_property
    def _lines(self) -> list[str]:
        return self.content.split("\n")

    def line(self, number: int) -> str:
        return self._lines[number - 1] if number <= len(self._lines) else ""

    def line_with(self, words: str) -> int:
        """Returns the number of the first line that has the words, or else 1."""
        return self.content.count("\n", 0, max(self.content.find(words), 0)) + 1


class Stale(Record, frozen=True):
    path: str  # The file that holds the reference.
    line: int
    kind: Kind
    written: str  # The reference, as it stands in the text.
    problem: str  # A sentence.
    replacement: str = ""  # What to write instead, if git knows the new name.
    # False for a glob or a name that git has never seen. It may be for files to come, or be one person's.
    is_certain: bool = True

    @property
    def remedy(self) -> str:
        if self.replacement:
            return f"Write `{self.replacement}`."
        return "Correct the text, or add `<!-- everyagent:allow -->` to the line if it is intended."
