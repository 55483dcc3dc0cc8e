"""Codex: JSON lines. Prompts come from its events, as its `response_item` messages include AGENTS.md."""

from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import (
    JsonObject,
    first_records_with,
    message_text,
    parse_object,
    parse_time,
    read_lines,
)
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:UserMessage|thread_rolled_back|update_plan)"'
_SHELL_TOOL, _PATCH_TOOL = "Bash", "apply_patch"  # as its hooks call them


def list_sessions(path: str) -> Iterator[Header]:
    meta = next(first_records_with(path, b'"session_meta"'), {}).get("payload")
    if not first(meta, "source.subagent parent_thread_id"):
        yield Header(text(meta, "id"), text(meta, "cwd"), parse_time(text(meta, "timestamp")))


def read(path: str, session: str, transcript: Transcript) -> None:
    for record in read_lines(path, ALWAYS_READ):
        match record.get("payload"):
            case {"type": "item_completed", "item": dict(item)}:
                _add_record(item, transcript)
            case {
                "type": "function_call",
                "name": str(name),
                "call_id": str(call_id),
                "arguments": arguments,
            }:
                transcript.add_call(call_id, name, parse_object(arguments))
            case {"type": "function_call_output", "call_id": str(call_id), "output": output}:
                transcript.add_result(call_id, message_text(output), failed=False)
            case {"type": "thread_rolled_back", "num_turns": int(turns)}:
                transcript.undo(turns)
            case {"type": "task_complete", "error": {"message": str(message)}}:
                transcript.set_error(message)


def _add_record(item: JsonObject, transcript: Transcript) -> None:
    match item:
        case {"type": "UserMessage", "content": content}:
            transcript.add_prompt(message_text(content))
        case {"type": "AgentMessage", "content": content}:
            transcript.add_reply(message_text(content))
        case {"type": "Plan", "text": str(plan)}:
            transcript.add_call("", "plan", {"plan": plan})
        case {"type": "CommandExecution", "command": [*_, str(script)]}:
            output, failed = text(item, "aggregated_output"), bool(item.get("exit_code"))
            transcript.add_finished_call(_SHELL_TOOL, script, output, failed)
        case {"type": "FileChange", "changes": dict(changes), "status": "completed"}:
            for changed in changes:
                transcript.add_finished_call(_PATCH_TOOL, {"path": changed})
