"""How much of a text is in what the model received, and how many times.

Hosts wrap, indent and escape what they pass on, so texts are compared by their n-grams: every sequence of
five words in a row.
"""

import html
import math
import re
from collections import Counter
from collections.abc import Iterable

from everyagent.support.record import Record

NGRAM_LENGTH = 5
CHARACTERS_PER_TOKEN = 4
# What hosts take out or fill in: front matter, comments, imports, link targets and a command's arguments.
_CHANGED_BY_HOSTS = re.compile(
    r"\A\s*---(?s:.*?)\n---|<!--(?s:.{0,5000}?)-->|@[\w./~-]+|\]\([^\s)]*|\$(?:ARGUMENTS|\d)"
)

NGram = tuple[str, ...]


class Match(Record, frozen=True):
    fraction: float  # How much of the text was found, from 0 to 1.
    times: int


class ReceivedText:
    """All that the model received in a conversation.

    `expected` are all the texts that should be in it. A sentence that two of them share is then not taken
    for a text that arrived twice.
    """

    def __init__(self, text: str, expected: Iterable[str]) -> None:
        self.text = text
        self._received = Counter(_ngrams(text))
        self._expected = Counter(ngram for one in expected for ngram in _stable_ngrams(one))

    def find(self, wanted: str) -> Match:
        ngrams = _stable_ngrams(wanted)
        if not ngrams:
            return self._find_short(wanted)
        counts = [self._times(ngram) for ngram in ngrams if ngram in self._received]
        return Match(len(counts) / len(ngrams), min(counts, default=0))

    def has_start_of(self, wanted: str) -> bool:
        """For a description, which hosts may shorten."""
        if ngrams := _ngrams(wanted):
            return ngrams[0] in self._received
        return bool(wanted.strip()) and wanted.strip() in self.text

    def _times(self, ngram: NGram) -> int:
        expected = max(self._expected[ngram], 1)
        return max(self._received[ngram] // expected, 1)

    def _find_short(self, wanted: str) -> Match:
        """A text with too few words for an n-gram is compared line by line."""
        lines = [line.strip() for part in _CHANGED_BY_HOSTS.split(wanted) for line in part.splitlines()]
        counts = [self._count_line(line) for line in lines if line]
        return Match(1.0 if all(counts) else 0.0, min(counts, default=1))

    def _count_line(self, line: str) -> int:
        """A few words may also occur in the host's own prompt, so only whole lines count as repeats."""
        whole_lines = re.findall(rf"(?m)(?:^|>)[ \t]*{re.escape(line)}[ \t\r]*(?:$|<)", self.text)
        if whole_lines:
            return len(whole_lines)
        return 1 if line in self.text else 0


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def _stable_ngrams(text: str) -> list[NGram]:
    """Returns the n-grams of the parts of a text that hosts pass on unchanged."""
    return [ngram for part in _CHANGED_BY_HOSTS.split(text) for ngram in _ngrams(part)]


def _ngrams(text: str) -> list[NGram]:
    words = re.findall(r"\w+", html.unescape(text))
    return [tuple(words[start : start + NGRAM_LENGTH]) for start in range(len(words) - NGRAM_LENGTH + 1)]
