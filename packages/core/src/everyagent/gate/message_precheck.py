"""Clearing an ordinary commit message without loading the config or the identities."""

import re

from everyagent.secrets import prefilter

ROBOT = "\N{ROBOT FACE}"
DECORATION = f" \t\r\ufeff\ufe0f>*_-#\N{SPARKLES}{ROBOT}"
_TRAILER = r"(?:[a-z -]{1,30}[ -](?:by|with)|co-?authors?|ai-(?:agent|model|tool)) ?:\s*(?P<who>.+)"
_CREDIT = (
    r"(?:this [a-z ]{1,20} (?:was|is) )?(?:auto-?|co-?)?(?:generated|created|made|written|authored|assisted)"
    r" (?:with|by|using|via) (?:(?:the )?(?:help|assistance) (?:of|from) )?(?P<who>.+)"
)
# An address, or the shape of an identity's `marks`: a link, or a trailer of several words.
_OTHER_SIGNS = r"@|://|^\w+-[\w-]+:"


def is_clean(message: bytes) -> bool:
    try:
        lines = message.decode(errors="replace").split("\n")
        return not any(map(may_be_signed, lines)) and prefilter.suspects(message) == []
    except ImportError:  # The check itself says that the scanner is missing.
        return False


def may_be_signed(line: str) -> bool:
    return bool(credited(line) or ROBOT in line or re.search(_OTHER_SIGNS, bare(line)))


def credited(line: str) -> str:
    """Whom a trailer or a "Generated with" line names, in lower case."""
    credit = re.match(_TRAILER, bare(line)) or re.match(_CREDIT, bare(line))
    return credit["who"] if credit else ""


def bare(line: str) -> str:
    return line.strip(DECORATION).lower()
