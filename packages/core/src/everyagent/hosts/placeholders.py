"""Filling the blanks in a descriptor's texts.

`{name}` is a value, and `{+name}` or `{-name}` is that value as the added or removed lines of a patch.
"""

import re
from collections.abc import Mapping
from typing import Any

BLANK = re.compile(r"\{([+-]?)(\w+)\}")


def fill(template: Any, values: Mapping[str, str]) -> Any:
    """One pass over every text in `template`, so braces inside a value stay as they are."""
    if isinstance(template, str):
        return BLANK.sub(lambda blank: _marked(blank[1], values[blank[2]]), template)
    if isinstance(template, dict):
        return {key: fill(part, values) for key, part in template.items()}
    if isinstance(template, list | tuple):
        return [fill(part, values) for part in template]
    return template


def _marked(sign: str, text: str) -> str:
    return "\n".join(sign + line for line in text.splitlines()) if sign else text
