"""What was ours before this run, from the lockfiles and, where they do not say, from git's history."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress

from msgspec.structs import replace

from everyagent import project
from everyagent.config.schema import Config
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.adoption.adopt_all import adopt_all
from everyagent.sync.adoption.results import Choices
from everyagent.sync.history import Commit, History, is_in_force
from everyagent.sync.lockfile.entries import CreatedContainer, Entry, Identity, PartEntry, UsersOwn
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.lockfile.json_format import VERSION, Lockfile
from everyagent.sync.lockfile.shared_and_local import Lockfiles, read_lockfiles
from everyagent.sync.parts import PartReader
from everyagent.sync.precheck import concerns_setup
from everyagent.sync.tree.git_snapshot import Snapshot
from everyagent.sync.tree.staging import Tree


class Baseline(Record, frozen=True):
    lockfiles: Lockfiles
    entries: list[Entry]
    selection: str  # of the config from which the entries were written
    history: History | None = None
    # The entries that are known to be the latest. A committed one describes the day of its adoption.
    latest: frozenset[Entry] = frozenset()
    # During a merge: the parts that only one side has, and those that both sides have changed.
    one_sided: frozenset[Identity] = frozenset()
    merged: frozenset[Identity] = frozenset()

    def with_entries(self, entries: Iterable[Entry]) -> Baseline:
        return replace(self, entries=list(entries))

    def lockfile(self, revision: int, config: Config, entries: list[Entry]) -> Lockfile:
        """Returns the next lockfile, which also says where git stands now."""
        lockfile = Lockfile(revision, selection_of(config), tuple(entries))
        if not self.history or not self.history.parents:
            return lockfile
        return replace(lockfile, head=self.history.parents[0], reflog=self.history.reflog_position)

    def recall(self, wanted: PartEntry, written: PartEntry | None, actual_hash: str) -> PartEntry | None:
        """Looks for a better entry than `written`, for a part that is neither that nor what is wanted."""
        if written and wanted.identity in self.merged:
            return replace(written, hash=actual_hash, source_hash="")  # Git made it from two of ours.
        is_latest = written in self.latest
        if not self.history or (written and is_latest and written.source_version == wanted.source_version):
            return written
        if not written and (UsersOwn.of(wanted) in self.latest or self.lists_everything):
            return None
        old = self.history.last_written(wanted)
        # Git may have put the files back, as `git stash` does, since this clone last wrote them.
        if old and (not is_latest or old.hash == actual_hash or old.source_version == wanted.source_version):
            return old
        return written

    @property
    def lists_everything(self) -> bool:
        """Whether the committed lockfile is of version 1, which listed all that was ours."""
        return self.lockfiles.main.version < VERSION


def selection_of(config: Config) -> str:
    """A hash of the selected hosts and features."""
    return digest_value([config.hosts, config.without, config.host])[:8]


def read_baseline(tree: Tree) -> Baseline:
    """It describes the store, whatever is staged."""
    tree.store.start_listing()
    tree = tree.unstaged()
    lockfiles = read_lockfiles(tree)
    main, local = lockfiles.main, lockfiles.local
    if not tree.store.has_history():
        return Baseline(lockfiles, lockfiles.stored, main.selection)
    history = History(tree.root, tree.store.revision if isinstance(tree.store, Snapshot) else None)
    if main.version < VERSION:
        entries = [*lockfiles.shared, *_in_ignored_files(tree, local.entries)]
        return Baseline(lockfiles, entries, main.selection, history, frozenset(entries))
    changed = history.changed_since(local.head) if local.head else None
    if changed and history.has_only_committed_since(local.reflog) and _are_as_written(tree, local, changed):
        changed = set()  # The commits took the files as they were, so their setup need not be planned.
    latest = _still_valid(tree, lockfiles, changed)
    if changed is not None and history.has_jumped_since(local.reflog):
        # What is missing may have been left on another branch, and what is there may have come back.
        parts = PartReader(tree)
        latest = [one for one in latest if not isinstance(one, PartEntry) or parts.get(one) is not None]
        changed = None
    is_current = changed is not None and not concerns_setup(tree.root, list(changed))
    commits = [] if is_current else history.latest
    known = {entry.identity for entry in latest}
    for entry in _from_history(tree, history, commits):
        if entry.identity not in known and (changed is None or entry.path in changed):
            latest.append(entry)
    selection = selection_of(commits[0].config) if commits and changed != set() else local.selection
    return _with_committed(tree, Baseline(lockfiles, latest, main.selection or selection, history), commits)


def _are_as_written(tree: Tree, lockfile: Lockfile, paths: set[str]) -> bool:
    parts = PartReader(tree)
    entries = (entry for entry in lockfile.entries if isinstance(entry, PartEntry) and entry.path in paths)
    return all(parts.hash_of(entry) == entry.hash for entry in entries)


def _with_committed(tree: Tree, baseline: Baseline, commits: list[Commit]) -> Baseline:
    shared = [entry for entry in baseline.lockfiles.shared if is_in_force(tree, entry)]
    known = {entry.identity for entry in baseline.entries if isinstance(entry, PartEntry)}
    # Committed entries go first, since they know what a container has replaced.
    entries = [*(entry for entry in shared if entry.identity not in known), *baseline.entries]
    latest = frozenset([*baseline.entries, *(entry for entry in shared if isinstance(entry, UsersOwn))])
    baseline = replace(baseline, entries=list(dict.fromkeys(entries)), latest=latest)
    if len(commits) < 2:
        return baseline
    ours, theirs = commits[0].written, commits[1].written
    merged = {identity for identity in ours.keys() & theirs if ours[identity].hash != theirs[identity].hash}
    return replace(baseline, one_sided=frozenset(ours.keys() ^ theirs), merged=frozenset(merged))


def _still_valid(tree: Tree, lockfiles: Lockfiles, changed: set[str] | None) -> list[Entry]:
    """The entries of the clone's own lockfile, without those for files that git has since replaced."""
    entries = lockfiles.local.entries
    is_from_unknown_commit = changed is None and (lockfiles.local.head or lockfiles.local.version < VERSION)
    if is_from_unknown_commit or not tree.read(project.LOCK):
        return _in_ignored_files(tree, entries)
    # An adoption that was never committed may have been undone, by `git clean` or `git stash -u`.
    recorded = {entry.identity for entry in lockfiles.shared}
    adopted = [entry for entry in entries if isinstance(entry, PartEntry) and entry.adopted_from]
    unrecorded = [entry for entry in adopted if entry.identity not in recorded]
    undone = set(unrecorded) - set(_in_ignored_files(tree, unrecorded))
    return [entry for entry in entries if entry.path not in (changed or ()) and entry not in undone]


