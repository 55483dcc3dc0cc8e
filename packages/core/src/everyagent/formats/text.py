"""Bytes to text and back, in the file's own style."""

import codecs
from collections.abc import Callable, Iterable

from everyagent.support.errors import UserError

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 64

# Replace text[start:end].
Splice = tuple[int, int, str]


class Unreadable(Exception):
    """A fault at a line of some text; `UserError` adds the file's name."""

    def __init__(self, line: int, problem: str) -> None:
        self.line, self.problem = line, problem

    def within(self, path: str, lines_before: int = 0) -> UserError:
        return UserError(
            f"{path}:{self.line + lines_before}: {self.problem.rstrip('.')}. Nothing was changed."
        )


def too_deep(line: int = 1) -> Unreadable:
    return Unreadable(line, f"nested more than {MAX_DEPTH} levels deep")


def decode(data: bytes, path: str) -> str:
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES >> 20} MiB, the limit for a file that we parse.")
    if b"\r" in data and b"\n" not in data:
        raise Unreadable(1, "its lines end in a bare CR; save the file with LF or CRLF").within(path)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(line, "not UTF-8 text; save the file as UTF-8").within(path) from None


def edit(data: bytes, path: str, change: Callable[[str], str]) -> bytes:
    """Runs `change` on text whose last line is ended, then puts back the BOM and an unended last line."""
    text = decode(data, path)
    ending = newline_of(text) if text and not text.endswith("\n") else ""
    changed = change(text + ending).removesuffix(ending)
    return (codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b"") + changed.encode()


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def line_number(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Just past the end of the line that holds `position`."""
    return text.find("\n", position) + 1 or len(text)


def blank_line_before(text: str, position: int) -> int:
    """The start of the blank line above `position`, which sets off what we add; else `position`."""
    above = line_start(text, max(position - 1, 0))
    return above if text[above:position] in ("\n", "\r\n") else position


def spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces, done = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], replacement]
        done = max(done, end)
    return "".join(pieces) + text[done:]
