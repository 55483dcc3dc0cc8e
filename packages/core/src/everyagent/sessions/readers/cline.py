"""Cline CLI: one JSON document of messages, and one about the session."""

import re
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import text
from everyagent.sessions.readers import claude
from everyagent.sessions.readers.json_records import (
    JsonObject,
    add_result_by_text,
    message_text,
    objects_in,
    parse_object,
    parse_time,
    read_object,
)
from everyagent.sessions.transcript import Header, Transcript

_USER_INPUT = re.compile(r"(?s)\s*<user_(?:input|command)\b[^<>]*>(.*)</user_(?:input|command)>")


def list_sessions(path: str) -> Iterator[Header]:
    try:
        metadata = read_object(path.removesuffix(".messages.json") + ".json")
    except FileNotFoundError:  # a subagent's messages
        return
    yield Header(text(metadata, "session_id"), text(metadata, "cwd"), parse_time(metadata.get("started_at")))


def read(path: str, session: str, transcript: Transcript) -> None:
    for message in objects_in(read_object(path).get("messages")):
        content = message.get("content")
        if text(message, "metadata.displayRole") == "error":
            transcript.set_error(message_text(content))
        elif message.get("role") == "assistant":
            claude.add_assistant_message(content, transcript)
        elif typed := _USER_INPUT.match(message_text(content)):
            transcript.add_prompt(typed[1])
        for block in objects_in(content):
            if block.get("type") == "tool_result":
                _add_tool_result(block, transcript)


def _add_tool_result(block: JsonObject, transcript: Transcript) -> None:
    """One call may run several commands, each with its own outcome."""
    outcomes = objects_in(block.get("content")) or [parse_object(block.get("content"))]
    failures = [outcome for outcome in outcomes if outcome.get("success") is False]
    output = "\n".join(
        f"{text(outcome, 'result')}\n{text(outcome, 'error')}".strip() for outcome in failures or outcomes
    )
    failed = bool(failures or block.get("is_error"))
    output = output or message_text(block.get("content"))
    add_result_by_text(text(block, "tool_use_id"), output, failed, transcript)
