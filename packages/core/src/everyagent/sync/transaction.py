"""Changing a setup safely: take the lock, stage, write, and start over if somebody else wrote meanwhile."""

from collections.abc import Callable
from contextlib import suppress

from everyagent.sync.apply import ConcurrentEdit, apply, exclusively
from everyagent.sync.engine import Outcome
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

ATTEMPTS = 5


def run(disk: Disk, stage: Callable[[Tree], Outcome]) -> Outcome:
    """Writes what `stage` stages. If that raises an exception, nothing is written."""

    def attempt() -> Outcome:
        outcome = stage(Tree(disk.reopened()))
        apply(outcome.tree, outcome.state_files)
        return outcome

    with exclusively(disk):
        for _ in range(ATTEMPTS - 1):
            with suppress(ConcurrentEdit):  # A running host may rewrite its config at any time.
                return attempt()
        return attempt()
