"""Where the hosts' files do not match the sources."""

from contextlib import closing

from everyagent import project
from everyagent.support.record import Record
from everyagent.sync import engine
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
    """The drift in a commit or, with no revision, in the index."""
    with closing(Snapshot(root, revision)) as snapshot:
        tree = Tree(snapshot)
        if not tree.read(project.CONFIG):
            return []
        return of(engine.stage(tree, checking=True))


def of(outcome: Outcome) -> list[Drift]:
    """The drift that a staged run would fix. The lockfile is named only if nothing else is."""
    tree, changes = outcome.tree, outcome.tree.changes()
    found = [Drift(edit.entry.path, edit.entry.source, "edited by hand") for edit in outcome.edits]
    missing = {path for path in changes if not tree.stored(path)}
    # No clone can have a file that git ignores before its own first sync.
    excused = tree.ignored(missing) if tree.store.is_repository else set()
    for path in changes.keys() - excused:
        problem = "missing" if path in missing else "out of date" if changes[path] else "no longer wanted"
        found.append(Drift(path, outcome.sources.get(path, ""), problem))
    found.sort(key=lambda drift: drift.path)
    if isinstance(tree.store, Disk) and is_unfinished(tree.root):
        found.append(Drift(project.LOCK, "", "left half done by a run that was stopped"))
    return [drift for drift in found if drift.path != project.LOCK] or found
