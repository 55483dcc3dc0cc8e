"""A document's `paths` patterns, prepared so that the index can find them quickly from a file's path."""

import re

from everyagent.support import globs
from everyagent.support.errors import UserError
from everyagent.support.record import Record

_GLOB_CHARACTER = r"[*?{\[\\]"
_MATCHES_NOTHING = "(?!)"


class Scope(Record, frozen=True):
    """One pattern. `anchor` and `literal` rule out most paths before the slow regular expression is tried."""

    pattern: str
    anchor: str  # Every match is below this folder, or is this file.
    literal: str  # Every match contains this text.
    expression: str


def from_patterns(patterns: tuple[str, ...] | list[str]) -> list[Scope]:
    """A pattern that starts with `!` excludes files from all the others."""
    exclusions = "".join(f"(?!{_expression(one[1:])})" for one in patterns if one.startswith("!"))
    return [_scope(pattern, exclusions) for pattern in patterns if not pattern.startswith("!")]


def anchor(pattern: str) -> str:
    """Returns the part before the first wildcard: `src/db` for `src/db/*.py`."""
    start, *rest = re.split(_GLOB_CHARACTER, globs.from_root(pattern))
    return start.rpartition("/")[0] if rest else start


def _scope(pattern: str, exclusions: str) -> Scope:
    before_alternatives = re.split(r"[{\[\\]", globs.from_root(pattern))[0]
    literal = max(re.split(r"[*?/]", before_alternatives), key=len)
    return Scope(pattern, anchor(pattern), literal, f"{exclusions}(?:{_expression(pattern)})")


def _expression(pattern: str) -> str:
    try:
        return globs.expression(pattern)
    except UserError:  # Validation then reports that the pattern matches no file.
        return _MATCHES_NOTHING
