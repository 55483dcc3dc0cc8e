"""The `Store` protocol, through which a tree reads files, and its usual implementation: the disk."""

import os
import re
import stat
from collections.abc import Container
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
from everyagent.sync.tree import git_files
from everyagent.sync.tree.git_files import GitFiles
from everyagent.sync.tree.large_files import Content, KnownHashes, LargeContent, content_digest, is_large

# Files and folders that are never part of a setup.
SKIPPED_NAMES = {".git", "node_modules", "__pycache__", ".venv", ".DS_Store"}
_SKIP_WORKTREE = "S"  # In the output of `git ls-files -t`.
_LINK_TO_SKILL = re.compile(rb"((?:\.\./)+)\.(?:agents|everyagent)/skills(?:/[^./\0\n][^/\0\n]*)+")

Kind = Literal["file", "executable", "folder", "link"] | None


class Blob(Record, frozen=True):
    content: Content
    executable: bool = False
    is_link: bool = False  # It is a symlink to a skill, and the content is the link's text.

    @property
    def data(self) -> bytes:
        return bytes(self.content)

    @property
    def digest(self) -> str:
        return content_digest(self.content)


def is_skill_link(path: str, text: bytes) -> bool:
    """Whether a link at `path` with this text leads from a host's folder of skills straight to a source."""
    match = _LINK_TO_SKILL.fullmatch(text)
    return bool(match and match[1] == b"../" * path.count("/") and is_in_skills_folder(path))


def is_in_skills_folder(path: str) -> bool:
    return path.rpartition("/")[0].endswith("/skills")


class Store(Protocol):
    """A source of files. Implementations inherit from it, to get the defaults below."""

    root: str
    is_repository: bool = True  # False for a home folder, whose paths mean nothing on another machine.

    def start_listing(self) -> None:
        """Starts on `listing` in the background, if that takes time."""
        return

    def has_history(self) -> bool:
        """Whether git keeps the setup, so that earlier commits tell what `sync` wrote."""
        return True

    def close(self) -> None:
        """Ends any process that reading has started. Reading can go on afterwards."""
        return

    def adapt_host(self, host: Host) -> Host:
        """Returns the host with the places that it has in this store."""
        return host

    def has_symlinks(self) -> bool:
        """False in a clone where git checks a symlink out as a file that holds the link's text."""
        return True

    def link_text(self, path: str) -> bytes:
        """Returns a symlink's text, with `/` on every system. Stores without our links return none."""
        return b""

    def content(self, path: str) -> Content:
        """Like `data`, but the result takes little memory if the file is large."""
        data = self.data(path)
        return LargeContent.of(path, self.data, data) if is_large(path, len(data)) else data

    def save_caches(self) -> None:
        return

    def kind(self, path: str) -> Kind: ...

    def data(self, path: str) -> bytes: ...

    def walk(self, folder: str) -> list[str]:
        """Returns every file and link below a folder, without asking git."""

    def link_target(self, path: str) -> str:
        """Returns where a symlink leads, relative to the root. That may be outside the root."""

    def listing(self) -> list[str]:
        """Returns the files and links that teammates get too."""

    def ignored(self, paths: list[str]) -> set[str]:
        """Returns those of `paths` that would not be committed."""


