"""Marked blocks in Markdown and `.gitignore`. The markers avoid the words that make Hermes drop a file."""

import re

from everyagent.formats.text import (
    Unreadable,
    blank_line_before,
    decode,
    edit,
    line_number,
    newline_of,
    spliced,
)

_MARKER = re.compile(r"^(?:<!--|#) everyagent:(begin|end) ([\w-]+)(?: -->)?[ \t]*\r?$\n?", re.MULTILINE)


def read(data: bytes, path: str) -> dict[str, str]:
    """The text of each block, by name."""
    text = decode(data, path).replace("\r\n", "\n")
    return {name: text[begin.end() : end.start()] for name, (begin, end) in _spans(text, path).items()}


def write(data: bytes, path: str, wanted: dict[str, str]) -> bytes:
    """The file with exactly these blocks; new ones go at the end."""
    return edit(data, path, lambda text: _with_blocks(text, path, wanted))


def _with_blocks(text: str, path: str, wanted: dict[str, str]) -> str:
    spans, newline = _spans(text, path), newline_of(text)
    splices = [
        (begin.end(), end.start(), wanted[name].replace("\n", newline))
        if name in wanted
        else (blank_line_before(text, begin.start()), end.end(), "")
        for name, (begin, end) in spans.items()
    ]
    kept = spliced(text, splices)
    if not kept.strip() and spans and min(begin.start() for begin, _ in spans.values()) == 0:
        kept = ""
    added = [
        _marker(path, "begin", name) + body + _marker(path, "end", name)
        for name, body in sorted(wanted.items())
        if name not in spans
    ]
    return kept + "\n".join([""] * bool(kept) + added).replace("\n", newline)


def _marker(path: str, side: str, name: str) -> str:
    if path.endswith((".gitignore", ".gitattributes")):
        return f"# everyagent:{side} {name}\n"
    return f"<!-- everyagent:{side} {name} -->\n"


def without_markers(text: str) -> str:
    """Text that can stand inside a block."""
    return _MARKER.sub("", text)


def _spans(text: str, path: str) -> dict[str, tuple[re.Match[str], re.Match[str]]]:
    spans = {}
    markers = _MARKER.finditer(text)
    for begin in markers:
        end, name = next(markers, None), begin[2]
        if begin[1] != "begin" or not end or end.groups() != ("end", name) or name in spans:
            problem = f"the block {name!r} needs one `begin` marker and, after it, one `end` marker"
            raise Unreadable(line_number(text, begin.start()), problem).within(path)
        spans[name] = begin, end
    return spans


def strip(data: bytes, path: str) -> bytes:
    """Returns the file without any of our blocks."""
    return write(data, path, {})
