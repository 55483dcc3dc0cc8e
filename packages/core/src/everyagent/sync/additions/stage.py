"""Staging the additions around a run for the team.

Their output is taken out of the tree first and put back afterwards. So the team's plan never sees it, and a
file can pass from one to the other in a single run. What is put back unchanged is not written again.
"""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from everyagent import project
from everyagent.sync.additions import source
from everyagent.sync.additions.git_status import GitStatus
from everyagent.sync.additions.plan import TeamFiles, plan_additions
from everyagent.sync.engine import Outcome
from everyagent.sync.lockfile.entries import Entry
from everyagent.sync.lockfile.json_format import Lockfile, decode, encode
from everyagent.sync.notes import Note
from everyagent.sync.reconcile import Policy, Reconciler
from everyagent.sync.targets import Target
from everyagent.sync.tree.staging import LEADS_OUT, Tree

# In the worktree's state. It has the same format as the team's lockfile.
LOCKFILE = "additions.lock.json"
_KEPT = "kept: it is your own, and git no longer hides it"

type Stage = Callable[[Tree], Outcome]


def with_additions(tree: Tree, stage: Stage, *, removing: bool = False) -> Outcome:
    """Runs `stage`, and brings the output of this clone's additions up to date or, if `removing`, away."""
    state = project.worktree_store(tree.root)
    written = decode(state.read(LOCKFILE), state.path(LOCKFILE)).entries
    sources = source.paths(tree) if tree.store.is_repository else []
    if not (written or sources):
        return stage(tree)
    status = GitStatus(tree.root)
    # Once git tracks a file, as after a pull that brings one of that name, it is the team's.
    entries = [entry for entry in written if not status.is_tracked(entry.path)]
    tree.treat_as_not_ignored(filter(status.is_excluded_by_us, _paths(written)))
    edited = _reconcile(tree, entries, []).entries
    outcome = stage(tree)
    if removing:
        parts: list[Target | Note] = [Note("kept", "", "", _KEPT, (path,)) for path in sources]
    else:
        parts = list(_plan(outcome, status, sources))
    targets = [part for part in parts if isinstance(part, Target)]
    done = _reconcile(outcome.tree, _not_taken_over(edited, outcome), targets)
    if not removing:
        _keep_out_of_git(outcome.tree, status, {*sources, *_paths(done.entries)})
    notes = [*outcome.notes, *(part for part in parts if isinstance(part, Note)), *_problems(done)]
    state_files = dict(outcome.state_files)
    kept = () if removing else tuple(done.entries)
    if set(kept) != set(written):
        state_files[LOCKFILE] = encode(Lockfile(entries=kept)) if kept else b""
    return replace(outcome, notes=notes, sources=outcome.sources | done.sources, state_files=state_files)


def _plan(outcome: Outcome, status: GitStatus, sources: list[str]) -> Iterator[Target | Note]:
    own = []
    for path in sources:
        real = outcome.tree.real(path)
        if not real:
            yield Note("link-outside", "", "", f"not read: it {LEADS_OUT}", (path,))
        elif status.is_tracked(real):
            text = "not read: git tracks it, so it is not yours alone; `git rm --cached` makes it personal"
            yield Note("info", "", "", text, (path,))
        else:
            own.append(path)
    yield from plan_additions(outcome, TeamFiles(outcome, status), own)


def _reconcile(tree: Tree, entries: list[Entry], targets: list[Target]) -> Reconciler:
    done = Reconciler(tree, entries, Policy(lambda _: "leave", lambda _: False))
    done.run(targets)
    return done


def _not_taken_over(entries: list[Entry], outcome: Outcome) -> list[Entry]:
    teams = {entry.identity for entry in outcome.entries}
    return [entry for entry in entries if entry.identity not in teams]


def _keep_out_of_git(tree: Tree, status: GitStatus, paths: set[str]) -> None:
    """A file that the team's own patterns ignore needs no line of ours."""
    reals = {real for path in paths if not status.is_tracked(real := tree.real(path) or path)}
    ignored = tree.ignored(reals)
    tree.exclude(path for path in reals if path not in ignored or status.is_excluded_by_us(path))


def _problems(done: Reconciler) -> Iterator[Note]:
    """A hand edit of personal output stops nothing, because the team's files do not depend on it."""
    yield from (blocked.note for blocked in done.blocked)
    for edit in done.edits:
        text = (
            "kept: it was edited by hand; move the edit to its source, delete it, and run `everyagent sync`"
        )
        yield Note("kept", "", "", text, (" ".join([edit.entry.path, *edit.entry.identity.key]),))


def _paths(entries: Iterable[Entry]) -> set[str]:
    return {entry.path for entry in entries}
