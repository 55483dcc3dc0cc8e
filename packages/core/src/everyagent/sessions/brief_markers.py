"""The first and last line of a brief.

A brief ends up in the next session's transcript as a prompt. These lines let a later handoff tell it from the
user's own words, and find the session that it describes.
"""

import re

CLOSING_LINE = "</everyagent-handoff>"

# Inside a brief, text from a transcript is quoted, so no line of it can pass for the closing line.
_BRIEF = rf'(?ms)<everyagent-handoff v="1" from="([^"\n]*)">$.*?(?:^{CLOSING_LINE}|\Z)'


def opening_line(host: str, session: str) -> str:
    return f'<everyagent-handoff v="1" from="{session_key(host, session)}">'


def session_key(host: str, session: str) -> str:
    """Returns `HOST:SESSION`, with only characters that are safe in the opening line and in a shell."""
    return re.sub(r"[^\w:.-]", "_", f"{host}:{session}", flags=re.ASCII)


def find_brief(text: str) -> str:
    found = re.search(_BRIEF, text)
    return found[0] if found else ""


def without_brief(text: str) -> str:
    return re.sub(_BRIEF, "", text).strip()


def origin(brief: str) -> str:
    """Returns the `session_key` of the session that the brief describes."""
    found = re.match(_BRIEF, brief)
    return found[1] if found else ""


def user_messages(brief: str) -> list[str]:
    """Reads the goal and the corrections back out of a brief, for when their transcript is gone."""
    sections = re.findall(r"(?m)^## .*the user's words\n((?:>.*\n|\n)*)", brief)
    quotes = [quote for section in sections for quote in section.strip().split("\n\n")]
    return [re.sub(r"(?m)^> ?", "", quote) for quote in quotes]
