"""MiniMax Code: a database of sessions, each of which names a folder with messages in pi's format."""

import os
from collections.abc import Iterator

from everyagent.sessions.readers import database, pi
from everyagent.sessions.readers.json_records import read_lines
from everyagent.sessions.transcript import Header, Transcript

SESSIONS = """
SELECT session_id, workspace_dir, created_at_ms, updated_at_ms FROM local_runtime_sessions
WHERE parent_session_id IS NULL AND history_relative_dir IS NOT NULL
"""
SESSION = "SELECT history_relative_dir, error_message FROM local_runtime_sessions WHERE session_id = ?"


def list_sessions(path: str) -> Iterator[Header]:
    return database.headers(path, SESSIONS)


def read(path: str, session: str, transcript: Transcript) -> None:
    with database.opened(path) as connection:
        rows = connection.execute(SESSION, [session]).fetchall()
    for folder, error in rows:
        messages = os.path.join(
            os.path.dirname(os.path.dirname(path)), "sessions", str(folder), "messages.jsonl"
        )
        for record in read_lines(messages, pi.ALWAYS_READ, transcript):
            if isinstance(message := record.get("message"), dict):
                transcript.time = message.get("timestamp")
                pi.add_message(message, transcript)
        transcript.set_error(str(error or ""))
    transcript.end = 0  # It is a position in another file than `path`.
