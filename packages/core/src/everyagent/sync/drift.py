"""Where the hosts' files do not match the sources."""

from contextlib import closing

from everyagent import project
from everyagent.support.record import Record
from everyagent.sync import engine, level
from everyagent.sync.apply import is_unfinished
from everyagent.sync.engine import Outcome
from everyagent.sync.tree.git_snapshot import Snapshot
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


class Drift(Record, frozen=True):
    path: str
    source: str
    problem: str


def on_disk(root: str) -> list[Drift]:
    return of(engine.stage(Tree(Disk(root)), checking=True))


def in_git(root: str, revision: str | None) -> list[Drift]:
    """In a commit or, with no revision, in the index."""
    with closing(Snapshot(root, revision)) as snapshot:
        tree = Tree(snapshot)
        return of(engine.stage(tree, checking=True)) if tree.read(project.CONFIG) else []


def of(outcome: Outcome) -> list[Drift]:
    tree, changes = outcome.tree, outcome.tree.changes()
    # No clone can have a file that git ignores before its own first sync.
    excused = set() if level.is_personal(tree) else tree.ignored(p for p in changes if not tree.stored(p))
    found = [Drift(edit.entry.path, edit.entry.source, "edited by hand") for edit in outcome.edits]
    for path, blob in changes.items():
        problem = "no longer wanted" if not blob else "out of date" if tree.stored(path) else "missing"
        found += [Drift(path, outcome.sources.get(path, ""), problem)] if path not in excused else []
    if isinstance(tree.store, Disk) and is_unfinished(tree.root):
        found.append(Drift(project.LOCK, "", "left half done by a run that was stopped"))
    return [drift for drift in found if drift.path != project.LOCK] or found
