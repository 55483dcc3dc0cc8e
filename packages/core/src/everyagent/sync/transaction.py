"""Changing a setup safely: take the lock, stage, write, and start over if somebody else wrote meanwhile."""

from collections.abc import Callable
from contextlib import suppress

from everyagent.sync.additions import git_status
from everyagent.sync.additions.stage import with_additions
from everyagent.sync.apply import ConcurrentEdit, apply, exclusively
from everyagent.sync.engine import Outcome
from everyagent.sync.lockfile.entries import FileEntry
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

ATTEMPTS = 5


def run(
    disk: Disk, stage: Callable[[Tree], Outcome], *, removing: bool = False, in_memory: bool = False
) -> Outcome:
    """Writes what `stage` stages. If that raises an exception, nothing is written.

    The output of this clone's personal additions is brought up to date too or, if `removing`, taken out.
    To show the diff afterwards, pass `in_memory`, which keeps the old content of large files.
    """

    def attempt() -> Outcome:
        outcome = with_additions(Tree(disk.reopened(), in_memory=in_memory), stage, removing=removing)
        if disk.is_repository:
            git_status.exclude(disk.root, outcome.tree.excluded)
        files = (entry for entry in outcome.entries if isinstance(entry, FileEntry))
        apply(outcome.tree, outcome.state_files, {file.path for file in files if not file.adopted_from})
        return outcome

    with exclusively(disk):
        for _ in range(ATTEMPTS - 1):
            with suppress(ConcurrentEdit):  # A running host may rewrite its config at any time.
                return attempt()
        return attempt()
