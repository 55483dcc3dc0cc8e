"""Writing what has changed in the transcripts into the index."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from zlib import crc32

from everyagent.hosts import tool_arguments
from everyagent.sessions import readers, redaction, session_facts, tool_calls, user_words
from everyagent.sessions.finder import Finder
from everyagent.sessions.history import uses
from everyagent.sessions.readers.json_records import parse_time
from everyagent.sessions.transcript import ToolCall, Transcript, Turn, Window, is_single_line
from everyagent.sessions.transcript_files import HostFormat
from everyagent.support import full_text

_MAX_TEXT_BYTES = 100_000  # of one prompt, reply or command
_CHECKED_BYTES = 4096

type Stamps = dict[str, tuple[str, str]]  # the host and the stamp, by path


class _WithoutOutput(Transcript):
    """Tools' output is most of a transcript, and is not indexed. Dropping it keeps the memory low."""

    def add_result(self, call_id: str, output: str, failed: bool, *, refused: bool = False) -> None:
        call = self.running_calls.get(call_id)
        is_answer = call and tool_calls.questions_in(call)
        super().add_result(call_id, output if is_answer else "", failed, refused=refused)


def update_files(db: sqlite3.Connection, finder: Finder, known: Stamps, on_disk: Stamps) -> None:
    """Lists the sessions of the files that have changed, and forgets the sessions that are gone."""
    with _transaction(db):
        gone: list[int] = []
        for path in known.keys() - on_disk.keys():
            db.execute("DELETE FROM files WHERE path = ?", [path])
            gone += _sessions_in(db, path).values()
        for path, (host, stamp) in on_disk.items():
            if known.get(path) != (host, stamp) and is_single_line(path):
                try:
                    gone += _list_sessions(db, finder.formats[host].reader, path, host, stamp)
                except OSError as error:
                    finder.note_unreadable(path, error)
        for row_id in gone:
            _delete_turns(db, row_id)
            db.execute("DELETE FROM sessions WHERE id = ?", [row_id])
        if gone:  # Until then, the full-text index only marks their words as deleted.
            db.execute("INSERT INTO words (words) VALUES ('optimize')")


def update_session(db: sqlite3.Connection, finder: Finder, row_id: int) -> None:
    """Reads what was appended to a session, or all of it if its file was changed in another way."""
    with _transaction(db):
        columns = "path, host, name, updated, position, checksum, turns, branch"
        # Another process may have read it meanwhile.
        row = db.execute(
            f"SELECT {columns} FROM sessions WHERE id = ? AND stamp IS NOT indexed", [row_id]
        ).fetchone()
        if not row:
            return
        path, host, name, updated, position, checksum, turns, branch = row
        try:
            if not (0 < position < os.path.getsize(path) and _checksum(path, position) == checksum):
                position, turns, branch = 0, 0, ""
            transcript = _WithoutOutput(Window(start=position, with_output=False), turns)
            transcript.set_branch(branch)
            readers.get(finder.formats[host].reader).read(path, name, transcript)
            checksum = _checksum(path, transcript.end)
        except OSError as error:
            finder.note_unreadable(path, error)
            return
        if not position:
            _delete_turns(db, row_id)
        for turn in transcript.all_turns:
            if turn.prompt or turn.steps:
                _add_turn(db, row_id, turn, finder.formats[host], parse_time(turn.time) or updated)
        db.execute(
            "UPDATE sessions SET indexed = stamp, position = ?, checksum = ?, turns = ?, branch = ?,"
            " title = ? WHERE id = ?",
            (
                transcript.end,
                checksum,
                transcript.all_turns[-1].number,
                transcript.current.branch,
                _title(db, row_id),
                row_id,
            ),
        )


@contextmanager
def _transaction(db: sqlite3.Connection) -> Iterator[None]:
    with db:
        db.execute("BEGIN IMMEDIATE")
        yield


def _sessions_in(db: sqlite3.Connection, path: str) -> dict[str, int]:
    return dict(db.execute("SELECT name, id FROM sessions WHERE path = ?", [path]))


