"""Cursor: JSON lines of messages. They have tool calls, but no results, and do not name their project."""

import os
import re
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, paths, text
from everyagent.sessions.readers import folder_names
from everyagent.sessions.readers.json_records import (
    first_records_with,
    message_text,
    objects_in,
    read_lines,
)
from everyagent.sessions.transcript import INTERRUPTED, Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:user"|TodoWrite")'
_QUERY = r"(?s)<user_query>(.*)</user_query>"
_TIME = r"<timestamp>\w+, (\w{3})\w* (\d+, \d{4}, \d+:\d\d [AP]M) \(UTC(?:([+-])(\d\d?):?(\d\d)?)?\)"


def list_sessions(path: str) -> Iterator[Header]:
    project = os.path.basename(path.rpartition(f"{os.sep}agent-transcripts")[0])
    prompt = message_text(first(next(first_records_with(path, b'"user"'), {}), "message.content"))
    started = _time_in(prompt) or os.path.getmtime(path)
    yield Header(os.path.basename(path).removesuffix(".jsonl"), folder_names.path_of(project), started)


def read(path: str, session: str, transcript: Transcript) -> None:
    for record in read_lines(path, ALWAYS_READ, transcript):
        content = first(record, "message.content")
        match record:
            case {"role": "user"}:
                message = message_text(content)
                query = re.search(_QUERY, message)
                transcript.time = _time_in(message)
                transcript.add_prompt(query[1] if query else message)
            case {"role": "assistant"}:
                # This mark stands for the model's hidden reasoning.
                transcript.add_reply(message_text(content).replace("[REDACTED]", ""))
                _add_calls(content, transcript)
            case {"type": "turn_ended", "status": str(status)} if status != "success":
                transcript.set_error(
                    text(record, "error") or (INTERRUPTED if status == "aborted" else status)
                )


def _add_calls(content: object, transcript: Transcript) -> None:
    """A call on a file is taken to have worked. A command gets no result, as it may have been refused."""
    for block in objects_in(content):
        if block.get("type") == "tool_use":
            tool, arguments = text(block, "name"), block.get("input")
            if server := text(arguments, "server"):
                tool = f"mcp__{server}__{text(arguments, 'toolName')}"
            transcript.add_call("", tool, arguments)
            if paths(arguments):
                transcript.add_result("", "", failed=False)


def _time_in(message: str) -> float:
    from datetime import datetime

    if not (found := re.match(_TIME, message)):
        return 0
    month, rest, sign, hours, minutes = found.groups("")
    written = f"{month} {rest} {sign or '+'}{hours:0>2}{minutes:0>2}"
    try:
        return datetime.strptime(written, "%b %d, %Y, %I:%M %p %z").timestamp()
    except ValueError:
        return 0
