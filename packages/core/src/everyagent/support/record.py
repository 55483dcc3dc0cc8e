"""The base class of our immutable records, and validating parsed files against them.

Code that host hooks load uses `light_record` instead, which explains why.
"""

import re

import msgspec

from everyagent.support.errors import UserError, did_you_mean


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Subclasses repeat `frozen=True`, because type checkers do not inherit it."""


def convert[T](data: object, kind: type[T], origin: str) -> T:
    """Converts parsed data to `kind`. If it does not fit, the error names `origin` (a file) and the key."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        where = f" at {place.replace('$.', '').replace('[...]', '.*')}" if place else ""
        raise UserError(f"{origin}: {problem}{where}. {_suggest_spelling(problem, kind)}".rstrip()) from None


def _suggest_spelling(problem: str, kind: type) -> str:
    """Returns "Did you mean ...?" for a mistyped key or value, or an empty string."""
    unknown = re.search(r"(?:unknown field `|enum value ')(.*)['`]", problem)
    if not unknown:
        return ""
    suggestion = did_you_mean(unknown[1], sorted(_keys_and_choices(msgspec.json.schema(kind))))
    return suggestion if suggestion.endswith("?") else ""  # A list of every key would not help.


def _keys_and_choices(schema: object) -> set[str]:
    """Returns every property name and enum value anywhere in a JSON schema."""
    words: set[str] = set()
    if isinstance(schema, dict):
        words.update(map(str, [*schema.get("properties", ()), *schema.get("enum", ())]))
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            words |= _keys_and_choices(part)
    return words
