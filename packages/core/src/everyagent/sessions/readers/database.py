"""Opening a host's SQLite database read-only, without creating any file in its folder."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from everyagent.sessions.readers.json_records import parse_time
from everyagent.sessions.transcript import Header


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """Raises OSError for any SQLite error, so that callers handle files and databases alike."""
    # Even a read-only connection creates the write-ahead files, unless it is `immutable`. That is safe only
    # while no host is writing, which a missing journal shows.
    in_use = any(os.path.exists(os.path.realpath(path) + suffix) for suffix in ("-wal", "-journal"))
    uri = f"{Path(path).absolute().as_uri()}?mode=ro&immutable={int(not in_use)}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=2)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            yield connection
    except sqlite3.Error as error:
        raise OSError(None, str(error), path) from None


def headers(path: str, query: str) -> Iterator[Header]:
    """`query` selects each session's id, folder, start and last update."""
    with opened(path) as connection:
        for session, cwd, started, updated in connection.execute(query):
            yield Header(str(session), str(cwd), parse_time(started), parse_time(updated))
