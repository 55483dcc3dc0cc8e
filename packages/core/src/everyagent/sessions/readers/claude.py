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
from everyagent.sessions.user_words import slash_command

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = (
    rb'e":"(?:user","content":(?:"|\[\{"type":"(?:text|image|document))'
    rb'|queued_command"|queue-operation"|TodoWrite"|TaskCreate"|TaskUpdate"|ExitPlanMode")'
)
_COMMAND = r"(?s)<command-name>([^<]*)</command-name>(?:.*?<command-args>(.*)</command-args>)?"
_START_BYTES = 1500  # So much of a line is enough to tell its kind.
_USER_REJECTED = "The user doesn't want to proceed"
# A plan that the user accepts with a fresh context is the first prompt of a new session, and ends with this.
_AFTER_PLAN = "If you need specific details from before exiting plan mode"
# `claude -p`, which people type too, is `sdk-cli`.
_PROGRAM_ENTRY_POINTS = ("sdk-py", "sdk-ts")


def list_sessions(path: str) -> Iterator[Header]:
    session = os.path.basename(path).removesuffix(".jsonl")
    for record in first_records_with(path, b'"cwd"'):
        if cwd := text(record, "cwd"):
            yield Header(session, cwd, parse_time(record.get("timestamp")))
            return
    # A file of only titles and snapshots is no session. Any other is one that we have to report.
    if os.path.getsize(path) and not text(next(first_records_with(path, b""), {}), "type"):
        from everyagent.sessions.readers import folder_names

        yield Header(session, folder_names.path_of(os.path.basename(os.path.dirname(path))), 0)


def read(path: str, session: str, transcript: Transcript) -> None:
    records = read_lines(path, ALWAYS_READ, transcript, None if transcript.window.with_output else _is_output)
    read_tree(_with_queued_prompts(records, transcript), _add_record, transcript)


def read_tree(
    records: Iterable[JsonObject],
    add_record: Callable[[JsonObject, Transcript], None],
    transcript: Transcript,
) -> None:
    """Calls `add_record` for each record, in the turn that its `parentUuid` leads to."""
    for record in records:
        if not (record_id := text(record, "uuid")) or record.get("isSidechain"):
            continue
        if _may_follow_a_rewind(record):
            transcript.continue_from(text(record, "parentUuid"))
        add_record(record, transcript)
        transcript.mark(record_id)
        transcript.set_branch(text(record, "gitBranch"))


def _is_output(line: bytes) -> bool:
    """Whether a line has only a tool's progress or result, and none of the user's words. Most bytes do."""
    start = line[:_START_BYTES]
    if b'"tool_use_id"' in start:
        return b"the user said:" not in start and b"answer" not in start
    return b'"type":"progress"' in start or b'"type":"file-history-snapshot"' in start


def _may_follow_a_rewind(record: JsonObject) -> bool:
    """Only a message does. Results of parallel calls name old parents too, and a compaction names none."""
    is_result = text(record, "message.content.0.type") == "tool_result"
    return (record.get("type") in ("user", "assistant") and not is_result) or record.get(
        "subtype"
    ) == "rewind"


def _with_queued_prompts(records: Iterable[JsonObject], transcript: Transcript) -> Iterator[JsonObject]:
    """Adds what the user typed during a turn. Some releases record that only as changes to a queue."""
    queue: list[str] = []
    taken: list[str] = []
    for record in records:
        match record:
            case {"type": "queue-operation", "operation": "enqueue"}:
                queue.append(message_text(record.get("content")))
            case {"type": "queue-operation", "operation": "remove"} if queue:
                taken.append(queue.pop(0))
            case {"type": "queue-operation"} | {"type": "user", "message": {"content": str()}}:
                queue.clear()  # Its messages become ordinary prompts, or the user took them back.
            case {"attachment": {"type": "queued_command", "prompt": prompt}}:
                queue = [other for other in queue if other != message_text(prompt)]
                taken.clear()
            case {"type": "assistant"} if taken:
                _add_queued_prompts(taken, transcript)
                taken.clear()
                record["parentUuid"] = record.get("uuid")  # Its real parent is in the turn before.
        yield record
    if queue or taken:
        _add_queued_prompts(taken + queue, transcript)
        transcript.end = 0  # Later lines will tell what became of them.


def _add_queued_prompts(prompts: list[str], transcript: Transcript) -> None:
    for prompt in prompts:
        # The queue also holds the host's own notices, and commands for the host.
        if not prompt.startswith(("{", "<")) and not slash_command(prompt):
            transcript.add_prompt(prompt)


def _add_record(record: JsonObject, transcript: Transcript) -> None:
    content = first(record, "message.content")
    match record:
        case {"isMeta": True}:
            return
        case {"isCompactSummary": True}:
            transcript.set_summary(message_text(content))
        case {"isApiErrorMessage": True}:
            transcript.set_error(message_text(content))
        case {"type": "assistant"} if text(record, "message.model") != "<synthetic>":
            add_assistant_message(content, transcript)
            transcript.current.will_continue = text(record, "message.stop_reason") == "tool_use"
        case {"type": "user"} if text(record, "origin.kind") in ("", "human"):
            transcript.started_by_program |= record.get("entrypoint") in _PROGRAM_ENTRY_POINTS
            _add_tool_results(record, transcript)
            _add_prompt(message_text(content), transcript)
        case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": prompt}}:
            transcript.add_prompt(message_text(prompt))


def add_assistant_message(content: object, transcript: Transcript) -> None:
    transcript.add_reply(message_text(content))
    for block in objects_in(content):
        if block.get("type") == "tool_use":
            transcript.add_call(text(block, "id"), text(block, "name"), block.get("input"))


def _add_tool_results(record: JsonObject, transcript: Transcript) -> None:
    # For a command that ran and failed, this gives the exit status. Any other error kept it from running.
    error = text(record, "toolUseResult")
    refused = bool(error) and not error.startswith("Error: Exit code")
    for block in objects_in(first(record, "message.content")):
        if block.get("type") == "tool_result":
            output, failed = message_text(block.get("content")), bool(block.get("is_error"))
            transcript.add_result(text(block, "tool_use_id"), output, failed, refused=failed and refused)
            if failed and output.startswith(_USER_REJECTED):
                transcript.add_prompt(
                    output.partition("the user said:")[2].partition("\n\nNote: The user")[0]
                )


def _add_prompt(prompt: str, transcript: Transcript) -> None:
    """Adds it as the user typed it. Claude Code stores a slash command and its arguments in tags."""
    if prompt.startswith("<command-") and (command := re.search(_COMMAND, prompt)):
        prompt = f"{command[1]} {command[2] or ''}"
    prompt, _, after_plan = prompt.partition(_AFTER_PLAN)
    if after_plan and (earlier := re.search(r"[/\\]([\w-]+)\.jsonl", after_plan)):
        transcript.continues = earlier[1]
    transcript.add_prompt(prompt + after_plan.partition("\n")[2].partition("If this plan can be broken")[0])
