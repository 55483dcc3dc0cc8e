"""Codex: JSON lines. Prompts come from its events, as its `response_item` messages include AGENTS.md."""

import os
import re
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import (
    JsonObject,
    first_records_with,
    message_text,
    parse_json,
    parse_object,
    parse_time,
    read_lines,
)
from everyagent.sessions.transcript import INTERRUPTED, Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:UserMessage|user_message|thread_rolled_back|update_plan|compacted)"|s\.update_plan'
_SHELL_TOOL, _PATCH_TOOL = "Bash", "apply_patch"  # as its hooks call them
_SHELL_FUNCTIONS = ("exec_command", "shell_command", "shell")
# A result starts with this if the command ran.
_EXIT_CODE = r'(?m)(?:^Process exited with code |^Exit code: |"exit_code": ?)(-?\d+)|^Process running'
_JAVASCRIPT_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""


def list_sessions(path: str) -> Iterator[Header]:
    meta = _metadata(path)
    if not first(meta, "source.subagent parent_thread_id"):
        yield Header(text(meta, "id"), text(meta, "cwd"), parse_time(text(meta, "timestamp")))


def read(path: str, session: str, transcript: Transcript) -> None:
    for file, end in [(path, None)] if transcript.window.start else _history(path):
        meta = _metadata(file)
        transcript.set_branch(text(meta, "git.branch"))
        # The older format has no items, so its commands and edits come from the model's own calls.
        has_items = text(meta, "history_mode") == "paginated"
        for record in read_lines(file, ALWAYS_READ, transcript):
            if end is not None and isinstance(ordinal := record.get("ordinal"), int) and ordinal >= end:
                break
            if record.get("type") == "compacted":
                transcript.set_summary(text(record, "payload.message"))
            elif isinstance(payload := record.get("payload"), dict):
                _add_event(payload, transcript)
                _add_call_or_result(payload, transcript, has_items)


def _metadata(path: str) -> object:
    return next(first_records_with(path, b'"session_meta"'), {}).get("payload")


def _history(path: str) -> list[tuple[str, int | None]]:
    """Returns a thread's files, oldest first, each with the ordinal at which the next one takes over.

    A fork or a rewind starts a new file, which points back to the one before it.
    """
    files: dict[str, int | None] = {path: None}
    while base := first(_metadata(path), "history_base"):
        path, end = _find_rollout(path, text(base, "thread_id")), first(base, "end_ordinal_exclusive")
        if not path or path in files:
            break
        files[path] = end if isinstance(end, int) else 0
    return list(reversed(files.items()))


def _find_rollout(neighbour: str, file_id: str) -> str:
    """A file's name ends in its own id. After a rewind, the thread's id and `_` come before that."""
    sessions = os.path.normpath(os.path.join(neighbour, "../../../.."))
    endings = f"-{file_id}.jsonl", f"_{file_id}.jsonl"
    for top in sessions, os.path.join(os.path.dirname(sessions), "archived_sessions"):
        for folder, _, names in os.walk(top):
            if name := next((name for name in names if name.endswith(endings)), ""):
                return os.path.join(folder, name)
    return ""


def _add_event(payload: JsonObject, transcript: Transcript) -> None:
    match payload:
        case {"type": "item_completed", "item": dict(item)}:
            _add_item(item, transcript)
        case {"type": "user_message", "message": str(prompt)}:
            transcript.add_prompt(_as_user_typed_it(prompt))
        case {"type": "agent_message", "message": str(reply)}:
            transcript.add_reply(reply, will_continue=payload.get("phase") == "commentary")
        case {"type": "thread_rolled_back", "num_turns": int(turns)}:
            transcript.undo(turns)
        case {"type": "turn_aborted"}:
            transcript.set_error(INTERRUPTED)
        case {"type": "task_complete", "error": {"message": str(message)}}:
            transcript.set_error(message)
        case {"type": "task_complete"}:
            transcript.current.will_continue = False


def _add_item(item: JsonObject, transcript: Transcript) -> None:
    match item:
        case {"type": "UserMessage", "content": content}:
            transcript.add_prompt(_as_user_typed_it(message_text(content)))
        case {"type": "AgentMessage", "content": content}:
            transcript.add_reply(message_text(content), will_continue=item.get("phase") == "commentary")
        case {"type": "Plan", "text": str(plan)}:
            transcript.add_call("", "plan", {"plan": plan})
            transcript.add_reply(plan)
        case {"type": "CommandExecution", "command": [*_, str(script)]}:
            refused = item.get("status") == "declined" or item.get("exit_code") == -1
            transcript.add_call("", _SHELL_TOOL, script)
            transcript.add_result(
                "", text(item, "aggregated_output"), bool(item.get("exit_code")), refused=refused
            )
        case {"type": "FileChange", "changes": dict(changes), "status": "completed"}:
            for changed in changes:
                transcript.add_finished_call(_PATCH_TOOL, {"path": changed})
        case {"type": "McpToolCall", "server": str(server), "tool": str(tool)}:
            transcript.add_finished_call(f"mcp__{server}__{tool}", item.get("arguments"))


def _add_call_or_result(payload: JsonObject, transcript: Transcript, has_items: bool) -> None:
    kind, name, call_id = payload.get("type"), text(payload, "name"), text(payload, "call_id")
    namespace = text(payload, "namespace").removesuffix("__")
    name = f"{namespace}__{name}" if namespace.startswith("mcp__") else name
    if has_items and (name in (*_SHELL_FUNCTIONS, _PATCH_TOOL) or name.startswith("mcp__")):
        return
    if kind == "function_call" and name in _SHELL_FUNCTIONS:
        command = first(parse_object(payload.get("arguments")), "cmd command")
        transcript.add_call(
            f"run {call_id}", _SHELL_TOOL, command[-1] if isinstance(command, list) else command
        )
    elif kind == "function_call" and name != "write_stdin":
        transcript.add_call(call_id, name, parse_object(payload.get("arguments")))
    elif kind == "custom_tool_call" and name == _PATCH_TOOL:
        transcript.add_call(f"run {call_id}", name, text(payload, "input"))
    elif kind == "custom_tool_call" and "tools.update_plan(" in (script := text(payload, "input")):
        transcript.add_finished_call("update_plan", {"plan": _plan_in(script)})
    elif kind in ("function_call_output", "custom_tool_call_output"):
        output = message_text(payload.get("output"))
        transcript.add_result(call_id, output, failed=False)
        if not has_items:
            _add_process_result(f"run {call_id}", output, transcript)


def _add_process_result(call_id: str, result: str, transcript: Transcript) -> None:
    status = re.search(_EXIT_CODE, result)
    output = text(parse_object(result), "output") or result.partition("Output:\n")[2]
    transcript.add_result(call_id, output, bool(status and status[1] not in (None, "0")), refused=not status)


def _plan_in(script: str) -> list[dict[str, str]]:
    """Newer models call their tools from JavaScript. This reads the steps of its last `update_plan`."""
    found = re.findall(
        rf"""\b(step|status)["']?\s*:\s*({_JAVASCRIPT_STRING})""", script.split("update_plan(")[-1]
    )
    steps: list[dict[str, str]] = []
    for key, literal in found:
        if not steps or key in steps[-1]:
            steps.append({})
        steps[-1][key] = str(parse_json(literal) or literal[1:-1])
    return steps


def _as_user_typed_it(prompt: str) -> str:
    """The editor extension puts the open files and the selection before the prompt."""
    return prompt.rpartition("## My request for Codex:")[2]
