"""One `sync`, from the sources to staged changes. Nothing is written until `apply`."""

from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from everyagent import project
from everyagent.config.load import MISSING
from everyagent.config.schema import Config
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync import merge_conflicts, removals
from everyagent.sync.adoption.results import Result
from everyagent.sync.baseline import Baseline, read_baseline, selection_of
from everyagent.sync.context import make_context
from everyagent.sync.levels import effective_config, level_of, read_config
from everyagent.sync.lockfile.entries import (
    FOUND_IDENTICAL,
    BlockEntry,
    BodyEntry,
    CreatedContainer,
    Entry,
    FileEntry,
    PartEntry,
    RuleInput,
    UnreadableFile,
)
from everyagent.sync.lockfile.json_format import REVISION
from everyagent.sync.lockfile.shared_and_local import stage_lockfiles
from everyagent.sync.notes import Note
from everyagent.sync.parts import PartReader, entry_for, meaning_of
from everyagent.sync.paths import feature_of
from everyagent.sync.plan import Plan, make_plan
from everyagent.sync.reconcile import Action, Blocked, HandEdit, Policy, Reconciler
from everyagent.sync.source_names import GATHERED, source_exists
from everyagent.sync.tree.staging import Tree

# A plan depends on which of the hosts' config files exist, and carrying it out can create or delete one.
MAX_PASSES = 3
BACKUPS = "backups/"  # in the clone's state folder


class Outcome(Record, frozen=True):
    """A staged run."""

    tree: Tree
    config: Config
    plan: Plan
    entries: list[Entry]  # of the next lockfile
    edits: list[HandEdit]
    notes: list[Note]
    sources: dict[str, str]  # by changed path: its source
    state_files: dict[str, bytes]  # backups, and this clone's lockfile
    blocked: tuple[Blocked, ...] = ()
    before: Baseline | None = None
    adoptable: list[Result] | None = None  # what `init` would do next, if the run has worked that out


def stage(
    tree: Tree,
    before: Baseline | None = None,
    *,
    force: bool = False,
    checking: bool = False,
    adopting: bool = False,
    keep: Callable[[HandEdit], bool] = lambda _: True,
) -> Outcome:
    """Stages all that brings the hosts' files up to date.

    When `checking`, another release's output is accepted, and the lockfiles are left as they are.
    When `adopting`, a file that does not parse is named and left alone; later runs then accept that file.
    A file with a hand edit for which `keep` is false stops being ours.
    """
    if level_of(tree).is_project and not tree.read(project.CONFIG):
        raise UserError(MISSING)
    tree.store.start_listing()
    read_config(tree)  # A mistake in the config is reported before any in the lockfile.
    before = before or read_baseline(tree)
    merge_conflicts.resolve(tree, before)
    entries, notes = (before.entries, []) if force or checking else _without_removed(tree, before)
    config, written_by = effective_config(tree), before.lockfiles.main.revision
    revision = written_by if checking else max(written_by, REVISION)
    by_other_release = revision != REVISION and before.selection == selection_of(config)
    policy = Policy(
        partial(_action_for, tree, config),
        partial(before.lockfiles.is_untrusted, tree),
        force=force,
        recall=before.recall,
        accepts_reformatted_originals=checking,
    )
    sources, backups = dict[str, str](), {identity.path for identity in before.merged}
    for _ in range(MAX_PASSES):
        plan, done = _one_pass(tree, config, entries, policy, by_other_release)
        sources |= done.sources
        backups |= done.backups
        is_stable = _created_configs(entries) == _created_configs(done.entries)
        if done.sources and (config.links or tree.has_changed_links):
            is_stable = (
                False  # A link replaces only copies that are up to date, and copies only a deleted link.
            )
        entries = done.entries
        if is_stable or done.edits:
            break
    notes += [*plan.notes, *(blocked.note for blocked in done.blocked)]
    given_up = {edit.entry for edit in done.edits if not keep(edit)}
    entries = _with_files_to_watch([one for one in entries if one not in given_up], plan, notes, adopting)
    state_files = backups_of(tree, backups & tree.changes().keys() if backups else ())
    if not checking:
        entries = _with_meanings(tree, entries)
        lockfile = before.lockfile(revision, config, entries)
        state_files |= stage_lockfiles(tree, before.lockfiles, lockfile, rewrite=adopting)
    tree.store.save_caches()
    blocked = tuple(done.blocked)
    return Outcome(tree, config, plan, entries, done.edits, notes, sources, state_files, blocked, before)


