"""OpenCode and Kilo: a database of messages and their parts. Its tables of credentials are not read."""

import re
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import database
from everyagent.sessions.readers.json_records import JsonObject, message_text, parse_object
from everyagent.sessions.transcript import Header, Transcript

SESSIONS = "SELECT id, directory, time_created, time_updated FROM session WHERE parent_id IS NULL"
MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
TODOS = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position"
REVERT = "SELECT revert FROM session WHERE id = ?"


def list_sessions(path: str) -> Iterator[Header]:
    return database.headers(path, SESSIONS)


def read(path: str, session: str, transcript: Transcript) -> None:
    with database.opened(path) as connection:
        # What the user undid stays in the database until the next prompt.
        undone = [
            text(parse_object(revert), "messageID") for (revert,) in connection.execute(REVERT, [session])
        ]
        (remaining,) = connection.execute(f"SELECT count(*) FROM ({MESSAGES})", [session]).fetchone()
        for message_id, data in connection.execute(MESSAGES, [session]):
            message = parse_object(data)
            remaining -= 1
            if message_id in undone:
                break
            if message.get("role") == "user" or remaining < transcript.window.recent_messages:
                _add_record(
                    message,
                    [parse_object(part) for (part,) in connection.execute(PARTS, [message_id])],
                    transcript,
                )
        transcript.todos = [
            {"content": row[0], "status": row[1]} for row in connection.execute(TODOS, [session])
        ]


def _add_record(message: JsonObject, parts: list[JsonObject], transcript: Transcript) -> None:
    content_text = message_text(
        [part for part in parts if part.get("type") == "text" and not part.get("synthetic")]
    )
    transcript.time = first(message, "time.created")
    if message.get("role") == "user":
        transcript.add_prompt(_unquoted(content_text))
    elif message.get("summary"):
        transcript.set_summary(content_text)
    else:
        transcript.add_reply(content_text)
        for part in parts:
            if tool := text(part, "tool"):
                _add_tool_call(tool, part.get("state"), transcript)
        transcript.set_error(text(message, "error.data.message error.name"))


def _add_tool_call(tool: str, state: object, transcript: Transcript) -> None:
    transcript.add_call("", tool, first(state, "input"))
    if (status := text(state, "status")) in ("completed", "error"):
        failed = bool(first(state, "metadata.exit"))
        transcript.add_result("", text(state, "output error"), failed, refused=status == "error")


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around a prompt that has spaces."""
    quoted = re.fullmatch(r'(?s)"(.*)"', prompt) and not re.search(r'(?<!\\)"', prompt[1:-1])
    return prompt[1:-1].replace('\\"', '"') if quoted else prompt
