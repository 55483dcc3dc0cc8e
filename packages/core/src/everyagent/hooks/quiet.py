"""Leave for the launcher to start no Python before a write, while no document or rule has a scope.

The leave is a file, which holds until anything in `.everyagent` or an added folder is newer than it. Its
first line names those folders, with `:` between them. Each other line is a word that gets a write looked at.
"""

import os
import re
import time

from everyagent.hook_protocol.event import Event
from everyagent.hooks import state
from everyagent.support.files import TICK_NS
from everyagent.sync import lockfile_json


def now() -> int:
    return time.time_ns() - TICK_NS


def record(event: Event, began: int, folders: list[str] | None) -> None:
    """`folders` had no scope in them at the time `began`. None withdraws the leave."""
    leave = state.path(event.root, f"quiet-{event.host.id}")
    try:
        if folders is None:
            os.unlink(leave)
            return
        watched = ":".join(f"./{folder}" for folder in [".everyagent", *folders])
        state.save(leave, "\n".join([watched, ".git", ".everyagent", *_generated(event.root), ""]))
        os.utime(leave, ns=(began, began))
    except OSError:  # There was none, or the checkout is read-only.
        return


def _generated(root: str) -> list[str]:
    """The plain end of each generated file's name, which JSON and a relative path leave as it is."""
    names = {path.rpartition("/")[2].encode() for path in lockfile_json.generated_files(root)}
    return sorted({re.split(rb"[^\w.-]", name)[-1].decode() for name in names})
