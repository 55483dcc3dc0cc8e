"""Finding a project's sessions in the hosts' stores."""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from everyagent import project
from everyagent.sessions import git_state, readers, transcript_files
from everyagent.sessions.transcript import Header, Log, is_below, is_name
from everyagent.sessions.transcript_files import Format, Store


class Source(NamedTuple):
    host: str
    id: str
    root: str  # the checkout that it worked in
    cwd: str
    path: str
    started: float
    updated: float


class Finder:
    """The sessions of a project and of its other worktrees. Each file is opened only when it is its turn."""

    def __init__(self, root: str, formats: dict[str, Format] | None = None) -> None:
        self.root = root
        self.formats = formats or transcript_files.formats()
        self.unreadable: dict[str, str] = {}  # the reason, by path
        self._root_of: Callable[[str], str] = cache(self._checkout_at)
        self._headers: Callable[[str, str], list[Header]] = cache(self._look_into)
        self._came_by_git: Callable[[str, str], bool] = cache(_came_by_git)
        self._stores_of: Callable[[str], list[Store]] = cache(self._stores)

    @cached_property
    def roots(self) -> list[str]:
        return git_state.checkouts(self.root)

    def newest_first(self, hosts: Iterable[str] = (), since: float = 0) -> Iterator[Source]:
        wanted = [host for host in hosts or self.formats if host in self.formats]
        return self.among([store for host in wanted for store in self._stores_of(host)], since)

    def among(self, some: list[Store], since: float) -> Iterator[Source]:
        """The sessions in these stores, newest first."""
        waiting: list[tuple[float, Source]] = []
        recent = (store for store in some if store.changed >= since)
        for store in sorted(recent, key=lambda store: (store.changed, store.path), reverse=True):
            while waiting and waiting[0][1].updated >= store.changed:
                yield heapq.heappop(waiting)[1]
            for source in self._sessions_in(store):
                if source.updated >= since:
                    heapq.heappush(waiting, (-source.updated, source))
        yield from (source for _, source in sorted(waiting))

    def read(self, source: Source) -> Log:
        log = Log()
        readers.named(self.formats[source.host].reader).read(source.path, source.id, log)
        return log

    def _stores(self, host: str) -> list[Store]:
        return transcript_files.existing(transcript_files.paths({host: self.formats[host]}, self.roots))

    def _sessions_in(self, store: Store) -> list[Source]:
        return [
            Source(store.host, name, root, cwd, store.path, started, updated or store.changed)
            for name, cwd, started, updated in self._headers(store.host, store.path)
            if is_name(name) and (root := self._root_of(cwd)) and not self._came_by_git(root, store.path)
        ]

    def _look_into(self, host: str, path: str) -> list[Header]:
        try:
            return list(readers.named(self.formats[host].reader).find(path))
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)
            return []

    def _checkout_at(self, cwd: str) -> str:
        """A subfolder that is a repository or a project of its own is not ours."""
        if not (is_below(self.root, cwd) or any(is_below(root, cwd) for root in self.roots)):
            return ""
        root = project.find_root(cwd)
        return root if root == self.root or root in self.roots else ""


def _came_by_git(root: str, path: str) -> bool:
    """A transcript that a clone or a pull brought is somebody else's, however new it looks."""
    folder, name = os.path.split(path)
    return folder == root and git_state.is_as_committed(root, name)
