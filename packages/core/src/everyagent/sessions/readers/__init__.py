"""One module for each transcript format. Formats change, so what a reader does not know, it passes over."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from everyagent.sessions.transcript import Header, Log


class Reader(Protocol):
    def find(self, path: str) -> Iterable[Header]:
        """The sessions in a file, without those of subagents."""

    def read(self, path: str, session: str, log: Log) -> None: ...


@cache
def named(name: str) -> Reader:
    return cast(Reader, import_module(f"{__name__}.{name}"))
