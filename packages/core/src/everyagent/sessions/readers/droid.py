"""Droid: JSON lines, with messages in Claude Code's format."""

from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import claude
from everyagent.sessions.readers.json_records import (
    add_result_by_text,
    first_records_with,
    message_text,
    objects_in,
    parse_time,
    read_lines,
)
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:user","content":\[\{"type":"text|TodoWrite")'


def list_sessions(path: str) -> Iterator[Header]:
    start = next(first_records_with(path, b'"session_start"'), {})
    if not start.get("callingSessionId"):
        started = next(first_records_with(path, b'"timestamp"'), {}).get("timestamp")
        yield Header(text(start, "id"), text(start, "cwd"), parse_time(started))


def read(path: str, session: str, transcript: Transcript) -> None:
    for record in read_lines(path, ALWAYS_READ, transcript):
        content = first(record, "message.content")
        match record:
            case {"type": "compaction_state"}:
                transcript.set_summary(text(record, "summaryText"))
            case {"message": {"visibility": "llm_only" | "user_only"}}:
                continue
            case {"message": {"role": "assistant"}}:
                claude.add_assistant_message(content, transcript)
            case {"message": {"role": "user"}}:
                for block in objects_in(content):
                    output, failed = message_text(block.get("content")), bool(block.get("is_error"))
                    add_result_by_text(text(block, "tool_use_id"), output, failed, transcript)
                transcript.add_prompt(message_text(content))
