"""Where the work stood at a moment. A checkpoint holds facts, and no word of the conversation."""

import os

from everyagent.sessions import git_state, record_store

TYPE_CHECKING = False  # Hooks have no time for `typing`.
if TYPE_CHECKING:
    from typing import Any

KEEP = 20
MOST_FILES = 200


def write(
    root: str, reason: str, host: str = "", session: str = "", transcript: str = ""
) -> dict[str, object]:
    now = git_state.state(root)
    facts = {
        "reason": reason,
        "host": host,
        "session": session,
        "branch": now.branch,
        "head": now.head,
        "changed": [path for _, path in now.changed[:MOST_FILES]],
        "transcript": transcript,
        "position": os.path.getsize(transcript) if os.path.isfile(transcript) else None,
    }
    record = record_store.add(root, "checkpoints", facts)
    record_store.prune(root, "checkpoints", KEEP)
    return record


def read(root: str) -> "list[dict[str, Any]]":
    return record_store.read(root, "checkpoints", "reason", "host", "session", "branch", "head", "transcript")
