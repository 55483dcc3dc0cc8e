"""Cline CLI: one JSON document of messages, and one about the session."""

import re
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import text
from everyagent.sessions.readers import claude
from everyagent.sessions.readers.records import Record, document, objects, parse, seconds, words
from everyagent.sessions.transcript import Header, Log

_TYPED = re.compile(r"(?s)\s*<user_(?:input|command)\b[^<>]*>(.*)</user_(?:input|command)>")


def find(path: str) -> Iterator[Header]:
    try:
        about = document(path.removesuffix(".messages.json") + ".json")
    except FileNotFoundError:  # a subagent's messages
        return
    yield Header(text(about, "session_id"), text(about, "cwd"), seconds(about.get("started_at")))


def read(path: str, session: str, log: Log) -> None:
    for message in objects(document(path).get("messages")):
        content = message.get("content")
        if text(message, "metadata.displayRole") == "error":
            log.error(words(content))
        elif message.get("role") == "assistant":
            claude.take_reply(content, log)
        elif typed := _TYPED.match(words(content)):
            log.prompt(typed[1])
        for block in objects(content):
            if block.get("type") == "tool_result":
                _take_result(block, log)


def _take_result(block: Record, log: Log) -> None:
    """One call may run several commands, each with its own outcome."""
    outcomes = objects(block.get("content")) or [parse(block.get("content"))]
    failures = [outcome for outcome in outcomes if outcome.get("success") is False]
    output = "\n".join(text(outcome, "result error") for outcome in failures or outcomes)
    failed = bool(failures or block.get("is_error"))
    log.result(text(block, "tool_use_id"), output or words(block.get("content")), failed)
