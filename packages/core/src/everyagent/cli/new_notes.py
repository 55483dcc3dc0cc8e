"""Remembering which notes this clone has been shown, so that `sync` does not repeat them."""

from collections.abc import Iterable

from msgspec.structs import replace

from everyagent import project
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.notes import Note


def take(root: str, notes: Iterable[Note]) -> list[Note]:
    """Returns the notes that the last run did not have, and records all of them as shown."""
    state = project.worktree_store(root)
    singles = [single for note in notes for single in _one_for_each_name(note)]
    by_hash = {digest_value(note): note for note in singles}
    shown = set(state.read(project.SHOWN_NOTES).decode(errors="replace").split())
    if not by_hash:
        state.delete(project.SHOWN_NOTES)
    elif shown != by_hash.keys():
        state.write(project.SHOWN_NOTES, "\n".join(by_hash).encode())
    return [note for name, note in by_hash.items() if name not in shown]


def _one_for_each_name(note: Note) -> list[Note]:
    return [replace(note, names=(name,)) for name in note.names] or [note]
