"""Splitting a Markdown text into the pieces that may hold a reference, each with the words around it."""

import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from everyagent.support.record import Record

_PARSER = MarkdownIt("commonmark").enable("table").disable("html_block")  # Prompts have Markdown inside tags.
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n.*?^---[ \t]*$", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"^[ \t]*<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "fish", "powershell")

Kind = Literal["link", "code", "prose", "shell", "listing"]


class Piece(Record, frozen=True):
    """A link's target, a code span, a run of prose, or a fenced block of shell or of something else."""

    kind: Kind
    text: str
    line: int  # Where it starts, counted from 1.
    paragraph: str  # The source of its paragraph or table row. Empty for a fenced block.
    lead_in: str  # Its heading, and the paragraph that introduces its list or block.


def pieces(text: str) -> Iterator[Piece]:
    text = _COMMENT.sub(_blank_lines, _FRONT_MATTER.sub(_blank_lines, text))
    lines = text.split("\n")
    tokens = _PARSER.parse(text)
    heading = ""
    paragraphs: dict[int, str] = {}  # By level of nesting: the latest paragraph.
    for before, token in zip([None, *tokens], tokens, strict=False):
        if not token.map or token.type not in ("inline", "fence"):
            continue
        start, end = token.map
        paragraphs = {level: words for level, words in paragraphs.items() if level <= token.level + 1}
        if token.type == "fence":
            kind: Kind = "shell" if token.info.strip().lower() in _SHELLS else "listing"
            yield Piece(kind, token.content, start + 2, "", "\n".join([heading, *paragraphs.values()]))
            continue
        if before and before.type == "heading_open":
            heading, paragraphs = token.content, {}
        above = [words for level, words in paragraphs.items() if level < token.level]
        yield from _inline_pieces(token, lines[start:end], start + 1, "\n".join([heading, *above]))
        if before and before.type == "paragraph_open":
            paragraphs[token.level] = token.content


def _inline_pieces(token: Token, lines: list[str], first_line: int, lead_in: str) -> Iterator[Piece]:
    paragraph = "\n".join(lines)
    position, is_in_link = 0, False
    for child in token.children or ():
        kind: Kind
        if child.type in ("link_open", "image"):
            kind, text = "link", unquote(str(child.attrs.get("href") or child.attrs.get("src") or ""))
        elif child.type in ("code_inline", "text") and not is_in_link:  # A link's label only describes it.
            kind, text = "prose" if child.type == "text" else "code", child.content
        else:
            is_in_link = is_in_link and child.type != "link_close"
            continue
        is_in_link = child.type == "link_open"
        # The parser gives no positions within a paragraph.
        position = max(paragraph.find(text, position), paragraph.find(quote(text, "/#?"), position), position)
        yield Piece(kind, text, first_line + paragraph.count("\n", 0, position), paragraph, lead_in)


def _blank_lines(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")
