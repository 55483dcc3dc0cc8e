"""Claude Code: JSON lines, each of which names its parent line."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import (
    JsonObject,
    first_records_with,
    message_text,
    objects_in,
    parse_time,
    read_lines,
)
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = (
    rb'e":"(?:user","content":(?:"|\[\{"type":"(?:text|image|document))'
    rb'|queued_command"|TodoWrite"|TaskCreate"|TaskUpdate"|ExitPlanMode")'
)
_COMMAND = re.compile(r"(?s)<command-name>([^<]*)</command-name>(?:.*?<command-args>(.*)</command-args>)?")
_USER_REJECTED = "The user doesn't want to proceed"


def list_sessions(path: str) -> Iterator[Header]:
    for record in first_records_with(path, b'"cwd"'):
        if cwd := text(record, "cwd"):
            yield Header(
                os.path.basename(path).removesuffix(".jsonl"), cwd, parse_time(record.get("timestamp"))
            )
            return


def read(path: str, session: str, transcript: Transcript) -> None:
    read_tree(read_lines(path, ALWAYS_READ), _add_record, transcript)


def read_tree(
    records: Iterable[JsonObject],
    add_record: Callable[[JsonObject, Transcript], None],
    transcript: Transcript,
) -> None:
    """Calls `add_record` for each record, in the turn that its `parentUuid` leads to."""
    for record in records:
        if not (record_id := text(record, "uuid")) or record.get("isSidechain"):
            continue
        # A compaction has no parent, but the turns before it still count.
        if record.get("subtype") != "compact_boundary":
            transcript.continue_from(text(record, "parentUuid"))
        add_record(record, transcript)
        transcript.mark(record_id)
        transcript.branch = text(record, "gitBranch") or transcript.branch


def _add_record(record: JsonObject, transcript: Transcript) -> None:
    content = first(record, "message.content")
    match record:
        case {"isMeta": True} | {"isCompactSummary": True}:
            return
        case {"isApiErrorMessage": True}:
            transcript.set_error(message_text(content))
        case {"type": "assistant"} if text(record, "message.model") != "<synthetic>":
            add_assistant_message(content, transcript)
        case {"type": "user"}:
            _add_tool_results(content, transcript)
            transcript.add_prompt(_as_user_typed_it(message_text(content)))
        case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": prompt}}:
            transcript.add_prompt(message_text(prompt))


def add_assistant_message(content: object, transcript: Transcript) -> None:
    transcript.add_reply(message_text(content))
    for block in objects_in(content):
        if block.get("type") == "tool_use":
            transcript.add_call(text(block, "id"), text(block, "name"), block.get("input"))


def _add_tool_results(content: object, transcript: Transcript) -> None:
    for block in objects_in(content):
        if block.get("type") == "tool_result":
            output, failed = message_text(block.get("content")), bool(block.get("is_error"))
            transcript.add_result(text(block, "tool_use_id"), output, failed)
            if failed and output.startswith(_USER_REJECTED):
                transcript.add_prompt(output.partition("the user said:")[2])


def _as_user_typed_it(prompt: str) -> str:
    """Claude Code stores a slash command and its arguments in tags."""
    command = _COMMAND.search(prompt) if prompt.startswith("<command-") else None
    return f"{command[1]} {command[2] or ''}" if command else prompt
