"""Reading a host's SQLite database, and leaving no trace in its folder."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

# Of the messages before this many last ones, only the user's and the plans are read.
RECENT_MESSAGES = 400


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    # Even a read-only connection creates the write-ahead files. With no journal there is no writer to heed.
    in_use = any(os.path.exists(os.path.realpath(path) + suffix) for suffix in ("-wal", "-journal"))
    address = f"{Path(path).absolute().as_uri()}?mode=ro&immutable={int(not in_use)}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=2)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            yield connection
    except sqlite3.Error as error:
        raise OSError(None, str(error), path) from None
