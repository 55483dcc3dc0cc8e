"""A lock between processes. The system releases it when its holder dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import locket

from everyagent.support.errors import UserError


@contextmanager
def held(file: str, seconds: float, busy: UserError) -> Iterator[None]:
    """Holds the lock on `file` for a `with` block. Raises `busy` if it is not free within `seconds`."""
    os.makedirs(os.path.dirname(file), exist_ok=True)
    try:
        with locket.lock_file(file, timeout=seconds):
            yield
    except locket.LockError:
        raise busy from None
