"""A project's files, with the changes that a run has staged but not yet written."""

import copy
import os
import posixpath
import re
from bisect import bisect_left, insort
from collections.abc import Iterable
from functools import cache, cached_property

from everyagent.formats import links, structured
from everyagent.formats.structured import Table
from everyagent.hosts.catalog import TEAM_FOLDER, Catalog, read_team
from everyagent.support.errors import UserError
from everyagent.support.files import DRAFT_SUFFIX
from everyagent.sync.paths import ORIGINALS
from everyagent.sync.tree.stores import Blob, Disk, Kind, Store, is_in_skills_folder, is_skill_link

LEADS_OUT = "leads outside the project, or to a file that git ignores"
MAX_LINKED = 100_000  # The most files and folders that the links in one folder may lead to.
MAX_LINKS_IN_A_ROW = 8
# Names that would reach git's folder. Windows ignores dots and spaces at the end of a name, and has a short
# name for the folder. macOS skips invisible characters.
_FORBIDDEN = ("", ".git", "git~1")
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")


class Tree:
    """Paths are relative to the root, with `/`. None of them leads outside it, or into git's folder.

    A "real" path is one with its symlinks followed. A "shared" file is one that teammates get too.

    A link to a skill is also a file of its own, which can be read and staged like any other.
    """

    def __init__(self, store: Store, *, in_memory: bool = False) -> None:
        """With `in_memory`, large files are loaded too, so that what was read outlives the store."""
        self._content = store.data if in_memory else store.content
        self.store, self.root = store, store.root
        self.unignored: set[str] = set()  # Files that git ignores now, but will commit after this run.
        self.excluded: set[str] = set()  # Personal files, which git is told to ignore in this clone.
        self.has_changed_links = False
        self._staged: dict[str, Blob | None] = {}
        self._stored: dict[str, Blob | None] = {}
        self._resolved: dict[str, tuple[str | None, Kind]] = {"": ("", "folder")}
        self._unlisted: set[str] = set()  # Staged files that git does not list yet.
        self._ignored: dict[str, bool] = {}
        self._tables: dict[tuple[str, bytes], tuple[Table, str]] = {}

    @cached_property
    def catalog(self) -> Catalog:
        """The hosts, with the changes that the descriptors in this tree make."""
        team = read_team({path: self.data(path) for path in self.under(TEAM_FOLDER)})
        return Catalog(team, self.store.adapt_host)

    def fork(self) -> Tree:
        """Returns a copy to try changes on. What is staged there does not show here."""
        fork = copy.copy(self)
        fork._staged, fork._listing = dict(self._staged), list(self._listing)
        fork.unignored, fork._unlisted = set(self.unignored), set(self._unlisted)
        return fork

    def unstaged(self) -> Tree:
        """Returns a view of the store alone, which shares this tree's caches."""
        view = copy.copy(self)
        view._staged, view._listing = {}, self._listing
        if self.has_changed_links:
            view._resolved = {"": ("", "folder")}
        return view

    # Reading.

    def real(self, path: str) -> str | None:
        """Returns `path` with its links followed, or None if it leads outside the root."""
        return (self._resolved.get(path) or self._resolve(path))[0]

    def real_file(self, path: str) -> str | None:
        """Like `real`, but it stops at a link to a skill."""
        real = (self._resolved.get(path) or self._resolve(path))[0]
        if real == path or real is None or not is_in_skills_folder(path):
            return real
        folder, _, name = path.rpartition("/")
        own = f"{self.real(folder)}/{name}"
        return own if self._skill_link(own) else real

    def read(self, path: str) -> Blob | None:
        real = self.real_file(path)
        if real in self._staged:
            return self._staged[real]
        return self.stored(real) if real else None

    def data(self, path: str) -> bytes:
        """Returns the file's bytes, which are empty if it is missing."""
        return blob.data if (blob := self.read(path)) else b""

    def table(self, path: str) -> Table:
        """Parses a JSON, TOML or YAML file. A broken one gives an empty table. Do not change the result."""
        return self._parse(path)[0]

    def parse_error(self, path: str) -> str:
        """Returns why a JSON, TOML or YAML file does not parse, or an empty string if it does."""
        return self._parse(path)[1]

    def stored(self, real: str) -> Blob | None:
        """Returns the file as it is in the store, whatever is staged."""
        if real not in self._stored:
            leads_to, kind = self._resolve(real)
            if leads_to != real and (link := self._stored_skill_link(real)):
                self._stored[real] = link
            elif kind in ("file", "executable"):
                self._stored[real] = Blob(self._content(real), kind == "executable")
            else:
                self._stored[real] = None
        return self._stored[real]

    def is_folder(self, path: str) -> bool:
        return self._resolve(path)[1] == "folder"

    def relinked(self, data: bytes, old_path: str, new_path: str, moves_along: str = "") -> bytes:
        """Returns the Markdown of `old_path`, with its relative links rewritten to work from `new_path`.

        Links into the folder `moves_along` stay as they are.
        """
        old_folder, new_folder = posixpath.dirname(old_path), posixpath.dirname(new_path)
        if old_folder == new_folder or not self.store.is_repository:
            return data
        text = data.decode(errors="surrogateescape")
        moved = links.moved(text, old_folder, new_folder, self._is_link_target, moves_along)
        return moved.encode(errors="surrogateescape")

    # Listing.

    def is_shared(self, path: str) -> bool:
        """Whether the file exists and teammates get it too."""
        real = self.real(path)
        if not real or not self._is_listed(real) or _is_personal(path) or not self.read(path):
            return False
        is_new = real in self._unlisted and self.store.is_repository and not real.startswith(".everyagent/")
        return not (is_new and self.ignored([real]))

    def under(self, folder: str) -> list[str]:
        """Returns the shared files below `folder`, through links and submodules."""
        found, linked_count = [], 0
        waiting: list[tuple[str, tuple[str, ...]]] = [(folder, ())]
        while waiting:
            top, links_above = waiting.pop()
            real = self.real(top)
            paths = self._listed_in(top, real) if real and real not in links_above else []
            if links_above:
                linked_count += len(paths)
            if linked_count > MAX_LINKED or len(links_above) > MAX_LINKS_IN_A_ROW:
                limits = f"{MAX_LINKED:,} files, and {MAX_LINKS_IN_A_ROW} links in a row"
                raise UserError(f"The links in {folder} lead past the limit of {limits}.")
            for path in paths:
                if self.is_file(path):
                    found.append(path)
                elif self.is_folder(path):
                    waiting.append((path, (*links_above, real or "")))
        shared = (path for path in found if not _is_personal(path) and not path.endswith(DRAFT_SUFFIX))
        return _checked_names(sorted(shared))

    def links_out(self, folder: str) -> list[str]:
        """Returns the links at or below `folder` that we do not follow."""
        start, end = bisect_left(self._listing, folder), bisect_left(self._listing, f"{folder}0")
        return [path for path in self._listing[start:end] if self.real(path) is None]

    def links_to_folders(self, folder: str) -> list[str]:
        """Returns the links at any depth in `folder` that lead to a folder."""
        real = self.real(folder)
        return [path for path in self._listed_in(folder, real) if self.is_folder(path)] if real else []

    def named(self, *names: str) -> list[str]:
        """Returns the files, in any folder but that of saved originals, with one of these names or paths."""
        endings = tuple(f"/{name}" for name in names)
        candidates = [path for path in self._listing if path.endswith(names)]
        found = dict.fromkeys(path for path in candidates if f"/{ORIGINALS}/" not in f"/{path}")
        return _checked_names([path for path in found if f"/{path}".endswith(endings) and self.read(path)])

    def in_other_case(self, path: str) -> str | None:
        """Returns a file that is listed in place of `path`, with a name that differs only in letter case."""
        if self._is_listed(path):
            return None
        wanted = path.lower()
        return next((other for other in self._listing if other.lower() == wanted and self.read(other)), None)

    def in_hidden_folders(self) -> list[str]:
        """Returns the listed paths in which any name starts with a dot. Hosts keep their files there."""
        return [path for path in self._listing if path[0] == "." or "/." in path]

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Returns those of `paths` that a commit of this repository would not hold."""
        reals = {
            path: real for path in paths if (real := self.real_file(path)) and real not in self.unignored
        }
        unknown = {*reals.values()} - self._ignored.keys()
        is_in_submodule = cache(self._is_in_submodule)  # Many files share a folder.
        folders = {real: real if self.is_folder(real) else real.rpartition("/")[0] for real in unknown}
        in_submodules = {real for real, folder in folders.items() if is_in_submodule(folder)}
        ignored = in_submodules | self.store.ignored([*unknown - in_submodules])
        self._ignored |= {real: real in ignored for real in unknown}
        return {path for path, real in reals.items() if self._ignored[real]}

    # Staging.

    def stage(self, path: str, blob: Blob | None) -> None:
        """Stages new content for a file or, with None, its deletion."""
        real = self.real_file(path)
        if not real:
            raise UserError(f"{path} {LEADS_OUT}. Nothing was changed.")
        if blob and self.read(real) is None and not self._is_listed(real):
            insort(self._listing, real)
            self._unlisted.add(real)
        changes_link = (blob and blob.is_link) or self._skill_link(real)
        self.stored(real)  # Later on, a staged link may be in the way of reading it.
        self._staged[real] = blob
        if changes_link:
            self.has_changed_links, self._resolved = True, {"": ("", "folder")}

    def unignore(self, path: str) -> None:
        """Counts a file as shared from now on. The plan adds the line to `.gitignore` that makes it so."""
        if self.ignored([path]):
            self.unignored.add(path)
            if self.read(path) and not self._is_listed(path):
                insort(self._listing, path)

    def exclude(self, paths: Iterable[str]) -> None:
        """Counts files as personal from now on. They go into `.git/info/exclude` when the run is written."""
        self.excluded = {*self.excluded, *paths}
        self._ignored = self._ignored | dict.fromkeys(self.excluded, True)
        self._listing = [path for path in self._listing if path not in self.excluded]

    def treat_as_not_ignored(self, paths: Iterable[str]) -> None:
        """For files that git ignores only because an earlier run excluded them."""
        self._ignored |= dict.fromkeys(paths, False)

    def treat_as_missing_if_same(self, path: str, other: str) -> None:
        """On a disk that ignores case, `path` may only seem to exist because `other` does."""
        disk = self.store
        if not (isinstance(disk, Disk) and self.stored(path) and self.stored(other)):
            return
        if os.path.samefile(disk.locate(path), disk.locate(other)):
            self._stored[path] = None

    def changes(self) -> dict[str, Blob | None]:
        """Returns the staged files that differ from the store. None stands for a deletion."""
        return {path: blob for path, blob in sorted(self._staged.items()) if blob != self.stored(path)}

    @cached_property
    def _listing(self) -> list[str]:
        return sorted(self.store.listing())

    def _parse(self, path: str) -> tuple[Table, str]:
        key = (path, self.data(path))
        if key not in self._tables:
            try:
                self._tables[key] = structured.read(key[1], path), ""
            except UserError as error:
                self._tables[key] = {}, error.reason
        return self._tables[key]

    def is_file(self, path: str) -> bool:
        """Whether `read` would find a file. This does not read it."""
        real, kind = self._resolve(path)
        return bool(self._staged[real]) if real in self._staged else kind in ("file", "executable")

    def _is_link_target(self, path: str) -> bool:
        """Only what git lists counts, so that every clone writes the same link."""
        real = self.real(path)
        return bool(real and (self._is_listed(real) or self._listed_in(real, real)))

    def _listed_in(self, folder: str, real: str) -> list[str]:
        """Returns the paths in the folder `real`, rewritten to start with `folder`, which leads to it."""
        kind = self._resolve(real)[1]
        if not (kind or self._staged):
            return []
        # "0" is the character after "/", so this range holds all paths in the folder.
        start, end = bisect_left(self._listing, f"{real}/"), bisect_left(self._listing, f"{real}0")
        inside = self._listing[start:end]
        if not inside and kind == "folder" and self._is_in_submodule(real):
            inside = self.store.walk(real)
        return list(dict.fromkeys(folder + inner[len(real) :] for inner in inside))

    def _is_listed(self, real: str) -> bool:
        position = bisect_left(self._listing, real)
        return self._listing[position : position + 1] == [real]

    def _is_in_submodule(self, real: str) -> bool:
        """Git lists a submodule, or a nested repository, as if it were one file."""
        while real:
            if self._resolve(real) == (real, "folder") and self._is_listed(real):
                return True
            real = real.rpartition("/")[0]
        return False

    def _resolve(self, path: str) -> tuple[str | None, Kind]:
        if path in self._resolved:
            return self._resolved[path]
        self._resolved[path] = None, None  # This result stays if the links form a cycle, or lead outside.
        folder, _, name = path.rpartition("/")
        if _is_forbidden(name) or path.startswith("/"):
            return None, None
        parent, parent_kind = self._resolve(folder)
        if parent is not None:
            real = f"{parent}/{name}" if parent else name
            self._resolved[path] = self._follow(real, parent_kind)
        return self._resolved[path]

    def _follow(self, path: str, folder_kind: Kind) -> tuple[str | None, Kind]:
        """Resolves the last name of a path whose folder is real."""
        if is_in_skills_folder(path):
            if link := self._skill_link(path):
                return self._resolve(_from_root(link.data))
            if path in self._staged and self._stored_skill_link(path):  # The link is being deleted.
                return path, None
        if folder_kind != "folder":
            return path, None
        kind = self.store.kind(path)
        return self._resolve(self.store.link_target(path)) if kind == "link" else (path, kind)

    def _skill_link(self, path: str) -> Blob | None:
        blob = self._staged[path] if path in self._staged else self._stored_skill_link(path)
        return blob if blob and blob.is_link else None

    def _stored_skill_link(self, path: str) -> Blob | None:
        if not is_in_skills_folder(path):
            return None
        store = self.store
        match store.kind(path):
            case "link":
                text = store.link_text(path)
            case "file" if not store.has_symlinks():
                text = store.data(path)
            case _:
                return None
        if not is_skill_link(path, text) or store.kind(_from_root(text)) not in ("folder", None):
            return None
        return Blob(text, is_link=True)


def _from_root(link_text: bytes) -> str:
    """Returns the path of the source that a link to a skill names."""
    return re.sub(r"^(\.\./)+", "", os.fsdecode(link_text))


def _is_personal(path: str) -> bool:
    return ".local." in path.rpartition("/")[2]


def _is_forbidden(name: str) -> bool:
    is_windows_path = os.name == "nt" and ("\\" in name or ":" in name)
    visible = name if name.isascii() else _INVISIBLE.sub("", name)
    return visible.rstrip(". ").lower() in _FORBIDDEN or "\0" in name or is_windows_path


def _checked_names(paths: list[str]) -> list[str]:
    """Refuses a name that is not UTF-8, because the lockfile and the hosts' files cannot hold one."""
    for path in paths:
        if not path.isascii() and re.search("[\ud800-\udfff]", path):
            raise UserError(f"The name of {path} is not UTF-8. Rename it; nothing was changed.")
    return paths
