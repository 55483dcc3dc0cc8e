"""JSON records from files that may be huge, damaged or still growing."""

import json
import os
import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any

from everyagent.hosts.tool_arguments import text

Record = dict[str, Any]

RECENT_BYTES = 4 * 2**20
LONGEST_LINE = 16 * 2**20
_OPENING_LINES = 200
_MARK_WITHIN = 500


def parse(data: object) -> Record:
    """A JSON object; an empty one for anything else."""
    try:
        value = json.loads(data) if isinstance(data, str | bytes) else data
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def document(path: str) -> Record:
    with open(path, "rb") as file:
        return parse(file.read())


def opening(path: str, key: bytes) -> Iterator[Record]:
    """Those of a file's first records that hold `key`."""
    with open(path, "rb", buffering=2**12) as file:  # a stated size spares system calls, thousands of times
        for line in islice(iter(partial(file.readline, LONGEST_LINE), b""), _OPENING_LINES):
            if key in line:
                yield parse(line)


def lines(path: str, marks: bytes) -> Iterator[Record]:
    """Every record at a file's start and end. Between them, only lines with `marks` near their start.

    Prompts and plans matter however old they are, and are a small part of a long transcript.
    """
    marked = re.compile(marks).search
    with open(path, "rb", buffering=2**17) as file:
        every = iter(partial(file.readline, LONGEST_LINE), b"")
        yield from map(parse, islice(every, _OPENING_LINES))
        ahead = os.fstat(file.fileno()).st_size - file.tell() - RECENT_BYTES
        for line in every:
            ahead -= len(line)
            if ahead < 0 or marked(line, 0, _MARK_WITHIN):
                yield parse(line)


def objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def words(content: object) -> str:
    """A message's text, whether it is a string or a list of parts."""
    if isinstance(content, str):
        return content
    parts = (text(part, "text") for part in objects(content) if not part.get("thought"))
    return "\n".join(filter(None, parts))


def seconds(moment: object) -> float:
    """From ISO text, or from seconds or milliseconds since 1970; 0 if it is neither."""
    try:
        if isinstance(moment, int | float) and 0 < moment < 1e14:
            return moment / 1000 if moment > 1e11 else moment
        return datetime.fromisoformat(str(moment)).timestamp()
    except (ValueError, OverflowError):
        return 0
