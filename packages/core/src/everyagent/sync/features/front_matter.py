"""Front matter values, however people spell them."""

from typing import Any

from everyagent.config.load import host_ids
from everyagent.formats.frontmatter import split_commas
from everyagent.formats.structured import Table
from everyagent.hosts.catalog import Catalog
from everyagent.support.errors import UserError

_KEYS = ("name", "description", "hosts", "native", "paths", "globs", "applyTo", "alwaysApply", "on-demand")
_MORE_KEYS = ("tools", "disallowedTools", "allowed-tools", "argument-hint", "disable-model-invocation")


def _plain(key: str) -> str:
    return key.lower().replace("-", "").replace("_", "")


_SPELLINGS = {_plain(key): key for key in _KEYS + _MORE_KEYS}


def respelled(fields: Table) -> Table:
    """`Tools` is `tools`: a limit must not be lost over its spelling."""
    return {_SPELLINGS.get(_plain(key), key): value for key, value in fields.items()}


def words(value: Any, key: str, path: str) -> list[str]:
    """A list, or one text with commas."""
    if isinstance(value, str | None):
        return split_commas(value or "")
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return [word.strip() for word in value if word.strip()]
    raise UserError(f"{path}: `{key}` must be a list of texts, or one text with commas.")


def flag(value: Any, key: str, path: str) -> bool:
    spelling = str(value).strip().lower()
    if spelling not in ("true", "false", "none"):
        raise UserError(f"{path}: `{key}` must be true or false.")
    return spelling == "true"


def audience(catalog: Catalog, value: Any, path: str) -> tuple[str, ...]:
    return host_ids(catalog, words(value, "hosts", path), path)


def first_line(body: str) -> str:
    """Stands in for a missing description."""
    return body.strip().partition("\n")[0].lstrip("# ")[:200]
