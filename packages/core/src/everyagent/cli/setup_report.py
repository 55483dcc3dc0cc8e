"""Showing what `init`, `sync` and `remove` do."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from everyagent import project
from everyagent.cli.output import MOST_LISTED, say, some_of
from everyagent.support.record import Record
from everyagent.sync.engine import Outcome
from everyagent.sync.parts import content_of, shown
from everyagent.sync.plan import merged
from everyagent.sync.reconcile import HandEdit
from everyagent.sync.targets import Note

MOST_REASONS = 3
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class Change(Record, frozen=True):
    action: str
    path: str


def changes(outcome: Outcome) -> list[Change]:
    tree = outcome.tree
    return [
        Change("deleted" if not blob else "updated" if tree.stored(path) else "created", path)
        for path, blob in tree.changes().items()
    ]


def as_data(outcome: Outcome, notes: Iterable[Note]) -> dict[str, object]:
    return {
        "changes": changes(outcome),
        "edited": [
            {"path": e.entry.path, "key": e.entry.key, "source": e.entry.source} for e in outcome.edits
        ],
        "backups": backups(outcome),
        "notes": merged(notes),
    }


def backups(outcome: Outcome) -> list[str]:
    state = project.worktree_state(outcome.tree.root)
    return [f"{state}/{name}" for name in outcome.state_files if name.startswith("backups/")]


def show_changes(outcome: Outcome) -> None:
    made = changes(outcome)
    for change in made if len(made) <= MOST_LISTED else ():
        say(f"{change.action} {change.path}")
    if len(made) > MOST_LISTED:
        say(
            "Files: "
            + ", ".join(f"{n} {action}" for action, n in Counter(c.action for c in made).items())
            + "."
        )
    if not made:
        say("Everything is up to date.")


def show_diffs(outcome: Outcome, within: str = "") -> None:
    for path, blob in outcome.tree.changes().items():
        old = outcome.tree.stored(path)
        if path != project.LOCK and path.startswith(within):
            _show_diff(
                shown(old),
                shown(blob),
                f"a/{path}" if old else "/dev/null",
                f"b/{path}" if blob else "/dev/null",
            )


def show_edits(edits: list[HandEdit]) -> None:
    for edit in edits:
        label = " ".join([edit.entry.path, ".".join(edit.entry.key)]).strip()
        origin = f"; its source is {edit.entry.source}" if edit.entry.source else ""
        say(f"{label} was edited by hand{origin}.", "yellow")
        _show_diff(
            shown(edit.wanted and content_of(edit.wanted)), shown(edit.actual), "from the source", label
        )


def show_notes(title: str, notes: Iterable[Note]) -> None:
    """Hosts with the same note share a line, and so do many hosts that lack one thing for many reasons."""
    groups: dict[tuple[str, str], dict[str, list[str]]] = {}
    for note in sorted(merged(notes), key=lambda note: (bool(note.host), note.feature)):
        subject = f"{note.feature} {some_of(note.names)}".strip() * (not note.is_step)
        reasons = groups.setdefault((subject, note.text.partition(": ")[0]), {})
        reasons.setdefault(note.text, []).append(note.host)
    if groups:
        say(f"\n{title}", "yellow")
    for (subject, verdict), reasons in groups.items():
        if len(reasons) > MOST_REASONS:
            reasons = {f"{verdict}; `everyagent hosts HOST` says why": [*chain(*reasons.values())]}
        for text, hosts in reasons.items():
            say("  " + ": ".join(filter(None, [", ".join(sorted({*hosts})), subject, text])))


def _show_diff(old: bytes, new: bytes, old_name: str, new_name: str) -> None:
    from difflib import unified_diff

    if b"\0" in old + new or old == new:
        say(f"{old_name} and {new_name} differ in {'mode' if old == new else 'binary content'}")
        return
    before, after = (data.decode(errors="replace").splitlines() for data in (old, new))
    for line in unified_diff(before, after, old_name, new_name, lineterm=""):
        say(line, _COLOURS.get(line[:1]))
