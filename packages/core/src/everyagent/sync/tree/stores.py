"""Where a project's files are read from, and the usual place: the disk."""

import os
import stat
from contextlib import suppress
from functools import cached_property
from threading import Thread
from typing import Literal, Protocol

from everyagent import project
from everyagent.hosts.schema.host import Host
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.files import check_size
from everyagent.support.record import Record

SKIPPED_NAMES = {".git", "node_modules", "__pycache__", ".venv", ".DS_Store"}

Kind = Literal["file", "executable", "folder", "link"] | None


class Blob(Record, frozen=True):
    data: bytes
    executable: bool = False


class Store(Protocol):
    """Defaults are given for what only some stores need, so they inherit from this class."""

    root: str
    is_repository: bool = True  # False for a home folder, whose paths mean nothing on another machine

    def start_listing(self) -> None:
        """Starts on `listing` in the background, if that takes time."""
        return

    def adapt_host(self, host: Host) -> Host:
        """The host, with the places that it has in this store."""
        return host

    def kind(self, path: str) -> Kind: ...

    def data(self, path: str) -> bytes: ...

    def walk(self, folder: str) -> list[str]:
        """Every file and link below a folder that git does not list."""

    def link_target(self, path: str) -> str:
        """From the root; it may lead outside."""

    def listing(self) -> list[str]:
        """The files and links that teammates get too."""

    def ignored(self, paths: list[str]) -> set[str]: ...


class Disk(Store):
    def __init__(self, root: str) -> None:
        self.root = root
        self._lister: Thread | None = None

    def start_listing(self) -> None:
        """Lets git list the files while we read others. A failure shows when the listing is asked for."""

        def run() -> None:
            with suppress(UserError):
                _ = self._follows_git

        if not self._lister:
            self._lister = Thread(target=run)
            self._lister.start()

    def reopened(self) -> Disk:
        """The same place, with nothing remembered about its files."""
        return type(self)(self.root)

    def locate(self, path: str) -> str:
        return f"{self.root}/{path}"

    def keeps_when_empty(self, folder: str) -> bool:
        """Whether a folder stays when we have emptied it."""
        return not folder

    def kind(self, path: str) -> Kind:
        try:
            mode = os.lstat(self.locate(path)).st_mode
        except FileNotFoundError, NotADirectoryError:
            return None
        if stat.S_ISDIR(mode):
            return "folder"
        return file_kind(mode) if stat.S_ISREG(mode) or stat.S_ISLNK(mode) else None

    def data(self, path: str) -> bytes:
        file = os.open(self.locate(path), os.O_RDONLY | getattr(os, "O_BINARY", 0))  # half the cost of `open`
        try:
            check_size(path, size := os.fstat(file).st_size)
            data = os.read(file, size + 1)
            return data if len(data) == size else data + b"".join(iter(lambda: os.read(file, 2**20), b""))
        finally:
            os.close(file)

    def link_target(self, path: str) -> str:
        target = project.relative(self.root, os.path.realpath(self.locate(path)))
        # Through a shared link, a private file such as `.env` would be copied into what is committed.
        is_file = not project.is_outside(target) and os.path.isfile(self.locate(target))
        return ".." if is_file and self.ignored([path, target]) == {target} else target

    def listing(self) -> list[str]:
        if not self._is_in_git():
            return self.walk("")
        if project.CONFIG in self.committable or self.kind(project.FOLDER) != "folder":
            return list(self.committable)
        return list(self.committable | dict.fromkeys(self.walk(project.FOLDER)))  # A broad pattern hides it.

    def ignored(self, paths: list[str]) -> set[str]:
        if not paths or not self._is_in_git():
            return set()
        # To leave out tracked files itself, git would go through its whole index for each path.
        return git.ignored(self.root, (path for path in paths if path not in self.committable), "--no-index")

    def walk(self, folder: str) -> list[str]:
        found = []
        with os.scandir(self.locate(folder)) as entries:
            for entry in (entry for entry in entries if entry.name not in SKIPPED_NAMES):
                path = f"{folder}/{entry.name}" if folder else entry.name
                found += self.walk(path) if entry.is_dir(follow_symlinks=False) else [path]
        return found

    def _is_in_git(self) -> bool:
        if self._lister:
            self._lister.join()
        return self._follows_git

    @cached_property
    def _follows_git(self) -> bool:
        """A setup that git is told to ignore by name is one person's, so all of its files count."""
        if project.git_dir(self.root) is None:
            return False
        if project.CONFIG in self.committable:
            return True
        # The line is `FILE:NUMBER:PATTERN`, then a tab and the path.
        rule = git.text(self.root, "check-ignore", "--verbose", project.CONFIG, ok=(0, 1)).partition("\t")[0]
        pattern = rule.rpartition(":")[2]
        return "everyagent" not in pattern or pattern.startswith("!")

    @cached_property
    def committable(self) -> dict[str, None]:
        return dict.fromkeys(path.rstrip("/") for path in git.committable(self.root))


def file_kind(mode: int) -> Kind:
    """Windows keeps no bit for an executable, so there none is one."""
    if stat.S_ISLNK(mode):
        return "link"
    return "executable" if mode & stat.S_IXUSR and os.name != "nt" else "file"
