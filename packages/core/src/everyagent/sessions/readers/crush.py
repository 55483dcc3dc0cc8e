"""Crush: a database in the project, of messages that each have a list of parts."""

import os
import re
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import database
from everyagent.sessions.readers.json_records import (
    JsonObject,
    objects_in,
    parse_json,
    parse_object,
    parse_time,
)
from everyagent.sessions.transcript import Header, Transcript

SESSIONS = "SELECT id, created_at, updated_at FROM sessions WHERE parent_session_id IS NULL"
MESSAGES = """
SELECT role, parts, is_summary_message, created_at FROM messages WHERE session_id = ? ORDER BY rowid
"""


def list_sessions(path: str) -> Iterator[Header]:
    cwd = os.path.dirname(os.path.dirname(path))
    with database.opened(path) as connection:
        for session, started, updated in connection.execute(SESSIONS):
            yield Header(str(session), cwd, parse_time(started), parse_time(updated))


def read(path: str, session: str, transcript: Transcript) -> None:
    with database.opened(path) as connection:
        for role, content, is_summary, time in connection.execute(MESSAGES, [session]):
            parts, transcript.time = objects_in(parse_json(content)), time
            message = "\n".join(text(part, "data.text") for part in parts)
            if is_summary:
                transcript.set_summary(message)
            elif role == "user":
                transcript.add_prompt(message)
            else:
                transcript.add_reply(message)
            for part in parts:
                _add_part(part, transcript)


def _add_part(part: JsonObject, transcript: Transcript) -> None:
    match part:
        case {"type": "tool_call", "data": data}:
            transcript.add_call(text(data, "id"), text(data, "name"), parse_object(first(data, "input")))
        case {"type": "tool_result", "data": data}:
            output = text(data, "content").partition("\n<cwd>")[0].rstrip()
            failed, refused = bool(re.search(r"Exit code [1-9]\d*$", output)), bool(first(data, "is_error"))
            transcript.add_result(text(data, "tool_call_id"), output, failed, refused=refused)
        case {"type": "finish", "data": {"reason": "error"} as data}:
            transcript.set_error(text(data, "details message"))
