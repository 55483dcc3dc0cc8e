"""pi: JSON lines that name their parent, with all branches in one file."""

from collections.abc import Iterator

from everyagent.hosts.tool_arguments import text
from everyagent.sessions.readers.records import Record, lines, objects, opening, seconds, words
from everyagent.sessions.transcript import Header, Log

MARKS = rb'e":"(?:user"|branch_summary")'


def find(path: str) -> Iterator[Header]:
    header = next(opening(path, b'"cwd"'), {})
    yield Header(text(header, "id"), text(header, "cwd"), seconds(header.get("timestamp")))


def read(path: str, session: str, log: Log) -> None:
    for record in lines(path, MARKS):
        if "parentId" in record:
            log.go_to(text(record, "parentId"))
            if isinstance(message := record.get("message"), dict):
                _take(message, log)
            log.mark(text(record, "id"))


def _take(message: Record, log: Log) -> None:
    content = message.get("content")
    match message.get("role"):
        case "user":
            log.prompt(_as_typed(words(content)))
        case "assistant":
            log.reply(words(content))
            for block in objects(content):
                if block.get("type") == "toolCall":
                    log.call(text(block, "id"), text(block, "name"), block.get("arguments"))
            log.error(text(message, "errorMessage"))
        case "toolResult":
            log.result(text(message, "toolCallId"), words(content), bool(message.get("isError")))


def _as_typed(prompt: str) -> str:
    """pi stores a skill's whole text in the place of its command."""
    if not prompt.startswith('<skill name="'):
        return prompt
    return "/skill:{} {}".format(prompt.split('"')[1], prompt.rpartition("</skill>")[2].strip())
