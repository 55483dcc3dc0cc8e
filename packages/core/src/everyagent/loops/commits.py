"""Committing a round's work."""

import os
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from everyagent.config.gate import Junk, as_table
from everyagent.gate import changes, file_checks, history, run_checks
from everyagent.gate.changes import Version
from everyagent.gate.contents import Content
from everyagent.gate.scope import Scope
from everyagent.hosts import catalog
from everyagent.loops import worktree
from everyagent.loops.model import Loop
from everyagent.sessions.redaction import excerpt
from everyagent.support import git, globs
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding, any_blocking


class Saved(NamedTuple):
    loop: Loop
    commits: tuple[str, ...]  # the agent's own too
    held: list[Finding]  # why the work is staged and not committed


def save(loop: Loop, scope: Scope) -> Saved:
    """Commits what is on disk, unless it holds what no later commit could take back, such as a secret."""
    place = loop.place
    worktree.reclaim(loop)
    head, head_tree = _return_to_branch(loop)
    made = (
        []
        if head == loop.head
        else worktree.text(place, "rev-list", "--reverse", f"{loop.head}..{head}").split()
    )
    tree = _stage(loop, scope)
    held = (
        run_checks.run(scope, changes.staged(place.root), history.PER_COMMIT_CHECKS)
        if tree != head_tree
        else []
    )
    if tree != head_tree and not any_blocking(held):
        subject = f"{_title(loop.goal)} (round {len(loop.rounds)})"
        made.append(commit := worktree.text(place, "commit-tree", tree, "-p", head, "-m", subject))
        worktree.run(place, "update-ref", "-m", f"commit: {subject}", "HEAD", commit, head)
        head = commit
    return Saved(replace(loop, head=head, tree=tree), tuple(made), held if any_blocking(held) else [])


def _return_to_branch(loop: Loop) -> list[str]:
    """The last commit and its tree. If the agent left the branch, the branch follows it."""
    place, branch = loop.place, f"refs/heads/{loop.place.branch}"
    *found, current = worktree.text(
        place, "rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD"
    ).split()
    if current == branch:
        return found
    if not place.is_own:
        raise UserError(f"The checkout has left {place.branch}. Switch back, then resume the loop.")
    if not worktree.text(place, "rev-list", "-1", branch, "^HEAD", "--"):  # Else commits would be lost.
        worktree.run(place, "update-ref", branch, "HEAD")
    worktree.run(place, "symbolic-ref", "HEAD", branch)
    return _return_to_branch(loop)


def _stage(loop: Loop, scope: Scope) -> str:
    """Leaves out repositories within this one, and new files that are junk or a host's own."""
    place = loop.place
    paths = [path for path in worktree.unstaged(loop) if not path.endswith("/")]
    junk = set(filter(_junk_test(loop, scope), paths))
    if junk:
        junk -= set(git.split(worktree.run(place, "ls-files", "-z")))
    # Backwards, so that what was deleted goes before a file or folder that has taken its name.
    if listed := b"".join(os.fsencode(path) + b"\0" for path in reversed(paths) if path not in junk):
        worktree.run(place, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
    return worktree.text(place, "write-tree")


def _junk_test(loop: Loop, scope: Scope) -> Callable[[str], bool]:
    policy = as_table(scope.gate.junk, Junk)
    hosts = map(catalog.find, {receipt.host for receipt in loop.rounds})
    is_hosts_own = globs.matcher(tuple(glob for host in hosts if host.loop for glob in host.loop.leaves))
    return lambda path: (
        is_hosts_own(path)
        or (scope.covers(policy, path) and bool(file_checks.junk(policy, Content(Version(path), 0, b""))))
    )


def _title(goal: str) -> str:
    line = excerpt(goal, 400, head=1).splitlines()[0]
    return line if len(line) <= 60 else f"{line[:57].rstrip()}..."
