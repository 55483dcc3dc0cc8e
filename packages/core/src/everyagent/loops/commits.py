"""Committing a round's work."""

import os
from collections.abc import Callable

from msgspec.structs import replace

from everyagent.config.gate import Junk, as_table
from everyagent.gate import changes, history, run_checks
from everyagent.gate.scope import Scope
from everyagent.loops import left_out, worktree
from everyagent.loops.model import Loop, Workspace
from everyagent.review import subject
from everyagent.sessions.redaction import excerpt
from everyagent.support import git, globs
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding, any_blocking
from everyagent.support.record import Record


class Committed(Record, frozen=True):
    loop: Loop
    commits: tuple[str, ...]  # including those that the agent made itself
    blocked_by: list[Finding]  # If there are any, the work is staged but not committed.


def commit_work(loop: Loop, scope: Scope) -> Committed:
    """Commits what is on disk, unless it has something that would stay in the history, such as a secret."""
    place = loop.place
    worktree.restore_git_files(loop)
    head, head_tree, current_ref = worktree.read_head(place)
    if current_ref != f"refs/heads/{place.branch}":
        _return_to_branch(place)
        head, head_tree, _ = worktree.read_head(place)
    commits = []
    if head != loop.head:
        commits = worktree.text(place, "rev-list", "--reverse", f"{loop.head}..{head}").split()
    tree = _stage(loop, scope)
    blocked_by = []
    if tree != head_tree:
        findings = run_checks.run(scope, changes.staged(place.root), history.PER_COMMIT_CHECKS)
        if any_blocking(findings):
            blocked_by = findings
        else:
            head = _commit_tree(loop, tree, parent=head)
            commits.append(head)
    return Committed(replace(loop, head=head, tree=tree), tuple(commits), blocked_by)


def _commit_tree(loop: Loop, tree: str, parent: str) -> str:
    title = f"{_title(loop.goal)} (round {len(loop.rounds)})"
    commit = worktree.text(loop.place, "commit-tree", tree, "-p", parent, "-m", title)
    worktree.run(loop.place, "update-ref", "-m", f"commit: {title}", "HEAD", commit, parent)
    return commit


def _return_to_branch(place: Workspace) -> None:
    """Undoes the agent's switch to another branch, and fast-forwards the loop's to the agent's commits."""
    branch = f"refs/heads/{place.branch}"
    if not place.has_own_worktree:
        raise UserError(f"The checkout has left {place.branch}. Switch back, then resume the loop.")
    would_lose_commits = worktree.text(place, "rev-list", "-1", branch, "^HEAD", "--")
    if not would_lose_commits:
        worktree.run(place, "update-ref", branch, "HEAD")
    worktree.run(place, "symbolic-ref", "HEAD", branch)


def _stage(loop: Loop, scope: Scope) -> str:
    """Stages the work and returns its tree. It skips nested repositories, and new junk or host files."""
    place = loop.place
    paths = [path for path in worktree.unstaged_work(loop) if not path.endswith("/")]
    junk = set(filter(_junk_matcher(loop, scope), paths))
    if junk:
        junk -= set(git.split(worktree.run(place, "ls-files", "-z")))
    # Git lists deleted files last. They must be removed before a file or folder can take their name.
    if listed := b"".join(os.fsencode(path) + b"\0" for path in reversed(paths) if path not in junk):
        worktree.run(place, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
    return worktree.text(place, "write-tree")


def _junk_matcher(loop: Loop, scope: Scope) -> Callable[[str], bool]:
    policy = as_table(scope.gate.junk, Junk)
    is_host_file = globs.matcher(left_out.host_files(loop))

    def is_junk(path: str) -> bool:
        if is_host_file(path):
            return True
        return scope.covers(policy, path) and subject.is_junk(policy, path)

    return is_junk


def _title(goal: str) -> str:
    line = excerpt(goal, 400, head=1).splitlines()[0]
    return line if len(line) <= 60 else f"{line[:57].rstrip()}..."
