"""Grok: JSON lines of the Agent Client Protocol's updates, and a summary beside them."""

import os
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import JsonObject, parse_time, read_lines, read_object
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:user_message_chunk|todo_write)"'


def list_sessions(path: str) -> Iterator[Header]:
    summary = _summary(path)
    if not text(summary, "session_kind").startswith("subagent"):
        yield Header(
            text(summary, "info.id"), text(summary, "info.cwd"), parse_time(summary.get("created_at"))
        )


def read(path: str, session: str, transcript: Transcript) -> None:
    transcript.set_branch(text(_summary(path), "head_branch"))
    for record in read_lines(path, ALWAYS_READ, transcript):
        match update := first(record, "params.update"):
            case {"sessionUpdate": "user_message_chunk"}:
                transcript.add_prompt(text(update, "content.text"))
            case {"sessionUpdate": "agent_message_chunk"}:
                transcript.add_reply(text(update, "content.text"))
            case {"sessionUpdate": "tool_call", "toolCallId": str(call_id)}:
                transcript.add_call(call_id, text(update, "title"), first(update, "rawInput"))
            case {"toolCallId": str(call_id), "status": "completed" | "failed" as status}:
                failed = bool(first(update, "rawOutput.exit_code"))
                output = text(update, "content.0.content.text")
                transcript.add_result(call_id, output, failed, refused=status == "failed" and not failed)
            case {"sessionUpdate": "turn_completed", "stop_reason": "error"}:
                transcript.set_error(text(update, "agent_result"))


def _summary(path: str) -> JsonObject:
    return read_object(os.path.join(os.path.dirname(path), "summary.json"))
