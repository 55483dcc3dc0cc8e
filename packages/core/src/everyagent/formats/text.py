"""Decoding a file, editing its text in its own style, and finding lines in it."""

import codecs
from collections.abc import Callable, Iterable

from everyagent.support.errors import UserError

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 64

# An edit: replace `text[start:end]` with the string.
Splice = tuple[int, int, str]


class ParseError(Exception):
    """A problem at one line of a text. `in_file` turns it into an error that names the file."""

    def __init__(self, line: int, problem: str) -> None:
        self.line = line
        self.problem = problem

    def in_file(self, path: str, lines_before: int = 0) -> UserError:
        return UserError(
            f"{path}:{self.line + lines_before}: {self.problem.rstrip('.')}. Nothing was changed."
        )


def too_deep(line: int = 1) -> ParseError:
    return ParseError(line, f"nested more than {MAX_DEPTH} levels deep")


def decode(data: bytes, path: str) -> str:
    """Returns the text without its BOM. Raises UserError if it is too large, or is not UTF-8."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MiB, the limit for a file that we parse.")
    if b"\r" in data and b"\n" not in data:
        raise ParseError(1, "its lines end in a bare CR; save the file with LF or CRLF").in_file(path)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ParseError(line, "not UTF-8 text; save the file as UTF-8").in_file(path) from None


def edit(data: bytes, path: str, change: Callable[[str], str]) -> bytes:
    """Applies `change` to a file's text, and keeps its BOM and whether it ends in a newline.

    `change` always gets, and should return, text that ends in a newline.
    """
    text = decode(data, path)
    missing_newline = newline_of(text) if text and not text.endswith("\n") else ""
    changed = change(text + missing_newline).removesuffix(missing_newline)
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return bom + changed.encode()


def newline_of(text: str) -> str:
    """Returns the line ending that the text uses, going by its first line."""
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Returns the position just after the line that holds `position`."""
    newline = text.find("\n", position)
    return len(text) if newline == -1 else newline + 1


def blank_line_before(text: str, position: int) -> int:
    """Returns the start of the blank line just above `position`, or `position` if there is none.

    We put such a line before what we add, so it is removed together with it.
    """
    above = line_start(text, max(position - 1, 0))
    return above if text[above:position] in ("\n", "\r\n") else position


def apply_splices(text: str, splices: Iterable[Splice]) -> str:
    """Returns the text with all edits made. Their positions refer to the original text, and may overlap."""
    pieces, position = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[position:start], replacement]
        position = max(position, end)
    return "".join(pieces) + text[position:]