def _in_ignored_files(tree: Tree, entries: Iterable[Entry]) -> list[Entry]:
    entries = list(entries)
    ignored = tree.ignored({entry.path for entry in entries})
    return [entry for entry in entries if entry.path in ignored]


def _from_history(tree: Tree, history: History, commits: list[Commit]) -> Iterator[Entry]:
    parts = PartReader(tree)
    for commit in commits:
        yield from commit.containers
        with closing(commit.tree.store):
            for entry in commit.written.values():
                yield commit.with_meaning(entry) if parts.hash_of(entry) != entry.hash else entry
    for commit in commits[:1]:
        with closing(commit.tree.store):
            doubtful = dict.fromkeys(_out_of_step(commit))
        found = [entry for entry in map(history.last_written, doubtful) if entry]
        yield from found
        yield from history.containers_in({entry.path for entry in found})


def _out_of_step(commit: Commit) -> Iterator[PartEntry]:
    """What somebody may have changed and committed without `sync`."""
    for identity, entry in commit.wanted.items():
        is_there = commit.parts.get(entry) is not None
        if identity not in commit.written and (is_there or entry.adopted_from or entry.identity.key):
            yield entry
    # The copy of a source that was deleted looks like something new of the team's.
    yield from (entry for entry in commit.outdated_records if commit.parts.get(entry) is not None)
    known = [entry for entry in commit.recorded if not isinstance(entry, CreatedContainer)]
    with suppress(UserError):
        found = adopt_all(
            commit.tree.fork(), commit.config, [*known, *commit.wanted.values()], Choices(only_new=True)
        )
        yield from (result for result in found if isinstance(result, PartEntry))
