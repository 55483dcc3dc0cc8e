"""Taking turns with other processes. The system frees a lock when its holder dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import locket

from everyagent.support.errors import UserError


@contextmanager
def held(file: str, seconds: float, busy: UserError) -> Iterator[None]:
    """Waits so long for the lock, then raises `busy`."""
    os.makedirs(os.path.dirname(file), exist_ok=True)
    try:
        with locket.lock_file(file, timeout=seconds):
            yield
    except locket.LockError:
        raise busy from None
