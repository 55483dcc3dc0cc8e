"""Copilot CLI: JSON lines of events, and a database of to-dos beside them."""

import os
from collections.abc import Iterator
from contextlib import suppress

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import database
from everyagent.sessions.readers.json_records import first_records_with, parse_time, read_lines
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'^\{"type":"user\.message"'


def list_sessions(path: str) -> Iterator[Header]:
    start = next(first_records_with(path, b'"session.start"'), {}).get("data")
    yield Header(text(start, "sessionId"), text(start, "context.cwd"), parse_time(text(start, "startTime")))


def read(path: str, session: str, transcript: Transcript) -> None:
    for record in read_lines(path, ALWAYS_READ, transcript):
        data = record.get("data")
        by_subagent = first(record, "agentId data.parentToolCallId")
        match record.get("type"):
            case "user.message" if not by_subagent and text(data, "source") in ("", "user"):
                transcript.add_prompt(text(data, "content"))
            case "assistant.message" if not by_subagent:
                transcript.add_reply(text(data, "content"))
            case "tool.execution_start":
                server = text(data, "mcpServerName")
                tool = f"mcp__{server}__{text(data, 'mcpToolName')}" if server else text(data, "toolName")
                transcript.add_call(text(data, "toolCallId"), tool, first(data, "arguments"))
            case "tool.execution_complete":
                failed = bool(first(data, "shellExecution.exitCode"))
                output, refused = text(data, "result.content error.message"), not first(data, "success")
                transcript.add_result(
                    text(data, "toolCallId"), output, failed, refused=refused and not failed
                )
            case "session.start":
                transcript.set_branch(text(data, "context.branch"))
            case "session.compaction_complete":
                transcript.set_summary(text(data, "summaryContent"))
            case "session.error":
                transcript.set_error(text(data, "message"))
    _read_todos(os.path.join(os.path.dirname(path), "session.db"), transcript)


def _read_todos(path: str, transcript: Transcript) -> None:
    with suppress(OSError), database.opened(path) as connection:  # most sessions have none
        rows = connection.execute("SELECT title, status FROM todos ORDER BY rowid")
        transcript.todos = [{"title": title, "status": status} for title, status in rows]
