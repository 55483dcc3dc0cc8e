"""Choosing the host for the next round and its time, and deciding when the loop gives up.

`rounds` are always those since the last start or resume.
"""

from collections.abc import Sequence
from itertools import takewhile

from everyagent.loops.model import Loop, Round, State

MIN_IDLE_ROUNDS = 2
_FIRST_BACKOFF_SECONDS = 60
_MAX_BACKOFF_SECONDS = 30 * 60


def next_turn(loop: Loop, rounds: Sequence[Round], now: float) -> tuple[str, float]:
    """Returns the host that can work soonest, and when. Those that just achieved nothing are passed over."""
    tried = {one.host for one in _fruitless(rounds)}
    order = _in_turn(loop.hosts, loop.rounds)
    candidates = [host for host in order if host not in tried] or order
    turns = [(host, max(now, _free_at(host, rounds))) for host in candidates]
    return min(turns, key=lambda turn: turn[1])


def retry_time(stated: float | None, failed_at: float, attempts: int) -> float:
    """Returns when to try a host again that has met its limit `attempts` times in a row."""
    if stated and attempts == 1:
        return stated
    backoff = min(_FIRST_BACKOFF_SECONDS << (attempts - 1), _MAX_BACKOFF_SECONDS)
    return max(stated or 0, failed_at + backoff)


def reason_to_give_up(loop: Loop, rounds: Sequence[Round], seconds_left: float) -> State | None:
    if seconds_left <= 0:
        return "out of time"
    fruitless = _fruitless(rounds)
    if len(fruitless) >= MIN_IDLE_ROUNDS and {one.host for one in fruitless} >= set(loop.hosts):
        return "stalled" if any(one.outcome == "ended" for one in fruitless) else "no host"
    used = [one for one in rounds if one.changed or one.outcome != "usage limit"]
    return "out of rounds" if len(used) >= loop.limits.rounds else None


def _in_turn(hosts: Sequence[str], all_rounds: Sequence[Round]) -> list[str]:
    """A host stays first for as long as its rounds end normally and change something."""
    first = 0
    if all_rounds and (last := all_rounds[-1]).host in hosts:
        first = hosts.index(last.host)
        if not (last.outcome == "interrupted" or (last.outcome == "ended" and last.changed)):
            first += 1
    return [*hosts[first:], *hosts[:first]]


def _fruitless(rounds: Sequence[Round]) -> list[Round]:
    """Returns the rounds since the last change. One that met a limit was no real attempt."""
    idle = takewhile(lambda one: not one.changed, reversed(rounds))
    return [one for one in idle if one.outcome != "usage limit"]


def _free_at(host: str, rounds: Sequence[Round]) -> float:
    own = [one for one in reversed(rounds) if one.host == host]
    if not own or own[0].outcome != "usage limit":
        return 0
    in_vain = list(takewhile(lambda one: one.outcome == "usage limit" and not one.changed, own))
    return retry_time(own[0].resets_at, own[0].ended or own[0].started, max(len(in_vain), 1))
