"""Our marked blocks in the user's Markdown files, and in lists of paths such as `.gitignore`.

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
    markers = _find_markers(text, path).items()
    return {name: _unpadded(text[begin.end() : end.start()], path) for name, (begin, end) in markers}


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
        old = _unpadded(text[begin.end() : end.start()].replace("\r\n", "\n"), path)
        if name not in wanted:
            splices.append((blank_line_before(text, begin.start()), end.end(), ""))
        elif wanted[name] != old:
            splices.append((begin.end(), end.start(), _padded(wanted[name], path).replace("\n", newline)))
    result = apply_splices(text, splices)
    starts_with_block = any(begin.start() == 0 for begin, _ in found.values())
    if starts_with_block and not result.strip():
        result = ""  # The file held only our blocks, and the blank lines between them.
    for name, body in sorted(wanted.items()):
        if name not in found:
            separator = "\n" if result else ""
            block = _marker(path, "begin", name) + _padded(body, path) + _marker(path, "end", name)
            result += (separator + block).replace("\n", newline)
    return result


def _is_markdown(path: str) -> bool:
    return not path.endswith(("ignore", "exclude", ".gitattributes"))


def _padded(body: str, path: str) -> str:
    """Markdown formatters want a blank line between a comment and the text."""
    return f"\n{body}\n" if _is_markdown(path) else body


def _unpadded(text: str, path: str) -> str:
    is_padded = _is_markdown(path) and text.startswith("\n") and text.endswith("\n\n")
    return text[1:-1] if is_padded else text


def _marker(path: str, side: str, name: str) -> str:
    if not _is_markdown(path):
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
