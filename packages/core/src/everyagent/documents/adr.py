"""Reading a decision record's status and successor, as adr-tools, MADR and people write them."""

import re

# A `## Status` section, or else a line or a table's row that starts with `Status`.
_STATUS_SECTION = r"(?ims)^(?:#+ *status:? *#*|status *\n[-=]{3,})[ \t]*$(.*?)(?=^#|^\S[^\n]*\n[-=]{3,}$|\Z)"
_STATUS_LINE = r"(?im)^[#*_| \t-]{0,9}status[*_ \t]{0,9}[:|](.*(?:\n\s*\w.*)?)"
_DECISION_HEADING = r"(?im)^#+ *decision(?: outcome)? *$"
_REPLACED = r"(?:super[sc]eded|replaced)"
_IN_PART = r"(?i)\b(?:part(?:ial)?ly|in part)\b"
# A link's file, or else a record's number.
_REFERENCE = r"[^\n]{0,200}?\]\(<?(?:[^)\s]*/)?([^)/#>\s]+)|\W{0,9}(?:adr\W{0,3})?(\d+)"
# adr-tools writes these under the status, or in its place.
_LINK_WORDS = r"(?i)(?:super[sc]edes|replaces|amend(?:s|ed)|extend(?:s|ed)|clarifie[sd])\b"


def stated_status(body: str) -> str | None:
    """Returns the text of the body's status. It is empty for a decision without one, and None for a note."""
    if found := re.search(_STATUS_SECTION, body) or re.search(_STATUS_LINE, body):
        return re.sub("~~.*?~~", "", found[1]).strip()
    return "" if re.search(_DECISION_HEADING, body) else None


def status_word(stated: str) -> str:
    """Returns the one word that counts. A record that is superseded only in part still stands."""
    if re.search(rf"(?i)\b{_REPLACED} by\b", _without_partial_lines(stated)):
        return "superseded"
    word = "".join(re.findall(r"[^\W\d_]+", stated.lower().replace("on hold", "open"))[:1])
    is_partly_replaced = re.search(_IN_PART, stated.partition("\n")[0]) and re.search(
        _REPLACED, stated.lower()
    )
    return "accepted" if not word or is_partly_replaced or re.match(_LINK_WORDS, word) else word


def links(stated: str) -> list[tuple[str, str]]:
    """Returns the records that replace this one or that it replaces, such as `("superseded-by", "12")`."""
    text = _without_partial_lines(stated)
    return [
        (kind, file or number)
        for kind, words in (("superseded-by", f"{_REPLACED} by"), ("supersedes", "super[sc]edes"))
        for file, number in re.findall(rf"(?i)\b{words}(?:{_REFERENCE})", text)
    ]


def number_of(file_name: str) -> str:
    """Returns `12` for `0012-use-postgres` and for `adr-012`, and else an empty string."""
    found = re.match(r"(?:adr\W?)?0*(\d+)", file_name)
    return found[1] if found else ""


def _without_partial_lines(stated: str) -> str:
    return "\n".join(line for line in stated.splitlines() if not re.search(_IN_PART, line))
