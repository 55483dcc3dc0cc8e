"""OpenCode and Kilo: a database of messages and their parts. Its tables of credentials are not read."""

import re
from collections.abc import Iterator

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers import database
from everyagent.sessions.readers.records import Record, parse, seconds, words
from everyagent.sessions.transcript import Header, Log

SESSIONS = "SELECT id, directory, time_created, time_updated FROM session WHERE parent_id IS NULL"
MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
TODOS = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position"
REVERT = "SELECT revert FROM session WHERE id = ?"


def find(path: str) -> Iterator[Header]:
    with database.opened(path) as connection:
        for session, cwd, started, updated in connection.execute(SESSIONS):
            yield Header(str(session), str(cwd), seconds(started), seconds(updated))


def read(path: str, session: str, log: Log) -> None:
    with database.opened(path) as connection:
        # What the user undid stays in the database until the next prompt.
        undone = [text(parse(revert), "messageID") for (revert,) in connection.execute(REVERT, [session])]
        (ahead,) = connection.execute(f"SELECT count(*) FROM ({MESSAGES})", [session]).fetchone()
        for message_id, data in connection.execute(MESSAGES, [session]):
            message, ahead = parse(data), ahead - 1
            if message_id in undone:
                break
            if message.get("role") == "user" or ahead < database.RECENT_MESSAGES:
                _take(message, [parse(part) for (part,) in connection.execute(PARTS, [message_id])], log)
        log.todos = [{"content": row[0], "status": row[1]} for row in connection.execute(TODOS, [session])]


def _take(message: Record, parts: list[Record], log: Log) -> None:
    said = words([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])
    if message.get("role") == "user":
        log.prompt(_unquoted(said))
    elif not message.get("summary"):
        log.reply(said)
        for part in parts:
            if tool := text(part, "tool"):
                _take_call(tool, part.get("state"), log)
        log.error(text(message, "error.data.message error.name"))


def _take_call(tool: str, state: object, log: Log) -> None:
    log.call("", tool, first(state, "input"))
    if (status := text(state, "status")) in ("completed", "error"):
        log.result("", text(state, "output error"), status == "error" or bool(first(state, "metadata.exit")))


def _unquoted(prompt: str) -> str:
    """`run` puts quotes around a prompt that has spaces."""
    quoted = re.fullmatch(r'(?s)"(.*)"', prompt) and not re.search(r'(?<!\\)"', prompt[1:-1])
    return prompt[1:-1].replace('\\"', '"') if quoted else prompt
