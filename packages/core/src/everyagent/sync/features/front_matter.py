"""Reading the keys and values of front matter, in any of the ways that people write them."""

from typing import Any

from everyagent.config.load import host_ids
from everyagent.formats.frontmatter import split_commas
from everyagent.formats.structured import Table
from everyagent.hosts.catalog import Catalog
from everyagent.support.errors import UserError

_KNOWN_KEYS = (
    "name",
    "description",
    "hosts",
    "native",
    "paths",
    "globs",
    "applyTo",
    "alwaysApply",
    "on-demand",
    "manual",
    "tools",
    "disallowedTools",
    "allowed-tools",
    "argument-hint",
    "disable-model-invocation",
)


def _letters_only(key: str) -> str:
    return key.lower().replace("-", "").replace("_", "")


_STANDARD_SPELLING = {_letters_only(key): key for key in _KNOWN_KEYS}


def with_standard_keys(fields: Table) -> Table:
    """Corrects keys such as `Tools` to `tools`, so that a limit is not lost because of its spelling."""
    return {_STANDARD_SPELLING.get(_letters_only(key), key): value for key, value in fields.items()}


def string_list(value: Any, key: str, path: str) -> list[str]:
    """Reads a list of strings, or one string with commas. `key` and `path` are for the error message."""
    if isinstance(value, str | None):
        return split_commas(value or "")
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return [item.strip() for item in value if item.strip()]
    raise UserError(f"{path}: `{key}` must be a list of texts, or one text with commas.")


def boolean(value: Any, key: str, path: str) -> bool:
    """Reads true or false, quoted or not. A key without a value is false."""
    word = str(value).strip().lower()
    if word not in ("true", "false", "none"):
        raise UserError(f"{path}: `{key}` must be true or false.")
    return word == "true"


def audience(catalog: Catalog, value: Any, path: str) -> tuple[str, ...]:
    """Reads the value of `hosts` as host ids."""
    return host_ids(catalog, string_list(value, "hosts", path), path)


def first_line(body: str) -> str:
    """Returns the first line that says something, to use where a description is missing."""
    lines = (line.strip().lstrip("# ") for line in body.splitlines())
    return next((line for line in lines if line and line != "$ARGUMENTS"), "")[:200]
