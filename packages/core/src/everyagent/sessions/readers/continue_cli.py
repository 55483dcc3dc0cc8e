"""Continue: one JSON document for each session. It does not record a command's exit status."""

import os
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import (
    JsonObject,
    add_result_by_text,
    message_text,
    objects_in,
    parse_object,
    read_object,
)
from everyagent.sessions.transcript import Header, Transcript


def list_sessions(path: str) -> Iterator[Header]:
    if session := read_object(path):  # The list of sessions, beside them, is an array.
        yield Header(text(session, "sessionId"), text(session, "workspaceDirectory"), os.path.getmtime(path))


def read(path: str, session: str, transcript: Transcript) -> None:
    for item in objects_in(read_object(path).get("history")):
        role, message = text(item, "message.role"), message_text(first(item, "message.content"))
        if summary := text(item, "conversationSummary"):
            transcript.set_summary(summary)
        elif role == "user":
            transcript.add_prompt(message)
        elif role == "assistant":
            transcript.add_reply(message)
        for state in objects_in(item.get("toolCallStates")):
            _add_call(state, transcript)


def _add_call(state: JsonObject, transcript: Transcript) -> None:
    arguments = parse_object(state.get("parsedArgs"))
    transcript.add_call(
        "", text(state, "toolCall.function.name"), {"path": arguments.get("filepath")} | arguments
    )
    if (status := text(state, "status")) in ("done", "errored", "canceled"):
        add_result_by_text("", text(state, "output.0.content"), status != "done", transcript)
