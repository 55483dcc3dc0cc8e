"""Reading JSON from transcript files that may be huge, damaged or still growing."""

import json
import os
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import islice

from everyagent.hosts.tool_arguments import text
from everyagent.sessions.transcript import Transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

type JsonObject = dict[str, Any]

MAX_LINE_BYTES = 16 * 2**20
_FIRST_LINES = 200
_SEARCHED_BYTES = 500


def parse_json(data: object) -> object:
    """Parses text or bytes, and returns None if they are not JSON. Other data is taken as already parsed."""
    try:
        return json.loads(data) if isinstance(data, str | bytes) else data
    except ValueError, RecursionError:
        return None


def parse_object(data: object) -> JsonObject:
    """Returns an empty object for anything that is not a JSON object."""
    value = parse_json(data)
    return value if isinstance(value, dict) else {}


def read_object(path: str) -> JsonObject:
    with open(path, "rb") as file:
        return parse_object(file.read())


def first_records_with(path: str, key: bytes) -> Iterator[JsonObject]:
    """Yields those of a file's first records whose text contains `key`."""
    # An explicit buffer size saves a system call, and this runs for thousands of files.
    with open(path, "rb", buffering=2**12) as file:
        for line in islice(iter(partial(file.readline, MAX_LINE_BYTES), b""), _FIRST_LINES):
            if key in line:
                yield parse_object(line)


def read_lines(
    path: str, always_read: bytes, transcript: Transcript, skips: Callable[[bytes], bool] | None = None
) -> Iterator[JsonObject]:
    """Yields the records of a JSON Lines file that are in the transcript's window, and notes how far it got.

    In the middle of a long file it parses only the lines whose start matches the regular expression
    `always_read`. Each reader's `ALWAYS_READ` matches prompts, to-do lists and rewinds, which matter however
    old they are. Most start with `e":"`, the common end of `"type":"`, `"role":"` and `"name":"`, as a fixed
    prefix is fast to find. A line for which `skips` is true is not parsed.
    """
    with open(path, "rb", buffering=2**17) as file:
        transcript.end = file.seek(transcript.window.start)
        for line in _lines_in_window(file, always_read, transcript):
            record = {} if skips and skips(line) else parse_object(line)
            if record or line.endswith(b"\n"):  # Otherwise the host is still writing it.
                transcript.end = file.tell()
            if record:
                transcript.time = record.get("timestamp") or record.get("time") or transcript.time
                yield record


def _lines_in_window(file: BinaryIO, always_read: bytes, transcript: Transcript) -> Iterator[bytes]:
    lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
    recent_start = os.fstat(file.fileno()).st_size - transcript.window.recent_bytes
    # The start has the goal. It is read in full too, in proportion.
    while file.tell() < transcript.window.recent_bytes // 4 and (line := next(lines, b"")):
        yield line
    position = file.seek(max(file.tell(), recent_start - transcript.window.skimmed_bytes))
    if position < recent_start:
        is_important = re.compile(always_read).search
        for line in lines:
            position += len(line)
            if position > recent_start or is_important(line, 0, _SEARCHED_BYTES):
                yield line
            if position >= recent_start:
                break
    yield from lines


def objects_in(value: object) -> list[JsonObject]:
    """Returns the objects in a list, and nothing if `value` is not a list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def message_text(content: object) -> str:
    """Returns a message's text, whether it is a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts = (text(part, "text") for part in objects_in(content) if not part.get("thought"))
    return "\n".join(filter(None, parts))


def add_result_by_text(call_id: str, output: str, failed: bool, transcript: Transcript) -> None:
    """For a host with one flag for every error. Only a command that ran has an exit status in its text."""
    refused = failed and not re.search(r"(?i)\bexit(?:ed with)? (?:code|status):? \d", output)
    transcript.add_result(call_id, output, failed, refused=refused)


def parse_time(value: object) -> float:
    """Returns seconds since 1970 for an ISO date, for seconds or for milliseconds. Anything else gives 0."""
    try:
        if isinstance(value, int | float) and 0 < value < 1e14:
            return value / 1000 if value > 1e11 else value
        return datetime.fromisoformat(str(value)).timestamp()
    except ValueError, OverflowError:
        return 0
