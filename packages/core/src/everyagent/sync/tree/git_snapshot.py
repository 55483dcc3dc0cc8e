"""A project's files as git holds them."""

import os
from functools import cached_property

from everyagent import project
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.files import MAX_BYTES, check_size
from everyagent.sync.tree.stores import Disk, Kind, Store, file_kind

# A pathspec for the files that have any attribute with which git changes their content. Git can only select
# the files that have none of them, so those are excluded.
_FILTERED = (".", ":(exclude,attr:!filter !ident !working-tree-encoding)")


class Snapshot(Store):
    """The files of a commit or, with no revision, of the index. Files in a submodule come from the disk."""

    def __init__(self, root: str, revision: str | None) -> None:
        self.root = root
        self._revision = revision
        self._disk = Disk(root)
        command = ("ls-tree", "-r", "-z", revision) if revision else ("ls-files", "--stage", "-z")
        rows = (row.partition("\t") for row in git.split(git.run(root, *command)))
        # By path: the mode and the object id. The id is the longest field in the output of either command.
        self._objects = {path: (fields[:6], max(fields.split(), key=len)) for fields, _, path in rows}
        self._submodules = tuple(
            f"{path}/" for path, (mode, _) in self._objects.items() if mode == git.SUBMODULE_MODE
        )
        self._folders: set[str] = set()
        for path in self._objects:
            folder = path.rpartition("/")[0]
            while folder not in self._folders:
                self._folders.add(folder)
                folder = folder.rpartition("/")[0]
        self._blobs = git.Blobs(root)

    def close(self) -> None:
        self._blobs.close()

    def kind(self, path: str) -> Kind:
        if f"{path}/".startswith(self._submodules):
            return self._disk.kind(path)
        if path not in self._objects:
            return "folder" if path in self._folders else None
        return file_kind(int(self._objects[path][0], 8))

    def data(self, path: str) -> bytes:
        if path not in self._objects or self._is_filtered_and_checked_out(path):
            return self._disk.data(path)
        blob = self._blobs.read(self._objects[path][1], MAX_BYTES)
        if not blob:
            raise UserError(f"git cannot read {path}.")
        size, data = blob
        check_size(path, size)
        return data

    def _is_filtered_and_checked_out(self, path: str) -> bool:
        """Git stores some files in another form, such as encrypted. The working tree has the real one.

        No filter is run to get it, because one may need a key or the network.
        """
        return (
            path in self._filtered and path not in self._changed and self._disk.kind(path) == self.kind(path)
        )

    @cached_property
    def _filtered(self) -> set[str]:
        has_attributes = any(path.endswith(".gitattributes") for path in self._objects)
        if not has_attributes or not project.checkout(self.root):
            return set()
        return set(git.split(git.run(self.root, "ls-files", "-z", "--", *_FILTERED)))

    @cached_property
    def _changed(self) -> set[str]:
        """The filtered files whose content in the working tree is not that of this snapshot."""
        revision = [self._revision] if self._revision else []
        options = ("--name-only", "--no-renames", "--relative", "-z")
        return set(git.split(git.run(self.root, "diff", *options, *revision, "--", *_FILTERED)))

    def link_target(self, path: str) -> str:
        if path not in self._objects:
            return self._disk.link_target(path)
        target = os.path.join(self.root, os.path.dirname(path), os.fsdecode(self.data(path)))
        return project.relative(self.root, target)

    def walk(self, folder: str) -> list[str]:
        return self._disk.walk(folder)

    def listing(self) -> list[str]:
        return list(self._objects)

    def ignored(self, paths: list[str]) -> set[str]:
        return git.ignored(self.root, paths)
