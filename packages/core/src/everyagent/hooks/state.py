"""What hooks remember between calls. They can do without all of it, so a read-only checkout still works."""

import os
import time
from zlib import crc32

from everyagent import project
from everyagent.hook_protocol.event import Event

FOLDER = "events-v1"
TWIN_SECONDS = 120
KEEP_SECONDS = 7 * 24 * 3600


def path(root: str, name: str) -> str:
    return os.path.join(project.worktree_state(root), FOLDER, name)


def digest(value: object) -> str:
    return f"{crc32(ascii(value).encode()):08x}"


def save(file: str, text: str) -> None:
    from contextlib import suppress

    from everyagent.support.files import write_atomically

    with suppress(OSError):
        write_atomically(file, text.encode())


def is_twin(event: Event, route: str) -> bool:
    """Whether this event has just reached us by another route: another host's hooks, or a plugin.

    Arrivals of the same event form rounds, in which each route comes once, and the first of a round acts.
    So a call that the agent repeats is judged again. Appending puts parallel arrivals in one order.
    """
    if not event.session:
        return False
    what = digest((event.kind, event.commands, event.paths))
    log = path(event.root, f"seen-{digest(event.session)}")
    end = _append(log, f"{what} {int(time.time())} {route}\n")
    if not end:
        return False
    with open(log, "rb") as file:
        arrivals = [line.split() for line in file.read(end).splitlines() if line.startswith(what.encode())]
    routes: set[bytes] = set()
    last = 0
    for _, moment, came_by in arrivals:
        if came_by in routes or int(moment) - last > TWIN_SECONDS:
            routes.clear()
        routes.add(came_by)
        last = int(moment)
    return len(routes) > 1


def postpone(event: Event, text: str) -> None:
    """Keeps text that the host would not pass on now. It may outlive the session, as at a last `stop`."""
    _append(path(event.root, f"postponed-{event.host.id}"), f"{text}\n")


def take_postponed(event: Event) -> str:
    return _take(path(event.root, f"postponed-{event.host.id}")).strip()


def earlier_writes(event: Event) -> list[str]:
    """The files that the session's last call wrote. This call's are kept in their place."""
    kept = path(event.root, f"written-{digest(event.session)}")
    earlier = _take(kept).split("\0")[:-1]
    if event.paths:
        _append(kept, "".join(f"{file}\0" for file in event.paths))
    return [file for file in earlier if file not in event.paths]


def _take(kept: str) -> str:
    mine = f"{kept}.{os.getpid()}"
    try:
        os.rename(kept, mine)
    except OSError:
        return ""
    with open(mine, "rb") as file:
        text = os.fsdecode(file.read())
    os.unlink(mine)
    return text


def forget_old(event: Event) -> None:
    try:
        for entry in os.scandir(path(event.root, "")):
            if time.time() - entry.stat().st_mtime > KEEP_SECONDS:
                os.unlink(entry)
    except OSError:
        return


def _append(log: str, text: str) -> int:
    """The offset at which the text ends; 0 if it could not be written."""
    try:
        os.makedirs(os.path.dirname(log), exist_ok=True)
        with open(log, "ab", buffering=0) as file:
            file.write(os.fsencode(text))
            return file.tell()
    except OSError:
        return 0
