"""Choosing the host for the next round, and deciding when the loop ends."""

from collections.abc import Sequence
from itertools import takewhile

from everyagent.loops.model import Loop, Round, State

MIN_IDLE_ROUNDS = 2


def next_host(hosts: Sequence[str], rounds: Sequence[Round]) -> str:
    """A host continues for as long as its rounds end normally and change something."""
    if not rounds or rounds[-1].host not in hosts:
        return hosts[0]
    last = rounds[-1]
    if last.outcome == "interrupted" or (last.outcome == "ended" and last.changed):
        return last.host
    return hosts[(hosts.index(last.host) + 1) % len(hosts)]


def final_state(loop: Loop, rounds: Sequence[Round], seconds_left: float) -> State | None:
    """Returns None while the loop should continue. `rounds` are those since the last start or resume."""
    if loop.check and not loop.check.problems:
        return "done"
    if seconds_left <= 0:
        return "out of time"
    idle = list(takewhile(lambda one: not one.changed, reversed(rounds)))
    if len(idle) >= max(len(loop.hosts), MIN_IDLE_ROUNDS):
        return "stalled" if any(one.outcome == "ended" for one in idle) else "no host"
    return "out of rounds" if len(rounds) >= loop.limits.rounds else None
