"""Generated files that do not match their sources."""

from collections.abc import Iterator

from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.support.errors import UserError
from everyagent.sync import drift, engine, transaction
from everyagent.sync.drift import Drift
from everyagent.sync.engine import Outcome
from everyagent.sync.paths import feature_of
from everyagent.sync.tree.staging import Tree


def in_project(setup: Setup) -> Iterator[Finding]:
    edited = {edit.entry.path for edit in setup.outcome.edits}
    for item in _drifted_files(setup):
        source = f" (from {item.source})" if item.source else ""
        yield Finding(
            f"{item.path} is {item.problem}{source}.",
            remedy_for(item, setup.outcome, "everyagent sync"),
            "edited-copy" if item.path in edited else "out-of-date",
            path=item.path,
            features=(feature_of(item.source),) if item.source and not item.remedy else (),
            fixable=not (edited or item.remedy),  # One hand edit stops the whole sync.
        )


def remedy_for(item: Drift, outcome: Outcome, command: str) -> str:
    """`command` is the one that syncs this setup."""
    if item.remedy:
        return item.remedy
    if any(edit.entry.path == item.path for edit in outcome.edits):
        return f"`{command}` carries the edit to its source; `{command} --force` overwrites it."
    if outcome.edits:
        return f"Settle the edit in {outcome.edits[0].entry.path} first; that updates this file too."
    return f"Run `{command}`."


def _drifted_files(setup: Setup) -> list[Drift]:
    found = drift.of(setup.outcome)
    if setup.in_ci:
        return found
    # `sync --check` accepts a missing file that git ignores, but the hosts on this machine need it.
    reported = {item.path for item in found}
    for path, source in setup.outcome.sources.items():
        if path not in reported and not setup.tree.read(path):
            found.append(Drift(path, source, "missing"))
    return found


def sync(setup: Setup, _findings: list[Finding]) -> Iterator[str]:
    def stage(tree: Tree) -> Outcome:
        outcome = engine.stage(tree)
        if outcome.edits:
            raise UserError(f"{outcome.edits[0].entry.path} was edited just now. Run this again.")
        return outcome

    for path, blob in transaction.run(setup.disk, stage).tree.changes().items():
        yield f"Wrote {path}." if blob else f"Deleted {path}."
