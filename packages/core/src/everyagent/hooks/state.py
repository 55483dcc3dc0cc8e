"""What hooks remember between calls. They work without any of it, as they must in a read-only checkout."""

import os
import time
from zlib import crc32

from everyagent import project
from everyagent.hook_protocol.event import Event
from everyagent.support.state import Store

FOLDER = "events-v1"
DUPLICATE_SECONDS = 120
KEEP_SECONDS = 7 * 24 * 3600


def store(root: str) -> Store:
    return project.worktree_store(root, FOLDER)


def digest(value: object) -> str:
    """Returns a short hash that is safe in a file name."""
    return f"{crc32(ascii(value).encode()):08x}"


def session_file(event: Event, subject: str) -> str:
    """Returns the name, in `store`, of a file that belongs to the event's session."""
    return f"{subject}-{digest(event.session)}"


def is_duplicate(event: Event, route: str) -> bool:
    """Whether this event has just reached us by another route, such as a plugin or another host's hooks.

    Every arrival is appended to a log, which gives parallel hooks one order. The arrivals of an event form
    rounds, and only the first of a round is handled. A new round begins when a route comes a second time, so
    a call that the agent repeats is checked again.
    """
    if not event.session:
        return False
    hooks_store, log = store(event.root), session_file(event, "seen")
    event_id = digest((event.kind, event.commands, event.paths))
    end = hooks_store.append(log, f"{event_id} {int(time.time())} {route}\n")
    if not end:
        return False
    lines_up_to_ours = hooks_store.read(log)[:end].splitlines()
    arrivals = [line.split() for line in lines_up_to_ours if line.startswith(event_id.encode())]
    routes_in_round: set[bytes] = set()
    previous_time = 0
    for _, arrival_time, arrival_route in arrivals:
        if arrival_route in routes_in_round or int(arrival_time) - previous_time > DUPLICATE_SECONDS:
            routes_in_round.clear()
        routes_in_round.add(arrival_route)
        previous_time = int(arrival_time)
    return len(routes_in_round) > 1


def postpone(event: Event, text: str) -> None:
    """Keeps a message for later. It belongs to the host and not the session, which may be about to end."""
    store(event.root).append(f"postponed-{event.host.id}", f"{text}\n")


def take_postponed(event: Event) -> str:
    """Returns the postponed messages, and forgets them."""
    return store(event.root).take(f"postponed-{event.host.id}").strip()


def take_previous_writes(event: Event) -> list[str]:
    """Returns the files that the session's previous call wrote, and remembers this call's files instead."""
    hooks_store, name = store(event.root), session_file(event, "written")
    previous = hooks_store.take(name).split("\0")[:-1]
    if event.paths:
        hooks_store.append(name, "".join(f"{file}\0" for file in event.paths))
    return [file for file in previous if file not in event.paths]


def delete_old_files(event: Event) -> None:
    try:
        for entry in os.scandir(store(event.root).folder):
            if time.time() - entry.stat().st_mtime > KEEP_SECONDS:
                os.unlink(entry)
    except OSError:
        return
