"""One module for each transcript format. Formats change, so a reader skips what it does not know."""

from collections.abc import Iterable
from importlib import import_module

from everyagent.sessions.transcript import Header, Transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Reader(Protocol):
        def list_sessions(self, path: str) -> Iterable[Header]:
            """Returns the sessions in a file, without those of subagents."""

        def read(self, path: str, session: str, transcript: Transcript) -> None:
            """Adds the conversation of one session in the file to `transcript`."""


def get(name: str) -> Reader:
    """Returns the module that a descriptor's `memory.reader` names. Hooks call this, so it loads no other."""
    return import_module(f"{__name__}.{name}")
