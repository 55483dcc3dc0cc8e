"""A document's patterns, in a form that the index can look up by a file's path."""

import re
from typing import NamedTuple

from everyagent.support import globs
from everyagent.support.errors import UserError

_MAGIC = r"[*?{\[\\]"


class Scope(NamedTuple):
    pattern: str
    # Every match is in this folder, or is this file; and holds this text.
    anchor: str
    holds: str
    expression: str


def of(patterns: tuple[str, ...] | list[str]) -> list[Scope]:
    """A pattern that starts with `!` takes files away from all the others."""
    excluded = "".join(f"(?!{_expression(pattern[1:])})" for pattern in patterns if pattern[0] == "!")
    return [_scope(pattern, excluded) for pattern in patterns if pattern[0] != "!"]


def anchor(pattern: str) -> str:
    start, *rest = re.split(_MAGIC, globs.from_root(pattern))
    return start.rpartition("/")[0] if rest else start


def _scope(pattern: str, excluded: str) -> Scope:
    before_choices = re.split(r"[{\[\\]", globs.from_root(pattern))[0]
    holds = max(re.split(r"[*?/]", before_choices), key=len)
    return Scope(pattern, anchor(pattern), holds, f"{excluded}(?:{_expression(pattern)})")


def _expression(pattern: str) -> str:

    try:
        return globs.expression(pattern)
    except UserError:  # It is reported as matching nothing.
        return "(?!)"
