"""Judging commits that were already made."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from everyagent import project
from everyagent.gate import changes, message, run_checks
from everyagent.gate.scope import Scope
from everyagent.support import git
from everyagent.support.finding import Finding

# A later commit cannot take these back: every clone still gets them.
PER_COMMIT_CHECKS = ("secrets", "oversized")


class Commit(NamedTuple):
    id: str
    parents: list[str]
    message: bytes


def commits(root: str, *selection: str) -> list[Commit]:
    """Oldest first. `selection` is what `git log` takes."""
    options = [
        "-z",
        "--reverse",
        "--topo-order",
        "--no-show-signature",
        "--encoding=UTF-8",
        "--format=%H %P%n%B",
    ]
    entries = [
        entry.partition(b"\n") for entry in git.run(root, "log", *options, *selection, "--").split(b"\0")
    ]
    listed = [(ids.decode().split(), text) for ids, _, text in entries[:-1]]
    return [Commit(ids[0], ids[1:], text) for ids, text in listed]


def check(
    scope: Scope,
    made: list[Commit],
    paths: Sequence[str] = (),
    checks: Collection[str] = run_checks.EVERY_CHECK,
) -> list[Finding]:
    """Each commit for what it put into history, and the last one for the state that they leave."""
    if not made:
        return []
    tip, inside = made[-1].id, {commit.id for commit in made}
    bases = list(
        dict.fromkeys(parent for commit in made for parent in commit.parents if parent not in inside)
    )
    net = changes.committed(scope.root, tip, bases, paths)
    remaining = run_checks.run(
        replace(scope, revision=tip, parents=tuple(bases)), net, set(checks) - {*PER_COMMIT_CHECKS}
    )
    findings: list[Finding] = []
    origins: dict[str, str] = {}
    for commit in made:
        own = changes.committed(scope.root, commit.id, commit.parents, paths)
        origins |= dict.fromkeys(own.paths(), commit.id)
        found = run_checks.run(scope, own, PER_COMMIT_CHECKS)
        if own.paths() or not (paths or project.prefix(scope.root) != "."):
            found += message.findings(scope, commit.message)
        findings += [replace(finding, commit=commit.id) for finding in found]
    return findings + [replace(finding, commit=origins.get(finding.path or "")) for finding in remaining]
