"""Filling in the placeholders in a descriptor's strings.

`{name}` is a value, and `{+name}` or `{-name}` is that value as the added or removed lines of a patch.
"""

import re
from collections.abc import Mapping
from typing import Any

_PLACEHOLDER = re.compile(r"\{([+-]?)(\w+)\}")


def fill(template: Any, values: Mapping[str, str]) -> Any:
    """Fills in every string in nested lists and tables. Braces inside a value stay as they are."""
    if isinstance(template, str):
        return _PLACEHOLDER.sub(lambda match: _with_sign(match[1], values[match[2]]), template)
    if isinstance(template, dict):
        return {key: fill(part, values) for key, part in template.items()}
    if isinstance(template, list | tuple):
        return [fill(part, values) for part in template]
    return template


def _with_sign(sign: str, text: str) -> str:
    return "\n".join(sign + line for line in text.splitlines()) if sign else text
