"""How much of a text is in what the model received, and how often.

Hosts wrap, indent and escape what they pass on, so texts are compared as runs of words.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable

from everyagent.support.record import Record

RUN = 5
CHARACTERS_PER_TOKEN = 4
# What hosts take out or fill in: front matter, comments, imports, link targets and a command's arguments.
_CHANGED = re.compile(
    r"\A\s*---(?s:.*?)\n---|<!--(?s:.{0,5000}?)-->|@[\w./~-]+|\]\([^\s)]*|\$(?:ARGUMENTS|\d)"
)

Run = tuple[str, ...]


class Heard(Record, frozen=True):
    share: float
    times: int


class Ear:
    def __init__(self, received: str, sent: Iterable[str]) -> None:
        """`sent` is all that should be there, so that text which two files share is no double."""
        self.received = received
        self._runs = Counter(_runs(received))
        self._expected = Counter(run for text in sent for run in _runs_in(text))

    def hears(self, text: str) -> Heard:
        runs = _runs_in(text)
        if not runs:
            lines = [line.strip() for part in _CHANGED.split(text) for line in part.splitlines()]
            counts = [self._times_as_a_line(line) for line in lines if line]
            return Heard(float(all(counts)), min(counts, default=1))
        times = [max(self._runs[run] // max(self._expected[run], 1), 1) for run in runs if self._runs[run]]
        return Heard(len(times) / len(runs), min(times, default=0))

    def hears_opening(self, text: str) -> bool:
        """Hosts shorten descriptions."""
        runs = _runs(text)
        return runs[0] in self._runs if runs else bool(text.strip() and text.strip() in self.received)

    def _times_as_a_line(self, line: str) -> int:
        """A few words may also be in the host's own prose."""
        return len(re.findall(rf"(?m)(?:^|>)[ \t]*{re.escape(line)}[ \t\r]*(?:$|<)", self.received)) or int(
            line in self.received
        )


def tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def _runs_in(text: str) -> list[Run]:
    return [run for part in _CHANGED.split(text) for run in _runs(part)]


def _runs(text: str) -> list[Run]:
    words = re.findall(r"\w+", html.unescape(text))
    return list(zip(*(words[start:] for start in range(RUN)), strict=False))
