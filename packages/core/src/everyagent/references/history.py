"""What git knows about files that are gone: that they once existed, and what they are called now."""

import posixpath
import re
from collections import Counter
from functools import cached_property

from everyagent import project
from everyagent.references.listing import Listing
from everyagent.references.texts import folders_above
from everyagent.support import git
from everyagent.support.files import MAX_BYTES
from everyagent.support.record import Record

_MAX_RENAMES_IN_A_ROW = 8
_DIFF = ("-z", "--relative", "--no-ext-diff", "--no-color")


class Removal(Record, frozen=True):
    """A change that deleted or renamed files."""

    before: str  # The last commit that has them.
    sides: tuple[str, ...]  # The arguments with which `git diff` shows the change.


class History:
    """The past of a commit, of the index or of the working tree. Git is asked only when there is a need."""

    def __init__(self, root: str, revision: str | None, now: Listing, depth: int, *, on_disk: bool) -> None:
        """`now` is what git lists today. `depth` is how many commits are searched for removed files."""
        self._now = now
        self._root = root
        self._depth = depth
        self._tip = revision or "HEAD"
        self._uncommitted = None if revision else Removal("HEAD", ("HEAD",) if on_disk else ("--cached",))
        self._blobs = git.Blobs(root)
        self._renames: dict[Removal, dict[str, str]] = {}
        self._edits: dict[tuple[str, str], list[str]] = {}

    def close(self) -> None:
        self._blobs.close()

    @cached_property
    def removed(self) -> Listing:
        """The files that were ever removed, and their folders. Some of them may exist again.

        A deletion that is not yet staged is left out, because git would look at every file to find it.
        """
        return Listing(self._removals)

    def removal_of(self, path: str) -> Removal:
        """Returns the latest change that removed this file, or a file from this folder."""
        if self._uncommitted and self._now.has(path):
            return self._uncommitted
        return self._removals.get(path) or self._folder_removals[path]

    def file_at(self, commit: str, path: str) -> bytes:
        blob = (
            None
            if "\n" in path
            else self._blobs.read(f"{commit}:{project.from_top(self._root, path)}", MAX_BYTES)
        )
        return blob[1] if blob else b""

    def versions_around(self, path: str, word: str) -> list[bytes]:
        """Returns the file at the last commit, and before each of the latest commits that changed `word`."""
        if (path, word) not in self._edits:
            pattern = re.sub(r"[^\w:-]", ".", word)
            output = self._git(
                "log", "-5", "--format=%H^", f"-G{pattern}", self._tip, "--", f":(literal){path}"
            )
            self._edits[path, word] = [self._tip, *output.decode().split()] if output else []
        return [self.file_at(commit, path) for commit in self._edits[path, word]]

    def new_name(self, path: str) -> str:
        """Follows the renames of a file or a folder. Returns an empty string if they lead to nothing."""
        for _ in range(_MAX_RENAMES_IN_A_ROW):
            if not (self.removed.has(path) or self._now.has(path)):
                break
            renames = self._renames_in(self.removal_of(path))
            path = renames.get(path) or _new_folder(path, renames)
            if path and self._now.has(path):
                return path
        return ""

    @cached_property
    def _removals(self) -> dict[str, Removal]:
        """By file, with the latest first. Looking for renames in every commit would take far longer."""
        options = (*_DIFF, "--no-renames", "--name-only", "--diff-filter=D")
        found: dict[str, Removal] = {}
        if self._uncommitted:
            deleted = git.split(self._git("diff", *options, "--cached", "--"))
            found = dict.fromkeys(deleted, self._uncommitted)
        commits = self._git("rev-list", f"--max-count={self._depth}", "--no-merges", self._tip, "--")
        # No path starts with a slash, so that marks the line of a commit.
        for field in git.split(
            self._git("diff-tree", "--stdin", "-r", "--format=/%H", *options, stdin=commits)
        ):
            if field.startswith("/"):
                removal = Removal(f"{field[1:]}^", (f"{field[1:]}^", field[1:]))
            else:
                found.setdefault(field.removeprefix("\n"), removal)
        return found

    @cached_property
    def _folder_removals(self) -> dict[str, Removal]:
        latest_last = reversed(self._removals.items())
        return {folder: removal for path, removal in latest_last for folder in folders_above(path)}

    def _renames_in(self, removal: Removal) -> dict[str, str]:
        """Maps each removed file to its new name, or to an empty string if it was deleted."""
        if removal not in self._renames:
            options = (*_DIFF, "--find-renames", "--name-status", "--diff-filter=DR")
            fields = iter(git.split(self._git("diff", *options, *removal.sides, "--")))
            self._renames[removal] = {
                next(fields): next(fields) if status.startswith("R") else "" for status in fields
            }
        return self._renames[removal]

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """There may be no commit yet, and a partial clone must not fetch what it lacks."""
        if not project.git_dir(self._root):
            return b""
        settings = ("-c", "protocol.allow=never", "-c", "log.showSignature=false")
        return git.run(self._root, *settings, *arguments, stdin=stdin, ok=(0, 128))


def _new_folder(folder: str, renames: dict[str, str]) -> str:
    """Returns the folder to which most of this folder's files went, or an empty string."""
    inside = {old.removeprefix(folder): new for old, new in renames.items() if old.startswith(f"{folder}/")}
    targets = Counter(new.removesuffix(rest) for rest, new in inside.items() if new.endswith(rest))
    return next((posixpath.normpath(new) for new, count in targets.items() if 2 * count > len(inside)), "")
