"""Knowing that none of many documents was edited in place, without a look at each."""

import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from everyagent.documents.index import Index


class Changes:
    """Linux queues an event before the write returns, so no edit is missed. Elsewhere we look at each."""

    def __init__(self) -> None:
        self._events: Any = None
        self._folders: dict[str, str] = {}

    def catch_up(self, index: "Index") -> None:
        """Completes a glance."""
        from everyagent.documents.index import FEW

        folders, count = index.scanned()
        if count <= FEW or (self._events and not self._events.read(timeout=0) and folders == self._folders):
            return
        # Watch first: an edit during the look then shows at the next call.
        self._watch([os.path.join(index.root, path) for path, stamp in folders.items() if stamp != "missing"])
        self._folders = folders
        index.refresh()

    def _watch(self, folders: list[str]) -> None:
        if sys.platform != "linux":
            return
        from inotify_simple import INotify, flags  # type: ignore[import-untyped]

        self._events = None
        with suppress(OSError):  # the system's limit of watches
            events = INotify()
            for folder in folders:
                events.add_watch(folder, flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE)
            self._events = events
