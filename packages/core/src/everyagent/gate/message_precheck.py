"""A quick test that lets an ordinary commit message pass without loading the config or the identities."""

import re

from everyagent.secrets import prefilter

ROBOT = "\N{ROBOT FACE}"
# What may stand around an attribution: white space, Markdown and emoji.
DECORATION = f" \t\r\ufeff\ufe0f>*_-#\N{SPARKLES}{ROBOT}"
# For example "co-authored-by: WHO".
_TRAILER = r"(?:[a-z -]{1,30}[ -](?:by|with)|co-?authors?|ai-(?:agent|model|tool)) ?:\s*(?P<who>.+)"
# For example "generated with WHO".
_SENTENCE = (
    r"(?:this [a-z ]{1,20} (?:was|is) )?(?:auto-?|co-?)?(?:generated|created|made|written|authored|assisted)"
    r" (?:with|by|using|via) (?:(?:the )?(?:help|assistance) (?:of|from) )?(?P<who>.+)"
)
# An address, a link, a trailer whose name has a hyphen, or a footer. The identities' `marks` are among these.
_OTHER_HINTS = r"@|://|^\w+-[\w-]+:|^\W*ai[ -]"


def is_clean(message: bytes) -> bool:
    """True if the message can hold neither attribution nor a secret. False only means "run the checks"."""
    lines = message.decode(errors="replace").split("\n")
    if any(may_be_attribution(line) for line in lines):
        return False
    try:
        return prefilter.candidate_rules(message) == []
    except ImportError:  # The secrets check will say that the scanner is missing.
        return False


def may_be_attribution(line: str) -> bool:
    return bool(credited_party(line) or ROBOT in line or re.search(_OTHER_HINTS, normalized(line)))


def credited_party(line: str) -> str:
    """Returns the one whom a trailer or a "Generated with" line names, in lower case; else ""."""
    match = re.match(_TRAILER, normalized(line)) or re.match(_SENTENCE, normalized(line))
    return match["who"] if match else ""


def normalized(line: str) -> str:
    return line.strip(DECORATION).lower()
