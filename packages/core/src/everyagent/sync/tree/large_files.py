"""Keeping the large files of skills out of memory. A run compares hashes, and reads one when it must."""

from collections.abc import Callable
from hashlib import sha256
from os import stat_result

from everyagent import project
from everyagent.support import files
from everyagent.support.errors import UserError
from everyagent.sync.lockfile.hashes import digest

MIN_BYTES = 8 * 2**10
_CACHE = "hashes.json"


class LargeContent:
    """Stands in for the bytes of a file, and is equal to them."""

    def __init__(self, path: str, read: Callable[[str], bytes], size: int, exact: str, digest: str) -> None:
        self._path, self._read, self._size = path, read, size
        self.exact = exact  # The SHA-256 of the bytes.
        self.digest = digest  # The hash for the lockfile, which ignores line ends.

    @staticmethod
    def of(path: str, read: Callable[[str], bytes], data: bytes) -> LargeContent:
        return LargeContent(path, read, len(data), sha256(data).hexdigest(), digest(data))

    def move_to(self, path: str, read: Callable[[str], bytes]) -> None:
        self._path, self._read = path, read

    def keep_in_memory(self) -> None:
        data = bytes(self)
        self._read = lambda _path: data

    def __bytes__(self) -> bytes:
        data = self._read(self._path)
        if self != data:
            raise UserError(f"{self._path} changed while we were reading it. Try again.")
        return data

    def __len__(self) -> int:
        return self._size

    def __eq__(self, other: object) -> bool:
        if isinstance(other, bytes):
            return len(other) == self._size and sha256(other).hexdigest() == self.exact
        return isinstance(other, LargeContent) and other.exact == self.exact

    def __hash__(self) -> int:
        return hash(bytes(self))


Content = bytes | LargeContent


def is_large(path: str, size: int) -> bool:
    """A skill's main file is parsed in any case."""
    return size >= MIN_BYTES and "/skills/" in path and not path.upper().endswith("/SKILL.MD")


def content_digest(content: Content) -> str:
    return content.digest if isinstance(content, LargeContent) else digest(content)


class KnownHashes:
    """The hashes of the large files on disk, kept between runs for as long as a file's status is the same."""

    def __init__(self, root: str, read: Callable[[str], bytes]) -> None:
        self._store, self._read = project.worktree_store(root), read
        self._saved = self._store.read_cache(_CACHE)
        self._in_use: dict[str, list[str]] = {}

    def content(self, path: str, status: stat_result) -> LargeContent:
        stamp = files.settled_stamp(status)
        match self._saved.get(path):
            case [saved_stamp, str(exact), str(hashed)] if saved_stamp == stamp:
                content = LargeContent(path, self._read, status.st_size, exact, hashed)
            case _:
                content = LargeContent.of(path, self._read, self._read(path))
        if stamp:
            self._in_use[path] = [stamp, content.exact, content.digest]
        return content

    def save(self) -> None:
        if self._in_use != self._saved:
            self._saved = dict(self._in_use)
            self._store.write_cache(_CACHE, self._saved)
