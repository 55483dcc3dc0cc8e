"""What the plan itself knows to be wrong."""

import os
import re
from collections.abc import Iterator

from everyagent import project
from everyagent.doctor.context import Case
from everyagent.doctor.finding import Finding, reason_of
from everyagent.plugins import locations, status
from everyagent.support.errors import UserError
from everyagent.sync import drift, engine, locks
from everyagent.sync.apply import apply, exclusively
from everyagent.sync.paths import feature_of
from everyagent.sync.plan import merged
from everyagent.sync.targets import Note
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

# The notes that tell of a fault, and not merely of what a host lacks. The first match decides.
_FAULTS = {
    "^arrives twice": Finding("", "Take that import out: the host reads AGENTS.md without it."),
    "may arrive twice.*copy": Finding(
        "",
        "Move the text of the hand-written CLAUDE.md into AGENTS.md; no copy is then needed.",
        level="note",
    ),
    "may arrive twice": Finding("", "Give it `hosts`, or select fewer hosts.", level="note"),
    "keeps the user's own version": Finding("", "Merge the two, delete that one, and run `everyagent sync`."),
    "leads outside": Finding("", "Replace the link with what it leads to."),
    "NOT enforced": Finding("", "Do not rely on the rule in this host.", level="note"),
    "^not delivered": Finding("", "Do without it in this host.", level="note"),
    "takes hooks only in": Finding("", "Run `everyagent plugin install`.", level="note"),
    "^read only": Finding("", "To have it always, make it a rule with `paths`.", level="note"),
    "some hosts drop it|hosts look for": Finding("", "Mend the skill's SKILL.md."),
}


def made(case: Case) -> Iterator[Finding]:
    try:
        _ = case.outcome
    except UserError as error:
        problem = f"Most checks were not made. {reason_of(error)}"
        yield Finding(problem, "Mend that first.", level="not checked")


def faults(case: Case) -> Iterator[Finding]:
    for note in filter(_still_holds, merged(case.outcome.notes)):
        for kind in [kind for sign, kind in _FAULTS.items() if re.search(sign, note.text)][:1]:
            problem = f"{', '.join(note.names)}: {note.text.rstrip('.')}.".removeprefix(": ")
            yield Finding(problem, kind.remedy, note.host, features=(note.feature,), level=kind.level)


def _still_holds(note: Note) -> bool:
    """The plan does not know whether the plugin that it recommends is installed."""
    sites = (found for found in locations.every() if found.host.id == note.host)
    return "plugin" not in note.text or not any(status.of(found).state == "current" for found in sites)


def drifted(case: Case) -> Iterator[Finding]:
    edited = {edit.entry.path for edit in case.outcome.edits}
    by_hand = "`everyagent sync --pull` carries the edit to its source; `sync --force` overwrites it."
    found = drift.of(case.outcome)
    # `sync --check` excuses a missing file that git ignores, but this machine's hosts need it.
    named = {item.path for item in found}
    found += [
        drift.Drift(path, source, "missing")
        for path, source in case.outcome.sources.items()
        if path not in named and not case.tree.read(path)
    ]
    for item in found:
        yield Finding(
            f"{item.path} is {item.problem}" + (f" (from {item.source})." if item.source else "."),
            by_hand if item.path in edited else "Run `everyagent sync`.",
            path=item.path,
            features=(feature_of(item.source),) if item.source else (),
            fixable=not edited,  # `sync` stops at a hand edit too
        )


def bring_up_to_date(case: Case, _findings: list[Finding]) -> Iterator[str]:
    with exclusively(case.disk):
        outcome = engine.stage(Tree(Disk(case.root)))
        changes = {} if outcome.edits else outcome.tree.changes()
        if changes:
            apply(outcome.tree, outcome.state_files)
    yield from (f"{'Wrote' if blob else 'Deleted'} {path}." for path, blob in changes.items())


def personal_drift(_case: Case) -> Iterator[Finding]:
    root = project.user_root()
    if os.path.isdir(root) and locks.read(tree := Tree(Home(root))).entries:
        for item in drift.of(engine.stage(tree, checking=True)):
            yield Finding(
                f"{item.path} is {item.problem}.", "Run `everyagent sync --global`.", path=item.path
            )
