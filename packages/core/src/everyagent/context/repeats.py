"""Text that reaches a host twice."""

from collections import Counter
from collections.abc import Iterable

from everyagent.context.model import Load, size_of, tokens
from everyagent.formats import paragraphs
from everyagent.support.record import Record

MIN_BYTES = 120  # Two files may share a short sentence by chance.


class Repeat(Record, frozen=True):
    first: str
    second: str
    tokens: int


def find(loads: Iterable[Load]) -> list[Repeat]:
    """Compares paragraph by paragraph, and returns the largest first."""
    first_with: dict[str, str] = {}
    shared: Counter[tuple[str, str]] = Counter()
    for load in loads:
        for statement in paragraphs.statements(load.text):
            if statement in first_with:
                shared[first_with[statement], load.path] += size_of(statement)
            first_with.setdefault(statement, load.path)
    ranked = sorted(shared.items(), key=lambda item: (-item[1], item[0]))
    return [Repeat(*paths, tokens(size)) for paths, size in ranked if size >= MIN_BYTES]
