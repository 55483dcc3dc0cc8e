"""Who works next, and when to give up. `rounds` are those since the last start or resume."""

from collections.abc import Sequence
from itertools import takewhile

from everyagent.loops.model import Loop, Receipt, State

LEAST_IDLE_ROUNDS = 2


def next_host(hosts: Sequence[str], rounds: Sequence[Receipt]) -> str:
    """A host keeps the work for as long as it ends well and changes something."""
    if not rounds or rounds[-1].host not in hosts:
        return hosts[0]
    last = rounds[-1]
    keeps = last.outcome == "interrupted" or (last.outcome == "ended" and last.changed)
    return hosts[(hosts.index(last.host) + (not keeps)) % len(hosts)]


def ending(loop: Loop, rounds: Sequence[Receipt], seconds_left: float) -> State | None:
    if loop.check and not loop.check.problems:
        return "done"
    if seconds_left <= 0:
        return "out of time"
    idle = list(takewhile(lambda receipt: not receipt.changed, reversed(rounds)))
    worked = any(receipt.outcome == "ended" for receipt in idle)
    if len(idle) >= max(len(loop.hosts), LEAST_IDLE_ROUNDS):
        return "stalled" if worked else "no host"
    return "out of rounds" if len(rounds) >= loop.limits.rounds else None
