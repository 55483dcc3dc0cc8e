"""One `sync`, from the sources to staged changes. Nothing is written until `apply`."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from everyagent import project
from everyagent.config.load import MISSING, parse
from everyagent.config.schema import Config
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync import merge_conflicts
from everyagent.sync.context import make_context
from everyagent.sync.levels import level_of
from everyagent.sync.lockfile.entries import (
    FOUND_IDENTICAL,
    BodyEntry,
    CreatedContainer,
    Entry,
    FileEntry,
    PartEntry,
    RuleInput,
    UnreadableFile,
)
from everyagent.sync.lockfile.hashes import digest, digest_value
from everyagent.sync.lockfile.json_format import REVISION, Lockfile
from everyagent.sync.lockfile.shared_and_local import Lockfiles, read_lockfiles, stage_lockfiles
from everyagent.sync.notes import Note
from everyagent.sync.parts import entry_for
from everyagent.sync.paths import config_sources, feature_of, is_config_source
from everyagent.sync.plan import Plan, make_plan
from everyagent.sync.reconcile import Action, Blocked, HandEdit, Policy, Reconciler
from everyagent.sync.tree.staging import Tree

# A plan depends on which of the hosts' config files exist, and carrying it out can create or delete one.
MAX_PASSES = 3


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


def read_config(tree: Tree) -> Config:
    """The config as it is written."""
    return parse(tree.data(project.CONFIG), tree.catalog)


def effective_config(tree: Tree) -> Config:
    """The config, with all the hosts that this level serves."""
    config = read_config(tree)
    return replace(config, hosts=level_of(tree).selected_hosts(config))


def stage(
    tree: Tree,
    entries: list[Entry] | None = None,
    *,
    force: bool = False,
    checking: bool = False,
    adopting: bool = False,
    keep: Callable[[HandEdit], bool] = lambda _: True,
) -> Outcome:
    """Stages all that brings the hosts' files up to date.

    `entries` are used in place of the lockfile's. When `checking`, another release's output is accepted.
    When `adopting`, a file that does not parse is named and left alone; later runs then accept that file.
    A file with a hand edit for which `keep` is false stops being ours.
    """
    if level_of(tree).is_project and not tree.read(project.CONFIG):
        raise UserError(MISSING)
    tree.store.start_listing()
    config, before = effective_config(tree), read_lockfiles(tree)
    entries = before.entries if entries is None else entries
    merge_conflicts.resolve(tree, entries)
    selection = digest_value([config.hosts, config.without, config.host])[:8]
    revision = before.shared.revision if checking else max(before.shared.revision, REVISION)
    by_other_release = revision != REVISION and before.shared.selection == selection
    policy = Policy(partial(_action_for, tree, config), partial(before.is_untrusted, tree), force=force)
    sources, backups = dict[str, str](), set[str]()
    for _ in range(MAX_PASSES):
        plan, done = _one_pass(tree, config, entries, policy, by_other_release)
        sources |= done.sources
        backups |= done.backups
        is_stable = _created_configs(entries) == _created_configs(done.entries)
        entries = done.entries
        if is_stable or done.edits:
            break
    given_up = {edit.entry for edit in done.edits if not keep(edit)}
    notes = [*plan.notes, *(blocked.note for blocked in done.blocked)]
    unreadable = _unreadable_files(plan, notes)
    for file, note in unreadable.items():
        if not adopting and file not in entries:
            raise UserError(f"{note.text.partition(': ')[2]} Nothing was changed.")
    entries = [
        entry
        for entry in entries
        if entry not in given_up and not isinstance(entry, RuleInput | UnreadableFile)
    ]
    entries += [*unreadable, *_rule_inputs(plan)]
    state_files = stage_state(tree, backups, before, Lockfile(revision, selection, tuple(entries)))
    return Outcome(tree, config, plan, entries, done.edits, notes, sources, state_files, tuple(done.blocked))


def stage_state(
    tree: Tree, backed_up: set[str], before: Lockfiles, lockfile: Lockfile | None
) -> dict[str, bytes]:
    """Stages the lockfile. Returns the files for the clone's own state: backups, and its lockfile."""
    state_files = {}
    for path in backed_up:
        if blob := tree.stored(tree.real(path) or path):
            state_files[f"backups/{digest(blob.data)[:8]}/{path.lstrip('~/')}"] = blob.data
    return state_files | stage_lockfiles(tree, before, lockfile)


def _one_pass(
    tree: Tree, config: Config, entries: list[Entry], policy: Policy, by_other_release: bool
) -> tuple[Plan, Reconciler]:
    plan = make_plan(make_context(tree, config, entries), level_of(tree))
    targets = list(plan.targets)
    if by_other_release:
        unchanged = _unchanged_sources(tree, config, plan, entries)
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
    if not _source_exists(tree, config, original.source):
        return "delete"
    return "leave" if original.adopted_from == FOUND_IDENTICAL or isinstance(original, BodyEntry) else "move"


def _source_exists(tree: Tree, config: Config, source: str) -> bool:
    return source in config_sources(config) if is_config_source(source) else bool(tree.read(source))


def _unchanged_sources(tree: Tree, config: Config, plan: Plan, entries: list[Entry]) -> set[str]:
    """The sources that are as they were when another release wrote from them. Its output is no drift."""
    versions = {target.source: target.source_hash or entry_for(target).hash for target in plan.targets}
    written = [entry for entry in entries if isinstance(entry, PartEntry) and entry.hash]
    unchanged = {""}
    for entry in written:
        if entry.source in versions:
            is_same = versions[entry.source] == entry.source_version
        else:
            is_same = _source_exists(tree, config, entry.source)
        if is_same:
            unchanged.add(entry.source)
    return unchanged