class Disk(Store):
    """The working tree. A file that a sparse checkout leaves out is read from git's index."""

    def __init__(self, root: str) -> None:
        self.root = root
        self._lister: Thread | None = None
        self._large: dict[str, os.stat_result] = {}  # The large files that `kind` has seen.

    def start_listing(self) -> None:
        """Lets git list the files while we read others. `listing` raises any error later."""

        def run() -> None:
            with suppress(UserError):
                _ = self._git_decides

        if not self._lister:
            self._lister = Thread(target=run)
            self._lister.start()

    def has_history(self) -> bool:
        return self.is_repository and self._uses_git_listing()

    def reopened(self) -> Disk:
        """Returns a store for the same folder, with nothing cached."""
        return type(self)(self.root)

    def locate(self, path: str) -> str:
        """Returns the absolute path."""
        return f"{self.root}/{path}"

    def keeps_when_empty(self, folder: str) -> bool:
        """Whether a folder stays when we have emptied it."""
        return not folder

    def kind(self, path: str) -> Kind:
        try:
            status = os.lstat(self.locate(path))
        except FileNotFoundError, NotADirectoryError:
            return file_kind(self._left_out.mode(path))
        if is_large(path, status.st_size) and stat.S_ISREG(status.st_mode):
            self._large[path] = status
        return file_kind(status.st_mode)

    def content(self, path: str) -> Content:
        return self._hashes.content(path, self._large[path]) if path in self._large else self.data(path)

    def save_caches(self) -> None:
        if self._large:
            self._hashes.save()

    def is_left_out(self, path: str) -> bool:
        """Whether git tracks the file, and keeps it off the disk, as in a sparse checkout."""
        return path in self._left_out.objects and not os.path.lexists(self.locate(path))

    def data(self, path: str) -> bytes:
        # These calls take half the time of `open`, and a sync may read thousands of files.
        try:
            file = os.open(self.locate(path), os.O_RDONLY | getattr(os, "O_BINARY", 0))
        except FileNotFoundError:
            if not self.is_left_out(path):
                raise
            return self._left_out.checked_out_data(path)
        try:
            size = os.fstat(file).st_size
            check_size(path, size)
            data = os.read(file, size + 1)
            if len(data) != size:  # The file is changing, or the system returned only a part of it.
                while chunk := os.read(file, 2**20):
                    data += chunk
            return data
        finally:
            os.close(file)

    def link_target(self, path: str) -> str:
        start = self.locate(path) if os.path.lexists(self.locate(path)) else self._left_out.link_path(path)
        target = project.relative(self.root, os.path.realpath(start))
        # Through a shared link, a private file such as `.env` would be copied into what is committed.
        is_file = not project.is_outside(target) and os.path.isfile(self.locate(target))
        return ".." if is_file and self.ignored([path, target]) == {target} else target

    def link_text(self, path: str) -> bytes:
        if not os.path.lexists(self.locate(path)):
            return self._left_out.data(path)
        return os.fsencode(os.readlink(self.locate(path)).replace(os.sep, "/"))

    def has_symlinks(self) -> bool:
        return self._symlinks_setting != "false"

    def every_file_in(self, folder: str) -> list[str]:
        """Like `walk`, but it skips nothing, and has the files that a sparse checkout leaves out."""
        on_disk = self.walk(folder, skipped=()) if os.path.isdir(self.locate(folder)) else []
        return on_disk + [path for path in self._left_out.objects if path.startswith(f"{folder}/")]

    def listing(self) -> list[str]:
        if not self._uses_git_listing():
            return self.walk("")
        if project.CONFIG in self.committable or self.kind(project.FOLDER) != "folder":
            return list(self.committable)
        # A broad pattern such as `.*` makes git ignore our folder. Its files count all the same.
        return list(self.committable | dict.fromkeys(self.walk(project.FOLDER), ""))

    def ignored(self, paths: list[str]) -> set[str]:
        if not paths or not self._uses_git_listing():
            return set()
        # We leave out tracked files here, because git would search its whole index once for each path.
        return git.ignored(self.root, (path for path in paths if path not in self.committable), "--no-index")

    def walk(self, folder: str, skipped: Container[str] = SKIPPED_NAMES) -> list[str]:
        found = []
        with os.scandir(self.locate(folder)) as entries:
            for entry in entries:
                if entry.name in skipped:
                    continue
                path = f"{folder}/{entry.name}" if folder else entry.name
                found += self.walk(path, skipped) if entry.is_dir(follow_symlinks=False) else [path]
        return found

    def _uses_git_listing(self) -> bool:
        self._wait_for_listing()
        return self._git_decides

    def _wait_for_listing(self) -> None:
        if self._lister:
            self._lister.join()

    @cached_property
    def _git_decides(self) -> bool:
        """Whether git decides which files count.

        It does not outside a repository. Nor does it if git is told to ignore our folder by name: the setup
        is then one person's, and all of its files count.
        """
        if project.git_dir(self.root) is None:
            return False
        if project.CONFIG in self.committable:
            return True
        # The line is `FILE:NUMBER:PATTERN`, then a tab and the path.
        rule = git.text(self.root, "check-ignore", "--verbose", project.CONFIG, ok=(0, 1)).partition("\t")[0]
        pattern = rule.rpartition(":")[2]
        return "everyagent" not in pattern or pattern.startswith("!")

    @cached_property
    def committable(self) -> dict[str, str]:
        """The tracked files and the untracked ones that are not ignored, each with git's letter for it."""
        return {row[2:].rstrip("/"): row[0] for row in git.committable(self.root, options=("-t",))}

    @cached_property
    def _hashes(self) -> KnownHashes:
        return KnownHashes(self.root, self.data)

    @cached_property
    def _symlinks_setting(self) -> str:
        if not project.git_dir(self.root):
            return ""
        return git.text(self.root, "config", "--type=bool", "core.symlinks", ok=(0, 1))

    @cached_property
    def _left_out(self) -> GitFiles:
        self._wait_for_listing()
        listed = self.committable if self.is_repository and project.git_dir(self.root) else {}
        skipped = {path for path, letter in listed.items() if letter == _SKIP_WORKTREE}
        objects = git_files.in_index(self.root) if skipped else {}
        return GitFiles(self.root, {path: objects[path] for path in skipped & objects.keys()})


def file_kind(mode: int | None) -> Kind:
    """On Windows no file counts as executable, because it has no such bit."""
    if mode is None:
        return None
    match stat.S_IFMT(mode):
        case stat.S_IFDIR:
            return "folder"
        case stat.S_IFLNK:
            return "link"
        case stat.S_IFREG | 0:  # An archive may give only the permissions.
            return "executable" if mode & stat.S_IXUSR and os.name != "nt" else "file"
    return None
