"""A project's files as git holds them."""

from functools import cached_property

from everyagent import project
from everyagent.support import git
from everyagent.sync.tree import git_files
from everyagent.sync.tree.git_files import FILTERED, GitFiles
from everyagent.sync.tree.stores import Disk, Kind, Store, file_kind


class Snapshot(Store):
    """The files of a commit or, with no revision, of the index. Files in a submodule come from the disk."""

    def __init__(self, root: str, revision: str | None) -> None:
        self.root = root
        self.revision = revision
        self._disk = Disk(root)
        self._has_worktree = project.checkout(root) is not None
        self._objects = git_files.in_commit(root, revision) if revision else git_files.in_index(root)
        self._files = GitFiles(root, self._objects)
        self._submodules = tuple(
            f"{path}/" for path, (mode, _) in self._objects.items() if mode == git.SUBMODULE_MODE
        )

    def close(self) -> None:
        self._files.close()

    def kind(self, path: str) -> Kind:
        if f"{path}/".startswith(self._submodules):
            return self._disk.kind(path)
        return file_kind(self._files.mode(path))

    def data(self, path: str) -> bytes:
        if path not in self._objects or self._is_filtered_and_checked_out(path):
            return self._disk.data(path)
        return self._files.data(path)

    def _is_filtered_and_checked_out(self, path: str) -> bool:
        """Git stores some files in another form, such as encrypted. The working tree has the real one.

        No filter is run for a file that is there, because one may need a key or the network.
        """
        is_filtered = self._has_worktree and path in self._files.filtered
        return is_filtered and path not in self._changed and self._disk.kind(path) == self.kind(path)

    @cached_property
    def _changed(self) -> set[str]:
        """The filtered files whose content in the working tree is not that of this snapshot."""
        revision = [self.revision] if self.revision else []
        options = ("--name-only", "--no-renames", "--relative", "-z")
        return set(git.split(git.run(self.root, "diff", *options, *revision, "--", *FILTERED)))

    def link_target(self, path: str) -> str:
        if path not in self._objects:
            return self._disk.link_target(path)
        return project.relative(self.root, self._files.link_path(path))

    def link_text(self, path: str) -> bytes:
        return self._files.data(path) if path in self._objects else b""

    def walk(self, folder: str) -> list[str]:
        return self._disk.walk(folder)

    def listing(self) -> list[str]:
        return list(self._objects)

    def ignored(self, paths: list[str]) -> set[str]:
        # Without this option, git would search its whole index once for each path.
        return git.ignored(self.root, (path for path in paths if path not in self._objects), "--no-index")
