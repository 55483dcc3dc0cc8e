"""Showing what `init`, `sync` and `remove` do."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from msgspec.structs import asdict

from everyagent import project
from everyagent.cli.output import MOST_LISTED, say, some_of
from everyagent.support.record import Record
from everyagent.sync.adoption import private
from everyagent.sync.engine import BACKUPS, Outcome
from everyagent.sync.notes import REMEDIES, Code, Note, merged
from everyagent.sync.parts import as_bytes, content_of
from everyagent.sync.paths import saved_file_path
from everyagent.sync.reconcile import HandEdit
from everyagent.sync.tree.home import HOME
from everyagent.sync.tree.stores import Blob

# If hosts lack one thing for more different reasons than this, a summary replaces the reasons.
MOST_REASONS = 3
_SUMMARIES: dict[Code, str] = {"unsupported": "not delivered", "not-enforced": "NOT enforced"}
_CODES_WITH_REMEDY: tuple[Code, ...] = (
    "conflict",
    "own-version",
    "host-instructions",
    "no-main-instructions",
    "wrong-case",
)
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class Change(Record, frozen=True):
    action: str
    path: str


def changes(outcome: Outcome) -> list[Change]:
    tree = outcome.tree
    found = []
    for path, blob in tree.changes().items():
        if not blob:
            found.append(Change("deleted", path))
        else:
            found.append(Change("updated" if tree.stored(path) else "created", path))
    return found


def as_data(outcome: Outcome, notes: Iterable[Note]) -> dict[str, object]:
    """Returns the report for `--json`."""
    return {
        "changes": changes(outcome),
        "edited": [
            {
                "path": edit.entry.path,
                "key": edit.entry.identity.key,
                "source": edit.entry.source,
                "reason": edit.reason,
            }
            for edit in outcome.edits
        ],
        "backups": backups(outcome),
        "notes": [asdict(note) | {"is_step": note.is_step, "remedy": note.remedy} for note in merged(notes)],
    }


def backups(outcome: Outcome) -> list[str]:
    """Returns the absolute paths of the backups that the run makes."""
    state = project.worktree_state(outcome.tree.root)
    return [f"{state}/{name}" for name in outcome.state_files if name.startswith(BACKUPS)]


def show_changes(outcome: Outcome) -> None:
    """Many new and updated files are only counted. A file that is moved or deleted is always named."""
    all_changes = changes(outcome)
    is_long = len(all_changes) > MOST_LISTED
    paths = {change.path for change in all_changes}
    for change in all_changes:
        if change.action == "deleted" and saved_file_path(change.path) in paths:
            say(f"moved {change.path} to {saved_file_path(change.path)}")
        elif change.action == "deleted" or not is_long:
            say(f"{change.action} {change.path}")
    if is_long:
        counts = Counter(change.action for change in all_changes)
        say(f"Files: {', '.join(f'{count} {action}' for action, count in counts.items())}.")
    if not all_changes:
        say("Everything is up to date.")


def show_diffs(outcome: Outcome, within: tuple[str, ...] = ("",)) -> None:
    tree = outcome.tree
    for path, blob in tree.changes().items():
        if path != project.LOCK and path.startswith(within):
            show_file_diff(path, tree.stored(path), blob, is_personal=not tree.store.is_repository)


def show_file_diff(path: str, old: Blob | None, new: Blob | None, *, is_personal: bool = False) -> None:
    names = f"a/{path}" if old else "/dev/null", f"b/{path}" if new else "/dev/null"
    _show_diff(as_bytes(old), as_bytes(new), *names, is_personal=is_personal)


def show_edits(edits: list[HandEdit]) -> None:
    for edit in edits:
        label = " ".join([edit.entry.path, ".".join(edit.entry.identity.key)]).strip()
        origin = f"; its source is {edit.entry.source}" if edit.entry.source else ""
        say(f"{label} was edited by hand{origin}.", "yellow")
        if edit.reason:
            say(f"The edit cannot be carried there: {edit.reason}.")
        is_personal = edit.entry.path.startswith(HOME)
        wanted = content_of(edit.wanted) if edit.wanted else None
        _show_diff(as_bytes(wanted), as_bytes(edit.actual), "from the source", label, is_personal=is_personal)


def show_notes(title: str, notes: Iterable[Note]) -> None:
    """Prints one line for each note, with all the hosts that it applies to."""
    # By subject and code, then by the note's text: the hosts.
    groups: dict[tuple[str, Code], dict[str, list[str]]] = {}
    is_shortened = False
    for note in sorted(merged(notes), key=lambda note: (bool(note.host), note.feature)):
        subject = "" if note.is_step else f"{note.feature} {some_of(note.names)}".strip()
        groups.setdefault((subject, note.code), {}).setdefault(note.text, []).append(note.host)
        is_shortened = is_shortened or len(note.names) > MOST_LISTED
    if groups:
        say(f"\n{title}", "yellow")
    for (subject, code), reasons in groups.items():
        if len(reasons) > MOST_REASONS and code in _SUMMARIES:
            reasons = {f"{_SUMMARIES[code]}; `everyagent hosts HOST` says why": [*chain(*reasons.values())]}
        for text, hosts in reasons.items():
            say("  " + ": ".join(filter(None, [", ".join(sorted({*hosts})), subject, text])))
    for remedy in dict.fromkeys(REMEDIES[code] for _, code in groups if code in _CODES_WITH_REMEDY):
        say(f"  {remedy}")
    if is_shortened:
        say("  `everyagent status --inventory` lists everything.")


def _show_diff(old: bytes, new: bytes, old_name: str, new_name: str, *, is_personal: bool) -> None:
    from difflib import unified_diff

    if b"\0" in old + new or old == new:
        say(f"{old_name} and {new_name} differ in {'mode' if old == new else 'binary content'}")
        return
    before, after = (data.decode(errors="replace").splitlines() for data in (old, new))
    for line in unified_diff(before, after, old_name, new_name, lineterm=""):
        if is_personal and private.looks_private(line):
            line = f"{line[:1]}(not shown: the line may hold a credential)"
        say(line, _COLOURS.get(line[:1]))
