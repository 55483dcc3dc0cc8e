"""Qwen Code: lines that are linked as Claude Code's are, with messages in Gemini's format."""

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import claude, gemini
from everyagent.sessions.readers.json_records import JsonObject, message_text, objects_in, read_lines
from everyagent.sessions.transcript import Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:user"|rewind"|todo_write")'

list_sessions = claude.list_sessions


def read(path: str, session: str, transcript: Transcript) -> None:
    claude.read_tree(read_lines(path, ALWAYS_READ, transcript), _add_record, transcript)


def _add_record(record: JsonObject, transcript: Transcript) -> None:
    parts = first(record, "message.parts")
    match record:
        case {"type": "user", "provenance": "real_user"}:
            transcript.add_prompt(text(record, "systemPayload.displayText") or message_text(parts))
        case {"type": "assistant"}:
            transcript.add_reply(message_text(parts))
            for call in filter(None, (part.get("functionCall") for part in objects_in(parts))):
                transcript.add_call(text(call, "id"), text(call, "name"), first(call, "args"))
        case {"type": "tool_result"}:
            gemini.add_tool_results(parts, transcript)
        case {"systemPayload": {"uiEvent": {"event.name": "qwen-code.api_error", "error_message": str(why)}}}:
            transcript.set_error(why)
