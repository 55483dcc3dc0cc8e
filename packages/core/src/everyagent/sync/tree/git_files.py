"""Files that git lists with their modes and object ids, as in a commit or the index."""

import os
import stat
from functools import cached_property
from weakref import finalize

from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.files import MAX_BYTES, check_size

# A pathspec for the files that have any attribute with which git changes their content. Git can only select
# the files that have none of them, so those are excluded.
FILTERED = (".", ":(exclude,attr:!filter !ident !working-tree-encoding)")
# The ids of the empty file and of the empty tree, with SHA-1 and with SHA-256.
_EMPTY_TREE_BY_EMPTY_BLOB = {
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813": (
        "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
    ),
}

Objects = dict[str, tuple[str, str]]  # By path: the mode and the object id.


class GitFiles:
    def __init__(self, root: str, objects: Objects) -> None:
        self.objects = objects
        self._root = root
        self._folders: set[str] = set()
        for path in objects:
            folder = path.rpartition("/")[0]
            while folder not in self._folders:
                self._folders.add(folder)
                folder = folder.rpartition("/")[0]
        self._blobs = git.Blobs(root)
        self.close = finalize(self, self._blobs.close)

    def mode(self, path: str) -> int | None:
        """Returns the mode of a file, link or folder, or None if there is none."""
        if path in self.objects:
            return int(self.objects[path][0], 8)
        return stat.S_IFDIR if path in self._folders else None

    def data(self, path: str) -> bytes:
        """Returns the file as git stores it."""
        blob = self._blobs.read(self.objects[path][1], MAX_BYTES)
        if not blob:
            raise UserError(f"git cannot read {path}.")
        size, data = blob
        check_size(path, size)
        return data

    def checked_out_data(self, path: str) -> bytes:
        """Returns the file as a checkout would write it. This runs its filter, if it has one."""
        if path not in self.filtered:
            return self.data(path)
        return git.run(self._root, "cat-file", "--filters", f":./{path}")

    def link_path(self, path: str) -> str:
        """Returns the absolute path that a symlink names."""
        return os.path.join(self._root, os.path.dirname(path), os.fsdecode(self.data(path)))

    @cached_property
    def filtered(self) -> set[str]:
        """The files of the index that git stores in another form, such as encrypted."""
        return set(git.split(git.run(self._root, "ls-files", "-z", "--", *FILTERED)))


def in_commit(root: str, revision: str) -> Objects:
    return _listed(root, "ls-tree", "-r", "-z", revision)


def in_index(root: str) -> Objects:
    """The files that a commit would hold. `git add -N` lists a file as empty, but no commit has it."""
    objects = _listed(root, "ls-files", "--stage", "-z")
    empty = {path for path, (_, name) in objects.items() if name in _EMPTY_TREE_BY_EMPTY_BLOB}
    if not empty:
        return objects
    empty_tree = _EMPTY_TREE_BY_EMPTY_BLOB[objects[min(empty)][1]]
    options = ("--cached", "--ita-invisible-in-index", "--name-only", "--relative", "-z")
    for path in empty.difference(git.split(git.run(root, "diff-index", *options, empty_tree))):
        del objects[path]
    return objects


def _listed(root: str, *command: str) -> Objects:
    rows = (row.partition("\t") for row in git.split(git.run(root, *command)))
    # The id is the longest field in the output of either command.
    return {path: (fields[:6], max(fields.split(), key=len)) for fields, _, path in rows}
