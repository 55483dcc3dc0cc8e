"""Where the hosts' files do not match the sources."""

from collections.abc import Iterator
from contextlib import closing

from everyagent import project
from everyagent.support.record import Record
from everyagent.sync import engine
from everyagent.sync.apply import is_unfinished
from everyagent.sync.engine import Outcome
from everyagent.sync.features import generated_marks
from everyagent.sync.inherited import state as inherited
from everyagent.sync.levels import level_of
from everyagent.sync.lockfile.entries import UsersOwn
from everyagent.sync.lockfile.shared_and_local import is_whole
from everyagent.sync.targets import File
from everyagent.sync.tree.git_snapshot import Snapshot
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


class Drift(Record, frozen=True):
    path: str
    source: str
    problem: str
    remedy: str = ""  # Empty if updating the hosts' files is all that it takes.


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
    """What applying this planned `sync` would fix. The lockfile is named only if nothing else is."""
    tree, changes = outcome.tree, outcome.tree.changes()
    # These two follow the team's own files as well, and no host reads them.
    unchecked = {generated_marks.ATTRIBUTES, generated_marks.FORMATTER_IGNORE}
    found = [Drift(edit.entry.path, edit.entry.source, "edited by hand") for edit in outcome.edits]
    missing = {path for path in changes if not tree.stored(path)}
    # No clone can have a file that git ignores before its own first sync.
    excused = tree.ignored(missing) if tree.store.is_repository else set()
    for path in changes.keys() - excused - unchecked:
        problem = "missing" if path in missing else "out of date" if changes[path] else "no longer wanted"
        found.append(Drift(path, outcome.sources.get(path, ""), problem))
    found += [*_unexplained_differences(outcome), *_in_inherited(outcome)]
    found.sort(key=lambda drift: drift.path)
    if isinstance(tree.store, Disk) and is_unfinished(tree.root):
        found.append(Drift(project.LOCK, "", "left half done by a run that was stopped"))
    if not is_whole(tree.data(project.LOCK)):
        found.append(Drift(project.LOCK, "", "out of date" if tree.read(project.LOCK) else "missing"))
    return [drift for drift in found if drift.path != project.LOCK] or found


def _in_inherited(outcome: Outcome) -> Iterator[Drift]:
    command = f"everyagent sync{level_of(outcome.tree).option}"
    for path, setup, problem in inherited.differences(outcome.tree, outcome.config):
        remedy = f"Run `{command}`."
        if problem.startswith("edited"):
            remedy = f"Make the change in {setup}, or use `skip`. `{command} --force` overwrites the edit."
        yield Drift(path, setup, problem, remedy)


def _unexplained_differences(outcome: Outcome) -> list[Drift]:
    """A file that differs from its source is the user's own version only if the lockfile says so."""
    before = outcome.before
    if not before or not before.history or before.lists_everything:
        return []
    known = {entry.path for entry in before.entries if isinstance(entry, UsersOwn)}
    targets = [blocked.target for blocked in outcome.blocked if blocked.note.code == "own-version"]
    return [
        Drift(target.path, target.source, "out of date")
        for target in targets
        if known.isdisjoint([target.path, target.group if isinstance(target, File) else ""])
        if not outcome.tree.ignored([target.path])
    ]
