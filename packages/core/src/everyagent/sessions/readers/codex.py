"""Codex: a rollout of JSON lines. Its `response_item` messages mix in AGENTS.md, so events are read."""

from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.records import Record, lines, opening, parse, seconds, words
from everyagent.sessions.transcript import Header, Log

MARKS = rb'e":"(?:UserMessage|thread_rolled_back|update_plan)"'
_SHELL, _PATCH = "Bash", "apply_patch"  # as its hooks call them


def find(path: str) -> Iterator[Header]:
    meta = next(opening(path, b'"session_meta"'), {}).get("payload")
    if not first(meta, "source.subagent parent_thread_id"):
        yield Header(text(meta, "id"), text(meta, "cwd"), seconds(text(meta, "timestamp")))


def read(path: str, session: str, log: Log) -> None:
    for record in lines(path, MARKS):
        match record.get("payload"):
            case {"type": "item_completed", "item": dict(item)}:
                _take(item, log)
            case {"type": "function_call", "name": str(name), "call_id": str(call_id), "arguments": given}:
                log.call(call_id, name, parse(given))
            case {"type": "function_call_output", "call_id": str(call_id), "output": output}:
                log.result(call_id, words(output), failed=False)
            case {"type": "thread_rolled_back", "num_turns": int(turns)}:
                log.undo(turns)
            case {"type": "task_complete", "error": {"message": str(message)}}:
                log.error(message)


def _take(item: Record, log: Log) -> None:
    match item:
        case {"type": "UserMessage", "content": content}:
            log.prompt(words(content))
        case {"type": "AgentMessage", "content": content}:
            log.reply(words(content))
        case {"type": "Plan", "text": str(plan)}:
            log.call("", "plan", {"plan": plan})
        case {"type": "CommandExecution", "command": [*_, str(script)]}:
            log.call("", _SHELL, script)
            log.result("", text(item, "aggregated_output"), bool(item.get("exit_code")))
        case {"type": "FileChange", "changes": dict(changes), "status": "completed"}:
            for changed in changes:
                log.call("", _PATCH, {"path": changed})
                log.result("", "", failed=False)
