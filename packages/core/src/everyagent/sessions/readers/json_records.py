"""Reading JSON from transcript files that may be huge, damaged or still growing."""

import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from everyagent.hosts.tool_arguments import text

JsonObject = dict[str, Any]

RECENT_BYTES = 4 * 2**20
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


def read_lines(path: str, always_read: bytes) -> Iterator[JsonObject]:
    """Yields the records of a JSON Lines file, but skips most of the middle of a long one.

    There it parses only the lines whose start matches the regular expression `always_read`. Each reader's
    `ALWAYS_READ` matches prompts, to-do lists and rewinds, which matter however old they are. Most start
    with `e":"`, the common end of `"type":"`, `"role":"` and `"name":"`, as a fixed prefix is fast to find.
    """
    is_important = re.compile(always_read).search
    with open(path, "rb", buffering=2**17) as file:
        lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
        yield from map(parse_object, islice(lines, _FIRST_LINES))
        bytes_until_recent = os.fstat(file.fileno()).st_size - file.tell() - RECENT_BYTES
        for line in lines:
            bytes_until_recent -= len(line)
            if bytes_until_recent < 0 or is_important(line, 0, _SEARCHED_BYTES):
                yield parse_object(line)


def objects_in(value: object) -> list[JsonObject]:
    """Returns the objects in a list, and nothing if `value` is not a list."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def message_text(content: object) -> str:
    """Returns a message's text, whether it is a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts = (text(part, "text") for part in objects_in(content) if not part.get("thought"))
    return "\n".join(filter(None, parts))


def parse_time(value: object) -> float:
    """Returns seconds since 1970 for an ISO date, for seconds or for milliseconds. Anything else gives 0."""
    try:
        if isinstance(value, int | float) and 0 < value < 1e14:
            return value / 1000 if value > 1e11 else value
        return datetime.fromisoformat(str(value)).timestamp()
    except ValueError, OverflowError:
        return 0
