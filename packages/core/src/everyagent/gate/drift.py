"""The drift check: generated files that are out of date or were edited. An ordinary commit plans nothing."""

from contextlib import suppress

from everyagent.config.gate import Check, as_table
from everyagent.gate.finding import level
from everyagent.gate.scope import Scope
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding
from everyagent.sync.precheck import concerns_setup


def findings(scope: Scope, paths: list[str]) -> list[Finding]:
    """Drift that a parent commit had already counts only if `paths` has the file or its source."""
    policy = as_table(scope.gate.drift, Check)
    if policy.mode == "off" or not concerns_setup(scope.root, paths):
        return []
    from everyagent.sync import drift

    try:
        current = drift.on_disk(scope.root) if scope.on_disk else drift.in_git(scope.root, scope.revision)
    except UserError as error:
        return [Finding("drift", level(policy.mode), str(error), checked=False)]
    old: set[drift.Drift] = set()
    if current and not scope.on_disk:
        for parent in scope.parents:
            with suppress(UserError):  # There is no commit yet, or its setup cannot be read.
                old.update(drift.in_git(scope.root, parent))
    changed = set(paths)
    return [
        Finding("drift", level(policy.mode), _problem(each.problem, each.source), each.path)
        for each in current
        if each not in old or each.path in changed or each.source in changed
        if scope.covers(policy, each.path)
    ]


def _problem(problem: str, source: str) -> str:
    origin = f" (its source is {source})" if source else ""
    return f"This is {problem}{origin}. Run `everyagent sync`, and stage what it changes."
