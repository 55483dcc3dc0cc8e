"""One state of the project that references are checked against: its files and their history."""

from functools import cache, cached_property

from everyagent import project
from everyagent.references.history import History
from everyagent.references.listing import Listing
from everyagent.references.model import Text
from everyagent.references.runners import Runner
from everyagent.references.texts import folders_above
from everyagent.sync.tree.git_snapshot import Snapshot
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Store


class ProjectFiles:
    """Close it to end the git processes."""

    def __init__(self, store: Store, history_depth: int = 5000) -> None:
        self.tree = Tree(store)
        self.listing = Listing(store.listing())
        revision = store.revision if isinstance(store, Snapshot) else None
        self._on_disk = not isinstance(store, Snapshot)
        self.history = History(store.root, revision, self.listing, history_depth, on_disk=self._on_disk)
        self.tasks = cache(self._tasks)

    def close(self) -> None:
        self.history.close()
        self.tree.store.close()

    def exists(self, path: str) -> bool:
        return path == "." or self.tree.is_file(path) or self.tree.is_folder(path)

    def ending_in(self, tail: str) -> list[str]:
        """Git still lists a file that was deleted and not yet staged, so each one is looked at."""
        return [path for path in self.listing.ending_in(tail)[:20] if self.exists(path)]

    def was_removed(self, path: str) -> bool:
        return self.history.removed.has(path) or self.is_unstaged_deletion(path)

    def removed_ending_in(self, tail: str) -> list[str]:
        unstaged = filter(self.is_unstaged_deletion, self.listing.ending_in(tail))
        return [*unstaged, *self.history.removed.ending_in(tail)]

    def is_unstaged_deletion(self, path: str) -> bool:
        return self._on_disk and self.listing.has(path) and self.tree.store.kind(path) is None

    def is_out_of_sight(self, path: str) -> bool:
        """Whether the path leads out of the project or into a submodule, where we cannot tell what exists."""
        if project.is_outside(path) or self.tree.real(path) is None:
            return True
        return any(folder in self._submodules for folder in folders_above(path))

    @cached_property
    def _submodules(self) -> set[str]:
        lines = (line.partition("=") for line in self.text(".gitmodules").splitlines())
        return {value.strip() for key, _, value in lines if key.strip() == "path"}

    def text(self, path: str) -> str:
        return (
            self.tree.data(path)
            .decode("utf-8-sig", errors="replace")
            .replace("\r\n", "\n")
            .replace("\r", "\n")
        )

    def had_line(self, text: Text, line: int, removed: str) -> bool:
        """Whether the text had this very line while the removed file still existed."""
        before = self.history.removal_of(removed).before
        return text.line(line).strip().encode() in self.history.file_at(before, text.path)

    def _tasks(self, runner: Runner, path: str) -> set[str]:
        return runner.tasks(self.tree.data(path), path)
