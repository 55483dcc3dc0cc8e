"""Working out from git's history what `sync` wrote, for a clone that did not see it being written.

A file, key or block is ours as of the last commit in which it was what that commit's sources ask for.
"""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property

from msgspec.structs import replace

from everyagent import project
from everyagent.config.load import parse
from everyagent.config.schema import Config
from everyagent.support import git, reflog
from everyagent.support.errors import UserError
from everyagent.sync.as_source import means_the_same
from everyagent.sync.context import make_context
from everyagent.sync.levels import PROJECT
from everyagent.sync.lockfile.entries import Entry, Identity, PartEntry, UsersOwn
from everyagent.sync.lockfile.json_format import REVISION, VERSION
from everyagent.sync.lockfile.shared_and_local import read_lockfiles
from everyagent.sync.parts import (
    PartReader,
    containers_for,
    digest_of,
    entry_for,
    is_reformatted,
    meaning_of,
)
from everyagent.sync.paths import INSTRUCTIONS, SKILLS
from everyagent.sync.plan import make_plan
from everyagent.sync.source_names import file_of, source_exists
from everyagent.sync.targets import Block, File, Target
from everyagent.sync.tree.git_snapshot import Snapshot
from everyagent.sync.tree.staging import Tree

# How many commits that changed one file or its source are looked at. The gate keeps nearly all in step.
MAX_COMMITS = 30


