"""A project's files, with the changes that a run has staged but not yet made."""

import os
import re
from bisect import bisect_left, insort
from collections.abc import Iterable
from functools import cached_property

from everyagent.support.errors import UserError
from everyagent.support.files import DRAFT_SUFFIX
from everyagent.sync.tree.stores import Blob, Disk, Kind, Store

LEADS_OUT = "leads outside the project, or to a file that git ignores"
MAX_LINKED = 100_000  # files and folders that one folder's links lead to
MAX_LINKS_IN_A_ROW = 8
# Windows ignores dots and spaces at the end of a name, and has a short name for git's folder; macOS skips
# invisible characters.
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_FORBIDDEN = ("", ".git", "git~1")


class Tree:
    """Paths are relative to the root, with `/`. None of them leads outside it, or into git's folder."""

    def __init__(self, store: Store) -> None:
        self.store, self.root = store, store.root
        self._staged: dict[str, Blob | None] = {}
        self._stored: dict[str, Blob | None] = {}
        self._resolved: dict[str, tuple[str | None, Kind]] = {"": ("", "folder")}

    def real(self, path: str) -> str | None:
        """`path` with its links followed; None if it leads outside."""
        return self._resolve(path)[0]

    def read(self, path: str) -> Blob | None:
        real = self._resolve(path)[0]
        if real in self._staged:
            return self._staged[real]
        return self.stored(real) if real else None

    def data(self, path: str) -> bytes:
        """The bytes of a file that may be missing."""
        return blob.data if (blob := self.read(path)) else b""

    def stored(self, real: str) -> Blob | None:
        """The file as it is, whatever is staged."""
        if real not in self._stored:
            kind = self._resolve(real)[1]
            is_file = kind in ("file", "executable")
            self._stored[real] = Blob(self.store.data(real), kind == "executable") if is_file else None
        return self._stored[real]

    def stage(self, path: str, blob: Blob | None) -> None:
        real = self.real(path)
        if not real:
            raise UserError(f"{path} {LEADS_OUT}. Nothing was changed.")
        if blob and self.read(real) is None:
            insort(self._listing, real)
        self._staged[real] = blob

    def set_apart(self, path: str, other: str) -> None:
        """Where the disk ignores case, takes `path` for missing if its file is really `other`."""
        disk, are_files = self.store, self.stored(path) and self.stored(other)
        if are_files and isinstance(disk, Disk) and os.path.samefile(disk.locate(path), disk.locate(other)):
            self._stored[path] = None

    def changes(self) -> dict[str, Blob | None]:
        return {path: blob for path, blob in sorted(self._staged.items()) if blob != self.stored(path)}

    def is_shared(self, path: str) -> bool:
        """Whether it is a file that teammates get too."""
        real = self.real(path)
        return bool(real and self._is_listed(real) and not _is_personal(path) and self.read(path))

    def under(self, folder: str) -> list[str]:
        """The shared files below `folder`, through links and submodules."""
        found, waiting, linked = [], [(folder, tuple[str, ...]())], 0
        while waiting:
            top, above = waiting.pop()
            real = self.real(top)
            paths = self._listed_in(top, real) if real and real not in above else []
            linked += len(paths) * bool(above)
            if linked > MAX_LINKED or len(above) > MAX_LINKS_IN_A_ROW:
                limits = f"{MAX_LINKED:,} files, and {MAX_LINKS_IN_A_ROW} links in a row"
                raise UserError(f"The links in {folder} lead past the limit of {limits}.")
            for path in paths:
                target, kind = self._resolve(path)
                if (kind in ("file", "executable") and target not in self._staged) or self.read(path):
                    found.append(path)
                elif kind == "folder":
                    waiting.append((path, (*above, real or "")))
        return _in_utf8(sorted(p for p in found if not _is_personal(p) and not p.endswith(DRAFT_SUFFIX)))

    def links_out(self, folder: str) -> list[str]:
        """The links at or below `folder` that we do not follow."""
        start, end = bisect_left(self._listing, folder), bisect_left(self._listing, f"{folder}0")
        return [path for path in self._listing[start:end] if self.real(path) is None]

    def named(self, *names: str) -> list[str]:
        """The shared files, in any folder, with one of these names or relative paths."""
        endings = tuple(f"/{name}" for name in names)
        found = dict.fromkeys([path for path in self._listing if path.endswith(names)])
        return _in_utf8([path for path in found if f"/{path}".endswith(endings) and self.read(path)])

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that a commit of this repository would not hold."""
        nominal = {real: path for path in paths if (real := self.real(path))}
        in_submodules = {real for real in nominal if any(map(self._is_submodule, _with_parents(real)))}
        return {
            nominal[real] for real in in_submodules | self.store.ignored([*nominal.keys() - in_submodules])
        }

    @cached_property
    def _listing(self) -> list[str]:
        return sorted(self.store.listing())

    def _listed_in(self, folder: str, real: str) -> list[str]:
        """What is in the folder `real`, under the name `folder`."""
        kind = self._resolve(real)[1]
        if not (kind or self._staged):
            return []
        inside = self._listing[
            bisect_left(self._listing, f"{real}/") : bisect_left(self._listing, f"{real}0")
        ]
        if not inside and kind == "folder" and any(map(self._is_submodule, _with_parents(real))):
            inside = self.store.walk(real)
        return list(dict.fromkeys(folder + inner[len(real) :] for inner in inside))

    def _is_listed(self, real: str) -> bool:
        position = bisect_left(self._listing, real)
        return self._listing[position : position + 1] == [real]

    def _is_submodule(self, real: str) -> bool:
        """Git lists it, or a nested repository, as if it were one file."""
        return self._resolve(real)[1] == "folder" and self._is_listed(real)

    def _resolve(self, path: str) -> tuple[str | None, Kind]:
        if path in self._resolved:
            return self._resolved[path]
        self._resolved[path] = None, None  # stands if the links go round, or out
        folder, _, name = path.rpartition("/")
        parent = None if _is_forbidden(name) or path.startswith("/") else self._resolve(folder)[0]
        if parent is not None:
            real = f"{parent}/{name}" if parent else name
            kind = self.store.kind(real)
            self._resolved[path] = (
                self._resolve(self.store.link_target(real)) if kind == "link" else (real, kind)
            )
        return self._resolved[path]


def _with_parents(path: str) -> list[str]:
    return [path, *_with_parents(path.rpartition("/")[0])] if path else []


def _is_personal(path: str) -> bool:
    return ".local." in path.rpartition("/")[2]


def _is_forbidden(name: str) -> bool:
    on_windows = os.name == "nt" and ("\\" in name or ":" in name)
    visible = name if name.isascii() else _INVISIBLE.sub("", name)
    return visible.rstrip(". ").lower() in _FORBIDDEN or "\0" in name or on_windows


def _in_utf8(paths: list[str]) -> list[str]:
    """The lock and the hosts' files can hold no other name."""
    for path in (path for path in paths if not path.isascii() and re.search("[\ud800-\udfff]", path)):
        raise UserError(f"The name of {path} is not UTF-8. Rename it; nothing was changed.")
    return paths