def backups_of(tree: Tree, paths: Iterable[str]) -> dict[str, bytes]:
    """Returns copies of the files as they are stored, by their names in the clone's state folder."""
    backups = {}
    for path in paths:
        if blob := tree.stored(tree.real(path) or path):
            backups[f"{BACKUPS}{blob.digest[:8]}/{path.lstrip('~/')}"] = blob.data
    return backups


def _without_removed(tree: Tree, before: Baseline) -> tuple[list[Entry], list[Note]]:
    parts, hooks = removals.find(tree, before), removals.find_hooks(tree, before)
    if not parts and not hooks:
        return before.entries, []
    gone = {entry.identity for entry in (*parts, *hooks)}
    entries = [entry for entry in before.entries if entry.identity not in gone]
    return entries, [*removals.stage(tree, parts, entries), *removals.stage_hooks(tree, hooks, entries)]


def _with_files_to_watch(entries: list[Entry], plan: Plan, notes: list[Note], adopting: bool) -> list[Entry]:
    unreadable = _unreadable_files(plan, notes)
    for file, note in unreadable.items():
        if not adopting and file not in entries:
            raise UserError(f"{note.text.partition(': ')[2]} Nothing was changed.")
    others = [entry for entry in entries if not isinstance(entry, RuleInput | UnreadableFile)]
    return [*others, *unreadable, *_rule_inputs(plan)]


def _with_meanings(tree: Tree, entries: list[Entry]) -> list[Entry]:
    """Adds the hash by which a later run recognises a part that has only been reformatted."""
    parts = PartReader(tree)

    def completed(entry: Entry) -> Entry:
        if not isinstance(entry, FileEntry | BlockEntry) or entry.meaning:
            return entry
        meaning = meaning_of(parts.get(entry), entry)
        return replace(entry, meaning=meaning) if meaning and parts.hash_of(entry) == entry.hash else entry

    return list(map(completed, entries))


def _one_pass(
    tree: Tree, config: Config, entries: list[Entry], policy: Policy, by_other_release: bool
) -> tuple[Plan, Reconciler]:
    plan = make_plan(make_context(tree, config, entries), level_of(tree))
    targets = list(plan.targets)
    if by_other_release:
        unchanged = _unchanged_sources(tree, plan, entries)
        known = {entry.identity for entry in entries}
        targets = [one for one in targets if one.source not in unchanged or entry_for(one).identity in known]
        policy = replace(policy, is_up_to_date=lambda entry: entry.source in unchanged)
    reconciler = Reconciler(tree, entries, policy)
    reconciler.run(targets)
    return plan, reconciler


def _created_configs(entries: list[Entry]) -> set[str]:
    """The files that exist only to hold our keys or blocks."""
    return {entry.path for entry in entries if isinstance(entry, CreatedContainer) and not entry.key}


def _rule_inputs(plan: Plan) -> set[RuleInput]:
    return {RuleInput(source.path) for source in plan.sources if source.is_derived}


def _unreadable_files(plan: Plan, notes: list[Note]) -> dict[UnreadableFile, Note]:
    """The notes about files that do not parse, each with the entry that records that `init` has named it."""
    skills = {source.name: source.path for source in plan.sources if source.feature == "skills"}
    return {
        UnreadableFile(skills[note.names[0]] if note.feature else note.names[0]): note
        for note in notes
        if note.code == "unreadable"
    }


def _action_for(tree: Tree, config: Config, original: PartEntry) -> Action:
    """What to do with an adopted original that the plan has no use for."""
    feature = feature_of(original.source)
    if not original.source or not config.has(feature, original.adopted_from):
        return "leave"
    if feature == "instructions" and isinstance(original, FileEntry) and original.is_adopted_original:
        return "leave"  # With its AGENTS.md gone, it is the only copy again.
    if not source_exists(tree, original.source):
        return "delete"
    return "leave" if original.adopted_from == FOUND_IDENTICAL or isinstance(original, BodyEntry) else "move"


def _unchanged_sources(tree: Tree, plan: Plan, entries: list[Entry]) -> set[str]:
    """The sources that are as they were when another release wrote from them. Its output is no drift."""
    versions = {target.source: target.source_hash or entry_for(target).hash for target in plan.targets}
    written = [entry for entry in entries if isinstance(entry, PartEntry) and entry.hash]
    unchanged = {""}
    for entry in written:
        # A permission's name is all there is to it, however many entries a release makes of it.
        if entry.source in versions and (
            entry.source in GATHERED or feature_of(entry.source) != "permissions"
        ):
            is_same = versions[entry.source] == entry.source_version
        else:
            is_same = entry.source not in GATHERED and source_exists(tree, entry.source)
        if is_same:
            unchanged.add(entry.source)
    return unchanged
