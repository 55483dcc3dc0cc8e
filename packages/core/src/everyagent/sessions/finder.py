"""Finding a project's sessions among the hosts' transcript files."""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import count

from everyagent import project
from everyagent.sessions import git_state, readers, transcript_files
from everyagent.sessions.transcript import Header, Transcript, Window, is_below, is_single_line
from everyagent.sessions.transcript_files import HostFormat, TranscriptFile
from everyagent.support.light_record import LightRecord

# Enough for a brief, and quick however long the session is.
BRIEF_WINDOW = Window(recent_bytes=4 * 2**20, recent_messages=400)


class Source(LightRecord):
    """A session that was found, but not read yet."""

    host: str
    id: str
    root: str  # the checkout that it worked in
    cwd: str
    path: str  # the transcript file
    started: float
    updated: float


class Finder:
    """Finds the sessions of a project and of its other worktrees.

    A user may have thousands of transcripts, so it opens them lazily, newest first, and each only once.
    """

    def __init__(
        self, root: str, formats: dict[str, HostFormat] | None = None, window: Window = BRIEF_WINDOW
    ) -> None:
        self.root = root
        self.window = window
        self.formats = formats or transcript_files.host_formats()
        self.unreadable: dict[str, str] = {}  # the reason, by path
        self._checkout_of: Callable[[str], str] = cache(self._find_checkout)
        self._headers: Callable[[str, str], list[Header]] = cache(self._read_headers)
        self._files_of: Callable[[str], list[TranscriptFile]] = cache(self._find_files)
        self._is_committed: Callable[[str, str], bool] = cache(_is_committed)

    @cached_property
    def roots(self) -> list[str]:
        return git_state.checkouts(self.root)

    def newest_first(self, hosts: Iterable[str] = (), since: float = 0) -> Iterator[Source]:
        """Yields the sessions of these hosts, or of all, that were active at or after `since`."""
        wanted = [host for host in hosts or self.formats if host in self.formats]
        return self.newest_first_in([file for host in wanted for file in self._files_of(host)], since)

    def newest_first_in(self, files: list[TranscriptFile], since: float) -> Iterator[Source]:
        """Yields the sessions in these files. Of one that went on in a new file, it yields only that."""
        seen = set()
        for source in self._sorted_sessions(files, since):
            if (source.host, source.id, source.cwd) not in seen:
                seen.add((source.host, source.id, source.cwd))
                yield source

    def _sorted_sessions(self, files: list[TranscriptFile], since: float) -> Iterator[Source]:
        """One file may hold many sessions, none of them newer than the file. So a session waits in a heap
        until every file that has not been opened yet is older than it.
        """
        heap: list[tuple[float, str, str, int, Source]] = []
        tie_breaker = count()
        recent = [file for file in files if file.changed >= since]
        for file in sorted(recent, key=lambda file: (file.changed, file.path), reverse=True):
            while heap and heap[0][-1].updated >= file.changed:
                yield heapq.heappop(heap)[-1]
            for source in self._sessions_in(file):
                if source.updated >= since:
                    heapq.heappush(heap, (-source.updated, source.host, source.id, next(tie_breaker), source))
        while heap:
            yield heapq.heappop(heap)[-1]

    def read(self, source: Source, window: Window | None = None) -> Transcript:
        transcript = Transcript(window or self.window)
        readers.get(self.formats[source.host].reader).read(source.path, source.id, transcript)
        return transcript

    def note_unreadable(self, path: str, error: OSError) -> None:
        self.unreadable[path] = error.strerror or str(error)

    def problems(self) -> list[str]:
        return [f"{path} could not be read: {reason}." for path, reason in self.unreadable.items()]

    def root_of(self, cwd: str, path: str) -> str:
        """Returns the checkout that a session worked in, or an empty string if the session is not ours."""
        root = self._checkout_of(cwd)
        return root if root and not self._is_committed(root, path) else ""

    def _find_files(self, host: str) -> list[TranscriptFile]:
        return transcript_files.existing(transcript_files.candidates({host: self.formats[host]}, self.roots))

    def _sessions_in(self, file: TranscriptFile) -> Iterator[Source]:
        for header in self._headers(file.host, file.path):
            root = self.root_of(header.cwd, file.path) if is_single_line(header.id) else ""
            if root:
                updated = header.updated or file.changed
                yield Source(file.host, header.id, root, header.cwd, file.path, header.started, updated)

    def _read_headers(self, host: str, path: str) -> list[Header]:
        try:
            return list(readers.get(self.formats[host].reader).list_sessions(path))
        except OSError as error:
            self.note_unreadable(path, error)
            return []

    def _find_checkout(self, cwd: str) -> str:
        """Returns our checkout that holds `cwd`, if any. A nested repository or project is not ours."""
        if not (is_below(self.root, cwd) or any(is_below(root, cwd) for root in self.roots)):
            return ""
        root = project.find_root(cwd)
        return root if root == self.root or root in self.roots else ""


def _is_committed(root: str, path: str) -> bool:
    """A transcript that came with a clone or a pull is somebody else's, however new its file is."""
    name = path.removeprefix(os.path.join(root, ""))
    is_near_root = name != path and name.count(os.sep) < 2  # A root may be the home folder, with every store.
    return is_near_root and git_state.is_committed_unchanged(root, name)
