"""Hermes: a database of chat messages."""

from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import database
from everyagent.sessions.readers.json_records import objects_in, parse_json, parse_object, parse_time
from everyagent.sessions.transcript import Header, Transcript

SESSIONS = """
SELECT id, cwd, started_at, (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id)
FROM sessions WHERE cwd IS NOT NULL AND instr(coalesce(model_config, ''), '"_delegate_from"') = 0
"""
# A row that is neither active nor compacted was undone.
MESSAGES = """
SELECT role, content, tool_calls, tool_call_id FROM messages
WHERE session_id = :id AND (active OR compacted) AND (role = 'user' OR tool_calls LIKE '%"todo"%' OR id IN (
    SELECT id FROM messages WHERE session_id = :id ORDER BY id DESC LIMIT :recent
)) ORDER BY id
"""


def list_sessions(path: str) -> Iterator[Header]:
    with database.opened(path) as connection:
        for session, cwd, started, updated in connection.execute(SESSIONS):
            yield Header(str(session), str(cwd), parse_time(started), parse_time(updated or started))


def read(path: str, session: str, transcript: Transcript) -> None:
    with database.opened(path) as connection:
        rows = connection.execute(MESSAGES, {"id": session, "recent": transcript.window.recent_messages})
        for role, content, calls, call_id in rows:
            content_text = content if isinstance(content, str) else ""
            if role == "user":
                transcript.add_prompt(content_text)
            elif role == "assistant":
                transcript.add_reply(content_text)
                for call in objects_in(parse_json(calls)):
                    arguments = parse_object(first(call, "function.arguments"))
                    transcript.add_call(text(call, "id"), text(call, "function.name"), arguments)
            elif role == "tool":
                result = parse_object(content_text)
                output = text(result, "output error") if result else content_text
                status = result.get("exit_code")
                failed = isinstance(status, int) and status > 0
                refused = bool(result.get("error")) and not failed
                transcript.add_result(str(call_id), output, failed, refused=refused)
