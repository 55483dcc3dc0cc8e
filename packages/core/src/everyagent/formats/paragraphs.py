"""Comparing Markdown texts paragraph by paragraph, to tell what one says that another does not."""

import re

# A fenced code block stays whole, although it may hold blank lines.
_PARAGRAPH = re.compile(
    r"^[ \t]*```(?s:.*?)^[ \t]*```.*|^#.*|(?:^(?![ \t]*```|#)[ \t]*\S.*\n?)+|^.*\S.*", re.M
)
# What does not change the meaning: comments, and the folder from which a link or import starts.
_IGNORED = re.compile(r"<!--(?s:.{0,5000}?)-->|(?<=[(@])(?:\.{1,2}/)+")


def split(text: str) -> list[str]:
    return [paragraph.rstrip() for paragraph in _PARAGRAPH.findall(text)]


def statements(text: str) -> set[str]:
    """Returns the paragraphs that say something, in a form that can be compared. Headings are left out."""
    return {_normalised(paragraph) for paragraph in split(text) if not _is_heading(paragraph)} - {""}


def missing_from(known: set[str], text: str) -> str:
    """Returns the paragraphs of `text` that are not among the `known` statements, with their headings."""
    if not known & statements(text):
        return text.strip() if statements(text) else ""
    kept, heading = [], ""
    for paragraph in split(text):
        if _is_heading(paragraph):
            heading = paragraph
        elif _normalised(paragraph) and _normalised(paragraph) not in known:
            kept += [heading, paragraph] if heading else [paragraph]
            heading = ""
    return "\n\n".join(kept)


def count_lines(text: str) -> int:
    return sum(1 for line in text.splitlines() if line.strip())


def _normalised(paragraph: str) -> str:
    return " ".join(_IGNORED.sub("", paragraph).split())


def _is_heading(paragraph: str) -> bool:
    return bool(re.match(r"#{1,6}(\s|$)", paragraph))
