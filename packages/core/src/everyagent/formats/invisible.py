"""Finding text that a model reads and a reviewer does not see. Emoji and right-to-left writing pass."""

import re
from collections.abc import Iterator

from everyagent.support.record import Record

_MOST_SHOWN = 200
_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_ZERO_WIDTH = "\u180e\u200b-\u200f\u2060-\u2064\u3164\ufeff"
_RIGHT_TO_LEFT_LETTER = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# The only emoji that are spelled with tag characters: the flags of England, Scotland and Wales.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
_CANDIDATE = re.compile(
    f"{_FLAGS}"
    f"|(?P<tags>[{_TAGS}]+)"
    # One selector after a symbol or an ideograph picks its shape. More of them can carry bytes.
    f"|(?P<selectors>[{_SELECTORS}]{{3,}}|(?<=[ -~])[\U000e0100-\U000e01ef]+)"
    "|(?P<override>[\u202d\u202e])"
    "|(?P<direction>[\u202a\u202b\u2066-\u2068])"
    # A single one joins emoji or letters in many scripts, and often comes along with pasted text.
    f"|(?P<zero_width>[{_ZERO_WIDTH}]{{4,}})"
    f"|(?P<split_word>(?<=[A-Za-z])[{_ZERO_WIDTH}]+(?=[A-Za-z]))"
)


class Hidden(Record, frozen=True):
    line: int
    description: str
    is_harmless: bool = False  # It may defeat a search for a word, but the reviewer sees all the text.


def find(data: bytes) -> Iterator[Hidden]:
    """Yields one result for each line that hides something. A binary file has none."""
    if data.isascii() or (b"\0" in data[:8000] and not _is_utf8(data)):
        return
    text = data.decode(errors="replace")
    if not _CANDIDATE.search(text):
        return
    for number, line in enumerate(text.split("\n"), 1):
        found = _matches(line)
        if description := _describe(line, found):
            yield Hidden(number, description)
        elif found.get("split_word"):
            description = f"invisible characters in a word: {line.strip()[:_MOST_SHOWN]!a}"
            # Many of them, each in its own word, could spell something.
            yield Hidden(number, description, is_harmless=len(found["split_word"]) < 4)


def _is_utf8(data: bytes) -> bool:
    return "\ufffd" not in data.decode(errors="replace")


def _matches(line: str) -> dict[str | None, str]:
    """Returns the suspect characters by their kind."""
    found: dict[str | None, str] = {}
    for match in _CANDIDATE.finditer(line):
        found[match.lastgroup] = (found.get(match.lastgroup, "") + match[0])[:_MOST_SHOWN]
    return found


def _describe(line: str, found: dict[str | None, str]) -> str:
    if "tags" in found:
        return f"invisible text: {''.join(chr(ord(tag) - 0xE0000) for tag in found['tags'])!a}"
    if "selectors" in found:
        return f"invisible text: {bytes(map(_byte_of, found['selectors'])).decode(errors='replace')!a}"
    if "override" in found or ("direction" in found and not _RIGHT_TO_LEFT_LETTER.search(line)):
        return f"characters that change the order in which text is shown: {line.strip()[:_MOST_SHOWN]!a}"
    if "zero_width" in found:
        return f"invisible characters: {line.strip()[:_MOST_SHOWN]!a}"
    return ""


def _byte_of(selector: str) -> int:
    """There are 256 variation selectors, in two ranges."""
    code = ord(selector)
    return code - 0xFE00 if code < 0xE0100 else code - 0xE0100 + 16
