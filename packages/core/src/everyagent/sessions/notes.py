"""Notes and open questions for whoever continues the work. They are never changed or deleted."""

from typing import Literal

from everyagent.sessions import git_state, handoff_state, redaction
from everyagent.support.errors import UserError

Kind = Literal["notes", "questions"]

MAX_LENGTH = 20_000


def add(root: str, text: str, kind: Kind = "notes") -> None:
    if not 0 < len(text.strip()) <= MAX_LENGTH:
        raise UserError(
            f"A note needs between 1 and {MAX_LENGTH:,} characters. Put more in a file, and name it."
        )
    note: dict[str, object] = {"branch": git_state.branch(root), "text": redaction.clean(text.strip())}
    handoff_state.handoff_store(root).add_record(kind, note)


def read(root: str, kind: Kind, branches: set[str], since: float) -> list[str]:
    stored = handoff_state.handoff_store(root).read_records(kind, "branch", "text")
    return [note["text"] for note in stored if note["branch"] in branches and note["time"] >= since]
