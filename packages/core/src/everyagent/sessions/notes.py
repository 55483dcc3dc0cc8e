"""What an agent or the user wrote down for whoever goes on. A note is never changed or pruned."""

from typing import Literal

from everyagent.sessions import git_state, record_store, redaction
from everyagent.support.errors import UserError

Kind = Literal["notes", "questions"]

LONGEST = 20_000


def add(root: str, text: str, kind: Kind = "notes") -> None:
    if not 0 < len(text.strip()) <= LONGEST:
        raise UserError(
            f"A note needs between 1 and {LONGEST:,} characters. Put more in a file, and name it."
        )
    record_store.add(root, kind, {"branch": git_state.branch(root), "text": redaction.clean(text.strip())})


def read(root: str, kind: Kind, branches: set[str], since: float) -> list[str]:
    kept = record_store.read(root, kind, "branch", "text")
    return [note["text"] for note in kept if note["branch"] in branches and note["time"] >= since]
