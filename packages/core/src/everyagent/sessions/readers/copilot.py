"""Copilot CLI: JSON lines of events, and a database of to-dos beside them."""

import os
from collections.abc import Iterator
from contextlib import suppress

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import database
from everyagent.sessions.readers.records import lines, opening, seconds
from everyagent.sessions.transcript import Header, Log

MARKS = rb'^\{"type":"user\.message"'


def find(path: str) -> Iterator[Header]:
    start = next(opening(path, b'"session.start"'), {}).get("data")
    yield Header(text(start, "sessionId"), text(start, "context.cwd"), seconds(text(start, "startTime")))


def read(path: str, session: str, log: Log) -> None:
    for record in lines(path, MARKS):
        data = record.get("data")
        by_subagent = first(record, "agentId data.parentToolCallId")
        match record.get("type"):
            case "user.message" if not by_subagent and text(data, "source") in ("", "user"):
                log.prompt(text(data, "content"))
            case "assistant.message" if not by_subagent:
                log.reply(text(data, "content"))
            case "tool.execution_start":
                log.call(text(data, "toolCallId"), text(data, "toolName"), first(data, "arguments"))
            case "tool.execution_complete":
                failed = not first(data, "success") or bool(first(data, "shellExecution.exitCode"))
                log.result(text(data, "toolCallId"), text(data, "result.content error.message"), failed)
            case "session.error":
                log.error(text(data, "message"))
    _read_todos(os.path.join(os.path.dirname(path), "session.db"), log)


def _read_todos(path: str, log: Log) -> None:
    with suppress(OSError), database.opened(path) as connection:  # most sessions have none
        rows = connection.execute("SELECT title, status FROM todos ORDER BY rowid")
        log.todos = [{"title": title, "status": status} for title, status in rows]
