"""Gemini CLI: JSON lines of messages, each written again whenever it changes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import (
    JsonObject,
    first_records_with,
    message_text,
    objects_in,
    parse_time,
    read_lines,
    read_object,
)
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'"(?:type":"user","content":\[\{"text"|\$rewindTo"|write_todos")'
_EXIT_CODE = re.compile(r"(?m)^Exit Code: -?[1-9]")
_OUTPUT_WRAPPER = re.compile(
    r"(?m)^(?:</?untrusted_context>|Process Group PGID: .*|\w+: \((?:none|root)\))$\n?"
)


def list_sessions(path: str) -> Iterator[Header]:
    is_document = path.endswith(".json")
    header = read_object(path) if is_document else next(first_records_with(path, b'"projectHash"'), {})
    if is_document and os.path.exists(f"{path}l"):  # It was resumed, and goes on in that file.
        return
    marker = Path(path).parent.parent / ".project_root"
    if header.get("kind") != "subagent" and marker.is_file():
        cwd = marker.read_text("utf-8", "replace").strip()
        yield Header(text(header, "sessionId"), cwd, parse_time(header.get("startTime")))


def read(path: str, session: str, transcript: Transcript) -> None:
    messages: dict[str, JsonObject] = {}
    is_document = path.endswith(".json")  # as older releases wrote it
    records = (
        objects_in(read_object(path).get("messages"))
        if is_document
        else read_lines(path, ALWAYS_READ, transcript)
    )
    for record in records:
        rewind_to = text(record, "$rewindTo")
        if rewind_to in messages:
            while rewind_to in messages:  # Drops that message and every later one.
                messages.popitem()
        elif message_id := text(record, "id"):
            messages[message_id] = record
    transcript.end = 0  # A later line may replace any message.
    for message in messages.values():
        transcript.time = message.get("timestamp")
        _add_record(message, transcript)


def _add_record(message: JsonObject, transcript: Transcript) -> None:
    match message.get("type"):
        case "user":
            # `content` also has the files that the prompt named.
            transcript.add_prompt(message_text(first(message, "displayContent content")))
        case "gemini":
            transcript.add_reply(message_text(message.get("content")))
            for call in objects_in(message.get("toolCalls")):
                transcript.add_call(text(call, "id"), text(call, "name"), call.get("args"))
                add_tool_results(call.get("result"), transcript)
        case "error":
            transcript.set_error(message_text(message.get("content")))


def add_tool_results(parts: object, transcript: Transcript) -> None:
    for part in objects_in(parts):
        if response := part.get("functionResponse"):
            output = _OUTPUT_WRAPPER.sub("", text(response, "response.error response.output"))
            failed = bool(_EXIT_CODE.search(output))
            refused = bool(first(response, "response.error")) and not failed
            transcript.add_result(text(response, "id"), output, failed, refused=refused)
