"""The drift check: a stale or edited copy of the agent setup. Ordinary commits never load the plan."""

from contextlib import suppress

from everyagent.config.gate import Check, as_table
from everyagent.gate.finding import level
from everyagent.gate.scope import Scope
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding
from everyagent.sync.precheck import concerns_setup


def findings(scope: Scope, paths: list[str]) -> list[Finding]:
    policy = as_table(scope.gate.drift, Check)
    if policy.mode == "off" or not concerns_setup(scope.root, paths):
        return []
    from everyagent.sync import drift

    try:
        found = drift.on_disk(scope.root) if scope.on_disk else drift.in_git(scope.root, scope.revision)
    except UserError as error:
        return [Finding("drift", level(policy.mode), str(error), checked=False)]
    old: set[drift.Drift] = set()
    for parent in scope.parents if found and not scope.on_disk else ():
        with suppress(UserError):  # No commit yet, or one whose setup cannot be read.
            old.update(drift.in_git(scope.root, parent))
    touched = set(paths)
    return [
        Finding("drift", level(policy.mode), _problem(each.problem, each.source), each.path)
        for each in found
        if (each not in old or touched & {each.path, each.source}) and scope.covers(policy, each.path)
    ]


def _problem(problem: str, source: str) -> str:
    origin = f" (its source is {source})" if source else ""
    return f"What `sync` writes here is {problem}{origin}. Run `everyagent sync`, and stage what it changes."
