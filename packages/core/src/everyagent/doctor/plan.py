"""What the plan and the inventory show: drift, and pieces of the setup that a host does not get."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal

from everyagent import project
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.plugins import locations, status
from everyagent.support.errors import UserError
from everyagent.sync import drift, engine, transaction
from everyagent.sync.engine import Outcome
from everyagent.sync.lockfile.shared_and_local import read_lockfiles
from everyagent.sync.notes import Code, Note, merged
from everyagent.sync.paths import feature_of
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree

Levels = dict[Code, Literal["problem", "note"]]

# A problem is a real loss: something that is meant for a host, and that it could take, does not reach it.
# The codes that are in neither table are shown by `status --inventory`.
_ABOUT_SOURCES: Levels = {
    "link-outside": "problem",
    "invalid-skill": "problem",
    "own-version": "note",
    "twice": "note",
    "not-enforced": "note",
    "unsupported": "note",
    "needs-plugin": "note",
    "only-in-folder": "note",
}
_ABOUT_UNSHARED: Levels = {
    "no-main-instructions": "problem",
    "not-adopted": "note",
    "host-instructions": "note",
    "conflict": "note",
    "nested": "note",
}


def can_be_made(setup: Setup) -> Iterator[Finding]:
    try:
        _ = setup.inventory
    except UserError as error:
        yield Finding(
            f"Most checks were not made. {error.reason}",
            "Fix that first.",
            level="not checked",
            code="no-plan",
        )


def undelivered_sources(setup: Setup) -> Iterator[Finding]:
    notes = [note for note in setup.inventory.notes if not _is_fixed_by_plugin(note)]
    yield from _as_findings(notes, _ABOUT_SOURCES)
    # The check of configs names the hosts' settings files that do not parse.
    yield from _as_findings(
        (note for note in notes if note.feature and not note.host), {"unreadable": "problem"}
    )


def unshared(setup: Setup) -> Iterator[Finding]:
    yield from _as_findings(setup.inventory.notes, _ABOUT_UNSHARED)
    yield from _as_findings((note for note in setup.inventory.notes if note.host), {"unreadable": "note"})


def _as_findings(notes: Iterable[Note], levels: Levels) -> Iterator[Finding]:
    for note in merged(note for note in notes if note.code in levels):
        problem = f"{', '.join(note.names)}: {note.text.rstrip('.')}.".removeprefix(": ")
        yield Finding(problem, note.remedy, note.host, "", (note.feature,), levels[note.code], code=note.code)


def _is_fixed_by_plugin(note: Note) -> bool:
    """The plan does not know whether the plugin that it recommends is installed."""
    if note.code != "needs-plugin":
        return False
    return any(status.of(one).state == "current" for one in locations.every() if one.host.id == note.host)


def drifted(setup: Setup) -> Iterator[Finding]:
    edited = {edit.entry.path for edit in setup.outcome.edits}
    by_hand = "`everyagent sync --pull` carries the edit to its source; `sync --force` overwrites it."
    found = drift.of(setup.outcome)
    if not setup.in_ci:  # `sync --check` excuses a missing file that git ignores, but the hosts here need it.
        named = {item.path for item in found}
        missing = [path for path in setup.outcome.sources if path not in named and not setup.tree.read(path)]
        found += [drift.Drift(path, setup.outcome.sources[path], "missing") for path in missing]
    for item in found:
        yield Finding(
            f"{item.path} is {item.problem}" + (f" (from {item.source})." if item.source else "."),
            by_hand if item.path in edited else "Run `everyagent sync`.",
            path=item.path,
            features=(feature_of(item.source),) if item.source else (),
            fixable=not edited,  # `sync` stops at a hand edit too
            code="edited-copy" if item.path in edited else "out-of-date",
        )


def sync(setup: Setup, _findings: list[Finding]) -> Iterator[str]:
    def stage(tree: Tree) -> Outcome:
        outcome = engine.stage(tree)
        if outcome.edits:
            raise UserError(f"{outcome.edits[0].entry.path} was edited just now. Run this again.")
        return outcome

    for path, blob in transaction.run(setup.disk, stage).tree.changes().items():
        yield f"Wrote {path}." if blob else f"Deleted {path}."


def personal_drift(_setup: Setup) -> Iterator[Finding]:
    root = project.user_root()
    if os.path.isdir(root) and read_lockfiles(tree := Tree(Home(root))).entries:
        for item in drift.of(engine.stage(tree, checking=True)):
            remedy = "Run `everyagent sync --global`."
            yield Finding(f"{item.path} is {item.problem}.", remedy, path=item.path, code="personal-drift")
