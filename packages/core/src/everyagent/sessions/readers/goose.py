"""goose: a database of messages, each with a list of parts."""

from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import database
from everyagent.sessions.readers.json_records import (
    JsonObject,
    message_text,
    objects_in,
    parse_json,
    parse_object,
)
from everyagent.sessions.transcript import Header, Transcript

SESSIONS = """
SELECT id, working_dir, created_at || 'Z', updated_at || 'Z' FROM sessions
WHERE session_type NOT IN ('sub_agent', 'hidden')
"""
MESSAGES = """
SELECT role, content_json, metadata_json, created_timestamp FROM messages WHERE session_id = ? ORDER BY id
"""


def list_sessions(path: str) -> Iterator[Header]:
    return database.headers(path, SESSIONS)


def read(path: str, session: str, transcript: Transcript) -> None:
    with database.opened(path) as connection:
        for role, content, metadata, time in connection.execute(MESSAGES, [session]):
            if parse_object(metadata).get("userVisible") is False:
                continue
            parts, transcript.time = objects_in(parse_json(content)), time
            add_text = transcript.add_prompt if role == "user" else transcript.add_reply
            add_text(message_text(parts))
            for part in parts:
                _add_call_or_result(part, transcript)


def _add_call_or_result(part: JsonObject, transcript: Transcript) -> None:
    if call := first(part, "toolCall.value"):
        transcript.add_call(text(part, "id"), text(call, "name"), first(call, "arguments"))
    elif result := part.get("toolResult"):
        output = message_text(first(result, "value.content")) or text(result, "error")
        failed = bool(first(result, "value.structuredContent.exit_code"))
        refused = bool(first(result, "value.isError error")) and not failed
        transcript.add_result(text(part, "id"), output, failed, refused=refused)
