"""Kimi Code: a folder for each session, with a log of JSON lines for each agent."""

from collections.abc import Iterator
from pathlib import Path

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import (
    add_result_by_text,
    message_text,
    objects_in,
    parse_time,
    read_lines,
    read_object,
)
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:turn\.prompt|turn\.steer|context\.undo|TodoList)"'


def list_sessions(path: str) -> Iterator[Header]:
    state = read_object(str(Path(path).parents[2] / "state.json"))
    yield Header(text(state, "id"), text(state, "cwd"), parse_time(state.get("createdAt")))


def read(path: str, session: str, transcript: Transcript) -> None:
    for record in read_lines(path, ALWAYS_READ, transcript):
        match record:
            case {"type": "turn.prompt" | "turn.steer", "origin": {"kind": "user"}, "input": parts}:
                transcript.add_prompt(
                    message_text([part for part in objects_in(parts) if not first(part, "meta.source")])
                )
            case {"event": {"type": "content.part", "part": {"type": "text", "text": str(reply)}}}:
                transcript.add_reply(reply)
            case {"event": {"type": "tool.call", "toolCallId": str(call_id), "name": str(name)} as event}:
                transcript.add_call(call_id, name, event.get("args"))
            case {"event": {"type": "tool.result", "toolCallId": str(call_id), "result": dict(result)}}:
                add_result_by_text(
                    call_id, message_text(result.get("output")), bool(result.get("isError")), transcript
                )
            case {"type": "context.undo", "count": int(turns)}:
                transcript.undo(turns)
            case {"type": "turn.ended", "error": {"message": str(message)}}:
                transcript.set_error(message)
