"""The lines around a brief. They let the next handoff tell it from the user's words, and find its session."""

import re

CLOSING = "</everyagent-handoff>"

# Inside a brief every foreign line is quoted, so none of them can pass for the closing line.
_BRIEF = rf'(?ms)<everyagent-handoff v="1" from="([^"\n]*)">$.*?(?:^{CLOSING}|\Z)'


def opening(host: str, session: str) -> str:
    return f'<everyagent-handoff v="1" from="{key(host, session)}">'


def key(host: str, session: str) -> str:
    return re.sub(r"[^\w:.-]", "_", f"{host}:{session}", flags=re.ASCII)


def brief_in(text: str) -> str:
    found = re.search(_BRIEF, text)
    return found[0] if found else ""


def without_brief(text: str) -> str:
    return re.sub(_BRIEF, "", text).strip()


def origin(brief: str) -> str:
    """The `key` of the session that it is about."""
    found = re.match(_BRIEF, brief)
    return found[1] if found else ""


def users_words(brief: str) -> list[str]:
    """The goal and the corrections, for when their own session is gone."""
    sections = re.findall(r"(?m)^## .*the user's words\n((?:>.*\n|\n)*)", brief)
    quotes = [quote for section in sections for quote in section.strip().split("\n\n")]
    return [re.sub(r"(?m)^> ?", "", quote) for quote in quotes]