def _list_sessions(db: sqlite3.Connection, reader: str, path: str, host: str, stamp: str) -> list[int]:
    """Returns the row ids of the sessions that the file no longer has."""
    headers = list(readers.get(reader).list_sessions(path))
    missing, changed = _sessions_in(db, path), os.path.getmtime(path)
    newest = max((header.updated or changed for header in headers), default=0)
    for header in headers:
        if is_single_line(header.id) and is_single_line(header.cwd):
            missing.pop(header.id, None)
            updated = header.updated or changed
            # Some hosts record whole seconds, so the time alone does not show a change to the newest session.
            is_newest = updated == newest
            db.execute(
                "INSERT INTO sessions (path, host, name, cwd, started, updated, stamp)"
                " VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET cwd = excluded.cwd, updated = excluded.updated, stamp = excluded.stamp",
                (path, host, header.id, header.cwd, header.started, updated, stamp if is_newest else updated),
            )
    db.execute("REPLACE INTO files VALUES (?, ?, ?)", (path, host, stamp))
    return list(missing.values())


def _checksum(path: str, position: int) -> int:
    with open(path, "rb") as file:
        start = file.seek(max(position - _CHECKED_BYTES, 0))
        return crc32(file.read(position - start))


def _delete_turns(db: sqlite3.Connection, session: int) -> None:
    for table, key in ("words", "rowid"), ("touched_files", "turn"), ("uses", "turn"), ("turns", "id"):
        db.execute(f"DELETE FROM {table} WHERE {key} IN (SELECT id FROM turns WHERE session = ?)", [session])


def _add_turn(db: sqlite3.Connection, session: int, turn: Turn, tools: HostFormat, time: float) -> None:
    """Adds a turn, or the rest of one that an earlier reading began."""
    commands = [tool_calls.command_of(call) for call in turn.calls if call.tool in tools.shell_tools]
    texts = map(_redacted, (session_facts.user_messages(turn), turn.replies, commands))
    row_id, *whole_texts = db.execute(
        "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " answered = answered OR excluded.answered, branch = excluded.branch,"
        " prompt = prompt || excluded.prompt, replies = replies || excluded.replies,"
        " commands = commands || excluded.commands RETURNING id, prompt, replies, commands",
        (session, turn.number, time, turn.branch, bool(turn.steps), *texts),
    ).fetchone()
    db.execute(
        "REPLACE INTO words (rowid, prompt, replies, commands) VALUES (?, ?, ?, ?)",
        (row_id, *map(full_text.normalise, whole_texts)),
    )
    paths = _redacted(list(_paths(turn.calls, tools))).splitlines()
    db.executemany("INSERT OR IGNORE INTO touched_files VALUES (?, ?)", [(row_id, path) for path in paths])
    counts = Counter(uses.in_turn(turn, tools))
    names = _redacted([name for _, name in counts]).splitlines()
    db.executemany(
        "INSERT INTO uses VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
        [
            (row_id, kind, name, count)
            for ((kind, _), count), name in zip(counts.items(), names, strict=False)
        ],
    )


def _paths(calls: list[ToolCall], tools: HostFormat) -> set[str]:
    on_files = [call for call in calls if call.tool in (*tools.read_tools, *tools.write_tools)]
    return {path.replace("\\", "/") for call in on_files for path in tool_arguments.paths(call.arguments)}


def _redacted(texts: list[str]) -> str:
    short = (
        text if len(text) < _MAX_TEXT_BYTES else redaction.excerpt(text, _MAX_TEXT_BYTES) for text in texts
    )
    return redaction.clean("".join(f"{text}\n" for text in short)) if texts else ""


def _title(db: sqlite3.Connection, session: int) -> str:
    """Returns the start of the first prompt that says something about the work."""
    first = ""
    for prompt, answered in db.execute(
        "SELECT prompt, answered FROM turns WHERE session = ? ORDER BY number", [session]
    ):
        line = " ".join(prompt[:1000].split())[:160]
        if line and (answered or not user_words.slash_command(line)):
            if not user_words.is_filler(line):
                return line
            first = first or line
    return first
