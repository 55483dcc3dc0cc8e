"""Our marked blocks in the user's Markdown and `.gitignore` files.

The markers are worded with care, because Hermes drops a file that has certain words in a comment.
"""

import re

from everyagent.formats.text import (
    ParseError,
    apply_splices,
    blank_line_before,
    decode,
    edit,
    line_number,
    newline_of,
)

_MARKER = re.compile(r"^(?:<!--|#) everyagent:(begin|end) ([\w-]+)(?: -->)?[ \t]*\r?$\n?", re.MULTILINE)


def read(data: bytes, path: str) -> dict[str, str]:
    """Returns the text of each block, by name."""
    text = decode(data, path).replace("\r\n", "\n")
    return {name: text[begin.end() : end.start()] for name, (begin, end) in _find_markers(text, path).items()}


def write(data: bytes, path: str, wanted: dict[str, str]) -> bytes:
    """Returns the file with exactly these blocks. New ones go at the end."""
    return edit(data, path, lambda text: _with_blocks(text, path, wanted))


def strip(data: bytes, path: str) -> bytes:
    """Returns the file without any of our blocks."""
    return write(data, path, {})


def _with_blocks(text: str, path: str, wanted: dict[str, str]) -> str:
    found, newline = _find_markers(text, path), newline_of(text)
    splices = []
    for name, (begin, end) in found.items():
        if name in wanted:
            splices.append((begin.end(), end.start(), wanted[name].replace("\n", newline)))
        else:
            splices.append((blank_line_before(text, begin.start()), end.end(), ""))
    result = apply_splices(text, splices)
    starts_with_block = any(begin.start() == 0 for begin, _ in found.values())
    if starts_with_block and not result.strip():
        result = ""  # The file held only our blocks, and the blank lines between them.
    for name, body in sorted(wanted.items()):
        if name not in found:
            separator = "\n" if result else ""
            block = _marker(path, "begin", name) + body + _marker(path, "end", name)
            result += (separator + block).replace("\n", newline)
    return result


def _marker(path: str, side: str, name: str) -> str:
    if path.endswith((".gitignore", ".gitattributes", "/info/exclude")):
        return f"# everyagent:{side} {name}\n"
    return f"<!-- everyagent:{side} {name} -->\n"


def without_markers(text: str) -> str:
    """Removes any marker lines, so that the text can go inside a block."""
    return _MARKER.sub("", text)


def _find_markers(text: str, path: str) -> dict[str, tuple[re.Match[str], re.Match[str]]]:
    """Returns the `begin` and `end` marker of each block, by name."""
    found = {}
    markers = _MARKER.finditer(text)
    for begin in markers:
        end, name = next(markers, None), begin[2]
        if begin[1] != "begin" or not end or end.groups() != ("end", name) or name in found:
            problem = f"the block {name!r} needs one `begin` marker and, after it, one `end` marker"
            raise ParseError(line_number(text, begin.start()), problem).in_file(path)
        found[name] = begin, end
    return found
