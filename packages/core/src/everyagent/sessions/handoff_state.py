"""Where a checkout keeps its checkpoints, notes and caches, and the log of what `resume` launched."""

from everyagent import project
from everyagent.support.light_record import LightRecord
from everyagent.support.state import Store

_MAX_LAUNCHES = 100


class PastLaunch(LightRecord):
    host: str
    time: float
    origin: str  # the session that the brief was about; see `brief_markers.session_key`
    as_file: bool  # The brief was passed in a file, so the new session's transcript does not show it.


def handoff_store(root: str) -> Store:
    return project.worktree_store(root, "handoff")


def log_launch(root: str, host: str, origin: str, *, as_file: bool) -> None:
    store = handoff_store(root)
    store.add_record("launches", {"host": host, "from": origin, "as_file": as_file})
    store.prune_records("launches", _MAX_LAUNCHES)


def launches_of(root: str, host: str) -> list[PastLaunch]:
    """Returns the times when `resume` started this host, oldest first."""
    return [
        PastLaunch(host, record["time"], record["from"], bool(record.get("as_file")))
        for record in handoff_store(root).read_records("launches", "host", "from")
        if record["host"] == host
    ]
