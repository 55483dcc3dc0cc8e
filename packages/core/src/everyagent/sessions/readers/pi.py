"""pi: JSON lines, each of which names its parent line. All branches are in one file."""

from collections.abc import Iterator

from everyagent.hosts.tool_arguments import text
from everyagent.sessions.readers.json_records import (
    JsonObject,
    add_result_by_text,
    first_records_with,
    message_text,
    objects_in,
    parse_time,
    read_lines,
)
from everyagent.sessions.transcript import Header, Transcript

# The lines that are read even in the middle of a long file; see `read_lines`.
ALWAYS_READ = rb'e":"(?:user"|branch_summary")'


def list_sessions(path: str) -> Iterator[Header]:
    header = next(first_records_with(path, b'"cwd"'), {})
    yield Header(text(header, "id"), text(header, "cwd"), parse_time(header.get("timestamp")))


def read(path: str, session: str, transcript: Transcript) -> None:
    for record in read_lines(path, ALWAYS_READ, transcript):
        if "parentId" in record:
            transcript.continue_from(text(record, "parentId"))
            if isinstance(message := record.get("message"), dict):
                add_message(message, transcript)
            transcript.set_summary(text(record, "summary") if record.get("type") == "compaction" else "")
            transcript.mark(text(record, "id"))


def add_message(message: JsonObject, transcript: Transcript) -> None:
    content = message.get("content")
    match message.get("role"):
        case "user":
            transcript.add_prompt(_as_user_typed_it(message_text(content)))
        case "assistant":
            transcript.add_reply(message_text(content))
            for block in objects_in(content):
                if block.get("type") == "toolCall":
                    transcript.add_call(text(block, "id"), text(block, "name"), block.get("arguments"))
            transcript.set_error(text(message, "errorMessage"))
        case "toolResult":
            add_result_by_text(
                text(message, "toolCallId"), message_text(content), bool(message.get("isError")), transcript
            )


def _as_user_typed_it(prompt: str) -> str:
    """pi stores a skill's whole text instead of the command that the user typed."""
    if not prompt.startswith('<skill name="'):
        return prompt
    name, arguments = prompt.split('"')[1], prompt.rpartition("</skill>")[2].strip()
    return f"/skill:{name} {arguments}"
