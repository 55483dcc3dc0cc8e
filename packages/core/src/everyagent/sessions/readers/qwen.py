"""Qwen Code: Claude Code's tree of lines, around Gemini's parts."""

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import claude, gemini
from everyagent.sessions.readers.records import Record, lines, objects, words
from everyagent.sessions.transcript import Log

MARKS = rb'e":"(?:user"|rewind"|todo_write")'

find = claude.find


def read(path: str, session: str, log: Log) -> None:
    claude.read_tree(lines(path, MARKS), _take, log)


def _take(record: Record, log: Log) -> None:
    parts = first(record, "message.parts")
    match record:
        case {"type": "user", "provenance": "real_user"}:
            log.prompt(text(record, "systemPayload.displayText") or words(parts))
        case {"type": "assistant"}:
            log.reply(words(parts))
            for call in filter(None, (part.get("functionCall") for part in objects(parts))):
                log.call(text(call, "id"), text(call, "name"), first(call, "args"))
        case {"type": "tool_result"}:
            gemini.take_responses(parts, log)
        case {"systemPayload": {"uiEvent": {"event.name": "qwen-code.api_error", "error_message": str(why)}}}:
            log.error(why)
