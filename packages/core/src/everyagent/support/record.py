"""The base of our immutable records, and reading them from parsed files."""

import re
from typing import TypeVar

import msgspec

from everyagent.support.errors import UserError, did_you_mean

T = TypeVar("T")


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Subclasses repeat `frozen=True`, because type checkers do not inherit it."""


def convert(data: object, kind: type[T], origin: str) -> T:
    """Checks `data` against `kind`; a fault is reported with `origin` and the key."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        where = f" at {place.replace('$.', '').replace('[...]', '.*')}" if place else ""
        raise UserError(f"{origin}: {problem}{where}. {_hint(problem, kind)}".rstrip()) from None


def _hint(problem: str, kind: type) -> str:
    unknown = re.search(r"(?:unknown field `|enum value ')(.*)['`]", problem)
    if not unknown:
        return ""
    known: set[str] = set()
    _collect_words(msgspec.json.schema(kind), known)
    hint = did_you_mean(unknown[1], sorted(known))
    return hint if hint.endswith("?") else ""


def _collect_words(schema: object, words: set[str]) -> None:
    if isinstance(schema, dict):
        words.update(map(str, [*schema.get("properties", ()), *schema.get("enum", ())]))
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        _collect_words(part, words)
