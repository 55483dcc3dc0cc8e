"""The index of sessions: a private SQLite cache, which is brought up to date each time that it is used."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from everyagent import project
from everyagent.sessions import transcript_files
from everyagent.sessions.finder import Finder
from everyagent.support import files, full_text
from everyagent.support.errors import UserError
from everyagent.support.light_record import LightRecord
from everyagent.support.state import Store

FILE_NAME = "index-v1.sqlite"

# files: every transcript file. Its stamp changes whenever the file does.
# sessions: `stamp` is the state that the host's store is in, and `indexed` the one that we last read. The
#   next reading starts at `position`, if the bytes before it still have the checksum `checksum`.
# turns, and their full-text index `words`, hold only redacted text. The other two tables have rows by turn.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, host, stamp);
CREATE TABLE IF NOT EXISTS sessions (
    id INTEGER PRIMARY KEY, path, host, name, cwd, started, updated, stamp, indexed,
    position DEFAULT 0, checksum DEFAULT 0, turns DEFAULT 0, title DEFAULT '', branch DEFAULT '',
    UNIQUE (path, name));
CREATE TABLE IF NOT EXISTS turns (
    id INTEGER PRIMARY KEY, session, number, time, branch, answered, prompt, replies, commands,
    UNIQUE (session, number));
CREATE INDEX IF NOT EXISTS turn_filters ON turns (id, session, time, branch);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    prompt, replies, commands, tokenize='{full_text.TOKENIZER}');
CREATE TABLE IF NOT EXISTS touched_files (turn, path, PRIMARY KEY (turn, path)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS uses (turn, kind, name, count, PRIMARY KEY (turn, kind, name)) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""

type OnProgress = Callable[[int, int], None]  # takes how many sessions were read, and of how many


class Scope(LightRecord):
    """Which sessions to look at. An empty field does not narrow them."""

    root: str
    all_projects: bool = False
    hosts: tuple[str, ...] | list[str] = ()
    since: float = 0
    until: float = 0
    branch: str = ""
    file: str = ""  # the end of the path of a file that was read or changed


class Index(LightRecord):
    db: sqlite3.Connection
    # The turns in the scope, as the end of an SQL query on `turns` that takes `values` as named parameters.
    condition: str
    values: dict[str, object]
    problems: list[str]  # transcripts that could not be read


_CONDITION = """
+turns.session IN (SELECT value FROM json_each(:sessions))
AND turns.time >= :since AND (NOT :until OR turns.time < :until) AND :branch IN ('', turns.branch)
AND (:file = '' OR +turns.session IN (
    SELECT session FROM turns JOIN touched_files ON turn = turns.id
    WHERE instr('/' || path || '/', '/' || :file || '/')))
"""


@contextmanager
def opened(scope: Scope, on_progress: OnProgress | None = None) -> Iterator[Index]:
    """Opens the index, after reading what is new in the transcripts of the scope."""
    store = Store(project.user_state("sessions"))
    finder = Finder(scope.root, transcript_files.cached_host_formats(store))
    path = store.path(FILE_NAME)
    try:
        with closing(_connect(path)) as db:
            sessions = _refresh(db, finder, scope, on_progress)
            values = scope.as_dict() | {"sessions": json.dumps(sessions)}
            yield Index(db, _CONDITION, values, finder.problems())
    except UnicodeEncodeError:
        raise UserError("That name is not UTF-8 text.") from None
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):  # That is a lock or a full disk, and not damage.
            files.delete(path)
        raise UserError(f"The index of sessions could not be used ({error}). Try again.") from None


def _connect(path: str) -> sqlite3.Connection:
    """A damaged file is deleted, so the second attempt rebuilds it. A read-only sandbox uses memory."""
    for _ in range(2):
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))  # SQLite gives its journal the same mode.
            return _open_database(path)
        except OSError:
            break
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            files.delete(path)
    return _open_database(":memory:")


def _open_database(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=120, isolation_level=None)
    try:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
        if db.execute("PRAGMA user_version").fetchone() == (0,):
            db.executescript(_SCHEMA)
    except sqlite3.DatabaseError:
        db.close()
        raise
    return db


def _refresh(
    db: sqlite3.Connection, finder: Finder, scope: Scope, on_progress: OnProgress | None
) -> list[int]:
    """Returns the row ids of the sessions in the scope. Other sessions' conversations are not read."""
    known = {path: (host, stamp) for path, host, stamp in db.execute("SELECT path, host, stamp FROM files")}
    # A known file may be in another project's folder, or in a store that a variable named at that time.
    candidates = transcript_files.candidates(finder.formats, finder.roots)
    candidates |= {path: host for path, (host, _) in known.items() if host in finder.formats}
    on_disk = {
        file.path: (file.host, f"{file.changed} {file.size}")
        for file in transcript_files.existing(candidates)
    }
    if on_disk != known:
        from everyagent.sessions.history import indexing

        indexing.update_files(db, finder, known, on_disk)
    # A session that went on in a new file has a row for each. Only the newest one counts.
    rows = db.execute(
        "SELECT id, host, cwd, path, stamp IS NOT indexed, max(updated) FROM sessions"
        " GROUP BY host, name, cwd"
    )
    is_stale = {
        row_id: has_changed
        for row_id, host, cwd, path, has_changed, updated in rows.fetchall()
        if (not scope.hosts or host in scope.hosts)
        and updated >= scope.since
        and (scope.all_projects or finder.root_of(cwd, path))
    }
    if stale := [row_id for row_id, has_changed in is_stale.items() if has_changed]:
        from everyagent.sessions.history import indexing

        for done, row_id in enumerate(stale, 1):
            indexing.update_session(db, finder, row_id)
            if on_progress:
                on_progress(done, len(stale))
    return list(is_stale)
