"""Gemini CLI: JSON lines of messages, each written again whenever it changes."""

import re
from collections.abc import Iterator
from pathlib import Path

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.records import Record, lines, objects, opening, seconds, words
from everyagent.sessions.transcript import Header, Log

MARKS = rb'"(?:type":"user","content":\[\{"text"|\$rewindTo"|write_todos")'
_EXIT_CODE = re.compile(r"(?m)^Exit Code: -?[1-9]")
_WRAPPING = re.compile(r"(?m)^(?:</?untrusted_context>|Process Group PGID: .*|\w+: \((?:none|root)\))$\n?")


def find(path: str) -> Iterator[Header]:
    header = next(opening(path, b'"projectHash"'), {})
    marker = Path(path).parent.parent / ".project_root"
    if header.get("kind") != "subagent" and marker.is_file():
        cwd = marker.read_text("utf-8", "replace").strip()
        yield Header(text(header, "sessionId"), cwd, seconds(header.get("startTime")))


def read(path: str, session: str, log: Log) -> None:
    messages: dict[str, Record] = {}
    for record in lines(path, MARKS):
        if (target := text(record, "$rewindTo")) in messages:
            while messages.popitem()[0] != target:
                pass
        elif message_id := text(record, "id"):
            messages[message_id] = record
    for message in messages.values():
        _take(message, log)


def _take(message: Record, log: Log) -> None:
    match message.get("type"):
        case "user":
            # `content` also has the files that the prompt named.
            log.prompt(words(first(message, "displayContent content")))
        case "gemini":
            log.reply(words(message.get("content")))
            for call in objects(message.get("toolCalls")):
                log.call(text(call, "id"), text(call, "name"), call.get("args"))
                take_responses(call.get("result"), log)
        case "error":
            log.error(words(message.get("content")))


def take_responses(parts: object, log: Log) -> None:
    for part in objects(parts):
        if response := part.get("functionResponse"):
            output = _WRAPPING.sub("", text(response, "response.error response.output"))
            failed = bool(first(response, "response.error") or _EXIT_CODE.search(output))
            log.result(text(response, "id"), output, failed)
