"""The first and last line of a brief.

A brief ends up in the next session's transcript as a prompt. These lines let a later handoff tell it from the
user's own words, and find the session that it describes.
"""

import re

CLOSING_LINE = "</everyagent-handoff>"
REQUEST_HEADING = "Current request, in the user's words"
_OPENING_TAG = "<everyagent-handoff"

# Inside a brief, text from a transcript is quoted, so no line of it can pass for the closing line.
_BRIEF = rf'(?ms)<everyagent-handoff v="1" from="([^"\n]*)">$.*?(?:^{CLOSING_LINE}|\Z)'


def opening_line(host: str, session: str) -> str:
    return f'<everyagent-handoff v="1" from="{session_key(host, session)}">'


def session_key(host: str, session: str) -> str:
    return safe_id(f"{host}:{session}")


def safe_id(session: str) -> str:
    """Keeps only the characters that are safe in the opening line and in a shell."""
    return "".join(one if one.isascii() and (one.isalnum() or one in ":.-") else "_" for one in session)


def find_brief(text: str) -> str:
    found = re.search(_BRIEF, text) if _OPENING_TAG in text else None
    return found[0] if found else ""


def without_brief(text: str) -> str:
    return (re.sub(_BRIEF, "", text) if _OPENING_TAG in text else text).strip()


def origin(brief: str) -> str:
    """Returns the `session_key` of the session that the brief describes."""
    found = re.match(_BRIEF, brief)
    return found[1] if found else ""


def user_messages(brief: str) -> list[str]:
    """Reads the user's messages back out of a brief, oldest first, for when their transcript is gone."""
    if not brief:
        return []
    sections = re.findall(r"(?m)^(User:|## .*the user's words)\n((?:>.*\n|\n)*)", brief)
    sections.sort(key=lambda section: REQUEST_HEADING in section[0])  # It leads the brief, and is the newest.
    quotes = [quote for _, section in sections for quote in section.strip().split("\n\n")]
    return [re.sub(r"(?m)^> ?", "", quote) for quote in quotes]