class Commit:
    """The setup in one commit."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.parts = tree, PartReader(tree)
        self.config: Config = parse(tree.data(project.CONFIG), tree.catalog)
        lockfiles = read_lockfiles(tree)
        self._lockfile = lockfiles.main
        self.recorded = [entry for entry in lockfiles.shared if is_in_force(tree, entry)]
        parts = (entry for entry in lockfiles.shared if isinstance(entry, PartEntry))
        self.outdated_records = [entry for entry in parts if not is_in_force(tree, entry)]
        self._users_own = {entry for entry in self.recorded if isinstance(entry, UsersOwn)}
        self._records = {entry.identity: entry for entry in self.recorded if isinstance(entry, PartEntry)}
        # What the commit should have, what it really has of ours, and the containers that hold that.
        self.wanted: dict[Identity, PartEntry] = dict(self._records)
        self.written = {identity: entry for identity, entry in self._records.items() if self._holds(entry)}
        self.containers: set[Entry] = set()
        for target in make_plan(make_context(tree, self.config, self.recorded), PROJECT).targets:
            self._look_at(target)

    def with_meaning(self, entry: PartEntry) -> PartEntry:
        return replace(entry, meaning=meaning_of(self.parts.get(entry), entry))

    def _holds(self, entry: PartEntry) -> bool:
        return bool(entry.hash) and self.parts.hash_of(entry) == entry.hash

    def _look_at(self, target: Target) -> None:
        entry = entry_for(target)
        record = self._records.get(entry.identity)
        group = UsersOwn(target.group) if isinstance(target, File) else None
        is_users = not self._users_own.isdisjoint([UsersOwn.of(entry), group])
        if not record and (is_users or self._lockfile.version < VERSION):  # Version 1 listed all of ours.
            return
        entry = replace(entry, adopted_from=record.adopted_from if record else "")
        self.wanted[entry.identity] = entry
        content = self.parts.get(entry)
        if content is None:
            return
        if digest_of(content) != entry.hash:
            is_other_layout = is_reformatted(content, entry, target)
            is_by_other_release = self._lockfile.version == VERSION and self._lockfile.revision != REVISION
            is_own_wording = entry.is_adopted_original and means_the_same(self.tree, target, content)
            is_disposable = isinstance(target, Block) and target.is_disposable
            if not (is_other_layout or is_own_wording or is_by_other_release or is_disposable):
                return
            entry = replace(entry, hash=digest_of(content), source_hash=entry.source_version)
        self.written[entry.identity] = entry
        if not entry.adopted_from:
            self.containers.update(containers_for(target))


def is_in_force(tree: Tree, entry: Entry) -> bool:
    """A committed entry outlives its source, and then says nothing about a file of the same name."""
    return not isinstance(entry, PartEntry) or not entry.source or source_exists(tree, entry.source)


class History:
    """The commits that lead to a working tree or the index or, with a `revision`, to that commit."""

    def __init__(self, root: str, revision: str | None = None) -> None:
        self._root, self._revision = root, revision
        self._commits: dict[str, Commit | None] = {}

    @cached_property
    def parents(self) -> list[str]:
        """There are two during a merge, and none before the first commit."""
        if self._revision:
            return git.text(self._root, "rev-parse", f"{self._revision}^@").split()
        names = ["HEAD", *_being_merged(self._root)]
        found = (git.text(self._root, "rev-parse", "-q", "--verify", name, ok=(0, 1)) for name in names)
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def latest(self) -> list[Commit]:
        """The setup in each parent or, if it is broken there, in the last commit in which it was not."""
        found = []
        for parent in self.parents:
            revisions = self._revisions(parent, [project.FOLDER, SKILLS, INSTRUCTIONS])
            found.append(next(filter(None, map(self._commit, revisions)), None))
        return [commit for commit in found if commit]

    @cached_property
    def reflog_position(self) -> int:
        return reflog.end_position(project.git_dir(self._root) or "")

    def has_jumped_since(self, position: int) -> bool:
        """Whether git may have put other files in place, even if it has come back to the same commit."""
        if position == self.reflog_position:
            return False
        moves = reflog.read(project.git_dir(self._root) or "", start=position)
        return not moves or any(not move.action.startswith(("commit", "pull", "merge")) for move in moves)

    def has_only_committed_since(self, position: int) -> bool:
        moves = reflog.read(project.git_dir(self._root) or "", start=position)
        is_commit = [move.action in ("commit", "commit (amend)") for move in moves]
        return len(self.parents) == 1 and bool(moves) and all(is_commit)

    def containers_in(self, paths: set[str]) -> list[Entry]:
        """Our containers in these files, in any commit that was looked at."""
        commits = filter(None, self._commits.values())
        return [one for commit in commits for one in commit.containers if one.path in paths]

    def changed_since(self, revision: str) -> set[str] | None:
        """The paths in which the parents differ from a commit. None if git no longer has that commit."""
        options = ("--name-only", "--no-renames", "--relative", "-z", "--end-of-options")
        changed: set[str] = set()
        try:
            for parent in self.parents:
                if parent != revision:
                    changed.update(git.split(git.run(self._root, "diff", *options, revision, parent, "--")))
        except UserError:
            return None
        return changed

    def last_written(self, entry: PartEntry) -> PartEntry | None:
        """Returns the entry for the same file, key or block as `sync` last left it, if it ever wrote it.

        If the history ends too early to tell, as in a shallow clone, the result has no hash.
        """
        if not self.parents:
            return None
        paths = [entry.path, file_of(entry.source), project.LOCK]
        is_wanted, seen = False, []
        for revision in self._revisions(self.parents[0], paths):
            seen.append(revision)
            if not (commit := self._commit(revision)):
                continue
            with closing(commit.tree.store):
                if entry.identity in commit.written:
                    return commit.with_meaning(commit.written[entry.identity])
                is_wanted = entry.identity in commit.wanted
                if not is_wanted and commit.parts.get(entry) is None:
                    return None
        if is_wanted and (len(seen) > MAX_COMMITS or self._is_cut_off(seen[-1])):
            return replace(entry, hash="", source_hash="", meaning="")
        return None

    def _revisions(self, start: str, paths: list[str]) -> Iterator[str]:
        """Yields `start`, and then the earlier commits that changed one of the paths, back to `init`."""
        revision = start
        for skipped in range(MAX_COMMITS + 1):
            if not self._is_set_up(revision):
                return
            yield revision
            # Without this, git would search all of the history before `init`.
            if not any(map(self._is_set_up, git.text(self._root, "rev-parse", f"{revision}^@").split())):
                return
            options = ("-n1", f"--skip={skipped}", "--format=%H", f"{start}^@")
            revision = git.text(
                self._root, "--literal-pathspecs", "log", *options, "--", *filter(None, paths)
            )
            if not revision:
                return

    def _is_set_up(self, revision: str) -> bool:
        name = f"{revision}:./{project.CONFIG}"
        return bool(git.text(self._root, "rev-parse", "-q", "--verify", name, ok=(0, 1)))

    def _is_cut_off(self, revision: str) -> bool:
        is_shallow = git.text(self._root, "rev-parse", "--is-shallow-repository") == "true"
        return is_shallow and not git.text(self._root, "rev-parse", f"{revision}^@")

    def _commit(self, revision: str) -> Commit | None:
        if revision not in self._commits:
            self._commits[revision] = None
            with suppress(UserError), closing(Snapshot(self._root, revision)) as snapshot:
                self._commits[revision] = Commit(Tree(snapshot))
        return self._commits[revision]


def _being_merged(root: str) -> list[str]:
    """The refs of the commits that a merge, cherry-pick or rebase is bringing in."""
    signs = {
        "MERGE_HEAD": "MERGE_HEAD",
        "CHERRY_PICK_HEAD": "CHERRY_PICK_HEAD",
        "rebase-merge": "REBASE_HEAD",
    }
    return [ref for sign, ref in signs.items() if os.path.exists(f"{project.git_dir(root)}/{sign}")]
