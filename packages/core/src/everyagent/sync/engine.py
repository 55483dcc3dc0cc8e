"""One pass from the sources to staged changes. Nothing is written until `apply`."""

from collections.abc import Callable
from functools import partial

from everyagent import project
from everyagent.config.load import MISSING, parse
from everyagent.config.schema import Config
from everyagent.hosts import catalog
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync import level, locks, merge_conflicts, plan
from everyagent.sync.adoption.results import Adopted
from everyagent.sync.lockfile import NOBODY, RECORDS, REVISION, VERSION, Entry, Lock, digest, digest_value
from everyagent.sync.locks import Books
from everyagent.sync.parts import entry_for
from everyagent.sync.paths import declared, feature_of, is_declared
from everyagent.sync.plan import Plan
from everyagent.sync.reconcile import Fate, HandEdit, Policy, Reconciler
from everyagent.sync.targets import Note, Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


class Outcome(Record, frozen=True):
    tree: Tree
    config: Config
    plan: Plan
    entries: list[Entry]
    edits: list[HandEdit]
    notes: list[Note]
    sources: dict[str, str]  # by changed path
    state_files: dict[str, bytes]  # backups, and this clone's lock
    adopted: tuple[Adopted, ...] = ()


def read_config(tree: Tree) -> Config:
    catalog.amend({path: tree.data(path) for path in tree.under(catalog.TEAM_FOLDER)})
    return parse(tree.data(project.CONFIG))


def stage(
    tree: Tree,
    entries: list[Entry] | None = None,
    *,
    force: bool = False,
    checking: bool = False,
    keep: Callable[[HandEdit], bool] = lambda _: True,
) -> Outcome:
    """`entries` stand in for the lock's. A hand edit that `keep` turns down stops being ours."""
    if not (tree.read(project.CONFIG) or level.is_personal(tree)):
        raise UserError(MISSING)
    if isinstance(tree.store, Disk) and not level.is_personal(tree):
        tree.store.list_ahead()
    config, before = level.with_installed_hosts(tree, read_config(tree)), locks.read(tree)
    entries = before.entries if entries is None else entries
    merge_conflicts.settle(tree, entries)
    planned = plan.make(tree, config, entries)
    selection = digest_value([config.hosts, config.without, config.host])[:8]
    revision = before.shared.revision if checking else max(before.shared.revision, REVISION)
    is_foreign = revision != REVISION and before.shared.selection == selection
    settled = _settled(tree, config, planned, entries) if is_foreign else set()
    slots = {entry.slot for entry in entries} if settled else set()
    targets = [t for t in planned.targets if t.source not in settled or entry_for(t).slot in slots]
    policy = Policy(
        partial(_fate, tree, config),
        partial(before.is_hearsay, tree),
        lambda entry: entry.source in settled,
        force,
    )
    done = Reconciler(tree, entries, policy)
    done.run(targets)
    given_up = {edit.entry for edit in done.edits if not keep(edit)}
    kept = [entry for entry in done.entries if entry not in given_up] if given_up else done.entries
    state_files = state_of(done, before, Lock(VERSION, revision, selection, tuple(kept)))
    return Outcome(
        tree, config, planned, kept, done.edits, [*planned.notes, *done.notes], done.sources, state_files
    )


def state_of(done: Reconciler, before: Books, lock: Lock | None) -> dict[str, bytes]:
    """Stages the lock, and gives what goes into the clone's state."""
    originals = ((path, done.tree.stored(done.tree.real(path) or path)) for path in done.backups)
    backups = {
        f"backups/{digest(blob.data)[:8]}/{path.lstrip('~/')}": blob.data for path, blob in originals if blob
    }
    return backups | locks.stage(done.tree, before, lock)


def source_exists(tree: Tree, config: Config, source: str) -> bool:
    return source in declared(config) if is_declared(source) else bool(tree.read(source))


def _fate(tree: Tree, config: Config, original: Entry) -> Fate:
    if not original.source or not config.has(feature_of(original.source), original.adopted):
        return "release"
    if not source_exists(tree, config, original.source):
        return "delete"
    return "release" if original.adopted == NOBODY or original.kind == "body" else "park"


def _settled(tree: Tree, config: Config, planned: Plan, entries: list[Entry]) -> set[str]:
    """The sources that are as they were when another release wrote from them. Its output is no drift."""
    bases = {target.source: _basis(target) for target in planned.targets}
    return {""} | {
        entry.source
        for entry in entries
        if entry.hash and entry.kind not in RECORDS
        if bases.get(entry.source) == (entry.basis or entry.hash)
        or (entry.source not in bases and source_exists(tree, config, entry.source))
    }


def _basis(target: Target) -> str:
    return target.basis or entry_for(target).hash
