"""A pack in a folder of this machine. What is private there stays behind."""

import os
import stat
from functools import cached_property

from everyagent import project
from everyagent.secrets.names import is_env_file
from everyagent.support import git
from everyagent.sync.tree.stores import Disk

# Listing files runs only one program that a repository's config can name, and this switches it off.
_LIST_IGNORED = (
    *("-c", "core.fsmonitor=false", "ls-files", "-z"),
    *("--others", "--ignored", "--exclude-standard", "--directory"),
)


class LocalFolder(Disk):
    def listing(self) -> list[str]:
        return [path for path in self._paths if path not in self.private]

    def ignored(self, paths: list[str]) -> set[str]:
        return self.private.keys() & paths

    @cached_property
    def private(self) -> dict[str, str]:
        """The files that stay behind, each with the reason."""
        ignored = tuple(self._ignored_by_git())
        folders, files = tuple(path for path in ignored if path.endswith("/")), set(ignored)
        found = {}
        for path in self._paths:
            if path in files or path.startswith(folders):
                found[path] = "git ignores it"
            elif is_env_file(path):
                found[path] = "such a file holds private settings"
            elif self._is_more_private_than_its_folder(path):
                found[path] = "only its owner may read it"
        return found

    @cached_property
    def _paths(self) -> list[str]:
        return self.walk("")

    def _ignored_by_git(self) -> list[str]:
        if project.checkout(self.root):
            # Git fails, or names the folder itself, if a repository further up ignores all of it.
            ignored = git.split(git.run(self.root, *_LIST_IGNORED, ok=(0, 128)))
            if ignored and "./" not in ignored:
                return ignored
            if os.path.lexists(self.locate(".git")):
                return ignored
        if not any(path.endswith(".gitignore") for path in self._paths):
            return []
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="everyagent-") as empty:
            git.run(empty, "init", "--quiet", "--bare", "--template=")
            return git.split(git.run(self.root, f"--git-dir={empty}", "--work-tree=.", *_LIST_IGNORED))

    def _is_more_private_than_its_folder(self, path: str) -> bool:
        """With a strict umask every file is private, and so is its folder. That says nothing."""
        file = self.locate(path)
        if os.lstat(file).st_mode & (stat.S_IRGRP | stat.S_IROTH) or path.endswith((".md", ".toml")):
            return False
        return bool(os.stat(os.path.dirname(file)).st_mode & stat.S_IROTH)
