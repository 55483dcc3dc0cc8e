"""Checkpoints record git's state and a session's position at one moment. They hold no conversation text."""

import os

from everyagent.sessions import git_state, handoff_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_CHECKPOINTS = 20
MAX_FILES = 200
BY_COMMAND = "command"  # The other reasons are the names of hooks' events.


def write(
    root: str, reason: str, host: str = "", session: str = "", transcript: str = ""
) -> dict[str, object]:
    """Writes a checkpoint, deletes the oldest ones, and returns what it wrote."""
    # Listing the changed files takes half a second among 100,000, which a hook must not add to each turn.
    status = git_state.status(root) if reason == BY_COMMAND else git_state.position(root)
    fields: dict[str, object] = {
        "reason": reason,
        "host": host,
        "session": session,
        "branch": status.branch,
        "head": status.head,
        "transcript": transcript,
        "position": os.path.getsize(transcript) if os.path.isfile(transcript) else None,
    }
    if reason == BY_COMMAND:
        fields["changed"] = [path for _, path in status.changed[:MAX_FILES]]
    store = handoff_state.handoff_store(root)
    record = store.add_record("checkpoints", fields)
    store.prune_records("checkpoints", MAX_CHECKPOINTS)
    return record


def read(root: str) -> list[dict[str, Any]]:
    """Returns the checkout's checkpoints, oldest first."""
    required = "reason", "host", "session", "branch", "head", "transcript"
    return handoff_state.handoff_store(root).read_records("checkpoints", *required)
