"""Kimi Code: a folder for each session, with a log of JSON lines for each agent."""

from collections.abc import Iterator
from pathlib import Path

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.records import document, lines, objects, seconds, words
from everyagent.sessions.transcript import Header, Log

MARKS = rb'e":"(?:turn\.prompt|turn\.steer|context\.undo|TodoList)"'


def find(path: str) -> Iterator[Header]:
    state = document(str(Path(path).parents[2] / "state.json"))
    yield Header(text(state, "id"), text(state, "cwd"), seconds(state.get("createdAt")))


def read(path: str, session: str, log: Log) -> None:
    for record in lines(path, MARKS):
        match record:
            case {"type": "turn.prompt" | "turn.steer", "origin": {"kind": "user"}, "input": parts}:
                log.prompt(words([part for part in objects(parts) if not first(part, "meta.source")]))
            case {"event": {"type": "content.part", "part": {"type": "text", "text": str(reply)}}}:
                log.reply(reply)
            case {"event": {"type": "tool.call", "toolCallId": str(call_id), "name": str(name)} as event}:
                log.call(call_id, name, event.get("args"))
            case {"event": {"type": "tool.result", "toolCallId": str(call_id), "result": dict(result)}}:
                log.result(call_id, words(result.get("output")), bool(result.get("isError")))
            case {"type": "context.undo", "count": int(turns)}:
                log.undo(turns)
            case {"type": "turn.ended", "error": {"message": str(message)}}:
                log.error(message)
