"""Claude Code: JSON lines that name their parent."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.records import Record, lines, objects, opening, seconds, words
from everyagent.sessions.transcript import Header, Log

MARKS = (
    rb'e":"(?:user","content":(?:"|\[\{"type":"(?:text|image|document))'
    rb'|queued_command"|TodoWrite"|TaskCreate"|TaskUpdate"|ExitPlanMode")'
)
_COMMAND = re.compile(r"(?s)<command-name>([^<]*)</command-name>(?:.*?<command-args>(.*)</command-args>)?")
_REFUSAL = "The user doesn't want to proceed"


def find(path: str) -> Iterator[Header]:
    for record in opening(path, b'"cwd"'):
        if cwd := text(record, "cwd"):
            yield Header(os.path.basename(path).removesuffix(".jsonl"), cwd, seconds(record.get("timestamp")))
            return


def read(path: str, session: str, log: Log) -> None:
    read_tree(lines(path, MARKS), _take, log)


def read_tree(records: Iterable[Record], take: Callable[[Record, Log], None], log: Log) -> None:
    for record in records:
        if not (record_id := text(record, "uuid")) or record.get("isSidechain"):
            continue
        # A compaction has no parent, yet what came before it still counts.
        if record.get("subtype") != "compact_boundary":
            log.go_to(text(record, "parentUuid"))
        take(record, log)
        log.mark(record_id)
        log.branch = text(record, "gitBranch") or log.branch


def _take(record: Record, log: Log) -> None:
    content = first(record, "message.content")
    match record:
        case {"isMeta": True} | {"isCompactSummary": True}:
            return
        case {"isApiErrorMessage": True}:
            log.error(words(content))
        case {"type": "assistant"} if text(record, "message.model") != "<synthetic>":
            take_reply(content, log)
        case {"type": "user"}:
            _results(content, log)
            log.prompt(_as_typed(words(content)))
        case {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": prompt}}:
            log.prompt(words(prompt))


def take_reply(content: object, log: Log) -> None:
    log.reply(words(content))
    for block in objects(content):
        if block.get("type") == "tool_use":
            log.call(text(block, "id"), text(block, "name"), block.get("input"))


def _results(content: object, log: Log) -> None:
    for block in objects(content):
        if block.get("type") == "tool_result":
            output, failed = words(block.get("content")), bool(block.get("is_error"))
            log.result(text(block, "tool_use_id"), output, failed)
            if failed and output.startswith(_REFUSAL):
                log.prompt(output.partition("the user said:")[2])


def _as_typed(prompt: str) -> str:
    command = _COMMAND.search(prompt) if prompt.startswith("<command-") else None
    return f"{command[1]} {command[2] or ''}" if command else prompt
