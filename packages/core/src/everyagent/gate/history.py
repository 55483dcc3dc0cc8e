"""Checking commits that were already made, as `check --range` does."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing

from msgspec.structs import replace

from everyagent import project
from everyagent.config.gate import Gate
from everyagent.gate import changes, message, run_checks
from everyagent.gate.contents import Reader
from everyagent.gate.scope import Scope
from everyagent.support import git
from everyagent.support.finding import Finding
from everyagent.support.record import Record

# A later commit cannot undo what these find, because every clone still gets it.
PER_COMMIT_CHECKS = ("secrets", "oversized")


class Commit(Record, frozen=True):
    id: str
    parents: list[str]
    message: bytes


def commits(root: str, *selection: str) -> list[Commit]:
    """Returns the commits that `git log SELECTION` lists, oldest first."""
    options = ["-z", "--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8"]
    output = git.run(root, "log", *options, "--format=%H %P%n%B", *selection, "--")
    listed = []
    for entry in output.split(b"\0")[:-1]:
        ids, _, text = entry.partition(b"\n")
        commit_id, *parents = ids.decode().split()
        listed.append(Commit(commit_id, parents, text))
    return listed


def check(
    scope: Scope,
    commits: list[Commit],
    paths: Sequence[str] = (),
    checks: Collection[str] = run_checks.EVERY_CHECK,
    gate_of: Callable[[Commit], Gate] | None = None,
) -> list[Finding]:
    """Runs PER_COMMIT_CHECKS and the message checks on each commit, and the others on the end result.

    `gate_of` gives each commit its own settings, in place of the scope's.
    """
    if not commits:
        return []
    final_findings = _check_end_result(scope, commits, paths, set(checks) - set(PER_COMMIT_CHECKS))
    covers_whole_repository = not paths and project.prefix(scope.root) == "."
    findings: list[Finding] = []
    last_changed_by: dict[str | None, str] = {}
    all_changes = changes.in_each(scope.root, {commit.id: commit.parents for commit in commits}, paths)
    with closing(Reader(scope.root)) as reader:
        for commit, changed in zip(commits, all_changes, strict=True):
            last_changed_by |= dict.fromkeys(changed.paths(), commit.id)
            commit_scope = replace(scope, gate=gate_of(commit) if gate_of else scope.gate, revision=commit.id)
            in_commit = run_checks.check_files(
                commit_scope, changed, {*checks} & {*PER_COMMIT_CHECKS}, reader
            )
            if changed.paths() or covers_whole_repository:
                in_commit += message.findings(commit_scope, commit.message, checks)
            findings += [replace(finding, commit=commit.id) for finding in in_commit]
    return findings + [replace(each, commit=last_changed_by.get(each.path)) for each in final_findings]


def _check_end_result(
    scope: Scope, commits: list[Commit], paths: Sequence[str], checks: Collection[str]
) -> list[Finding]:
    """Checks the difference between the last commit and the commits that the range starts from."""
    tip, ids = commits[-1].id, {commit.id for commit in commits}
    bases = tuple(dict.fromkeys(each for commit in commits for each in commit.parents if each not in ids))
    changed = changes.committed(scope.root, tip, bases, paths)
    return run_checks.run(replace(scope, revision=tip, parents=bases), changed, checks)
