"""Showing loops."""

import os
import time

from everyagent.cli.output import print_table, say
from everyagent.loops.model import Check, Loop, Receipt, State
from everyagent.support.errors import printable

_WHY: dict[State, str] = {
    "killed": "Its runner is gone.",
    "stalled": "The last rounds changed nothing.",
    "no host": "No host could work.",
}


class Progress:
    """Prints what is new in a loop each time that it is called."""

    def __init__(self, skipped: int = 0) -> None:
        self._skipped = skipped
        self._told: set[str] = set()

    def __call__(self, loop: Loop) -> None:
        for line in (line for receipt in loop.rounds[self._skipped :] for line in _lines(receipt)):
            if line not in self._told:
                self._told.add(line)
                say(printable(line))


def _lines(receipt: Receipt) -> list[str]:
    lines = [f"{receipt.host} is at work."]
    if receipt.ended:
        error = f" ({' '.join(receipt.error.split())})" * bool(receipt.error)
        lines.append(f"{receipt.host}: {receipt.outcome}{error}; {_work(receipt)}.")
    if receipt.check:
        lines.append(_verdict(receipt.check))
    return [f"Round {receipt.number}: {line}" for line in lines]


def show_receipts(loop: Loop) -> None:
    say(printable(f"Goal: {loop.goal.strip().splitlines()[0][:200]}"))
    say(printable(f"Until: {loop.until}"))
    headers = ["round", "host", "started", "took", "outcome", "exit", "work", "tokens in/out", "check"]
    print_table(headers, map(_row, loop.rounds))


def _row(receipt: Receipt) -> list[str]:
    return [
        str(receipt.number),
        receipt.host,
        time.strftime("%b %d %H:%M", time.localtime(receipt.started)),
        "{}:{:02}".format(*divmod(round(receipt.ended - receipt.started), 60)) if receipt.ended else "",
        receipt.outcome,
        "" if receipt.exit is None else str(receipt.exit),
        _work(receipt) if receipt.ended else "",
        f"{receipt.tokens.input:,}/{receipt.tokens.output:,}" if receipt.tokens else "",
        printable(_verdict(receipt.check)) if receipt.check else "",
    ]


def show_state(loop: Loop) -> None:
    place, is_done = loop.place, loop.state == "done"
    say(f"Loop {loop.name}: {loop.state}. {_WHY.get(loop.state, '')}".strip(), "green" if is_done else None)
    if loop.state == "stalled" and not (loop.sandbox or loop.approve_all):
        say("Approvals were on, so hosts could do only what [permissions] allows. --sandbox lifts that.")
    if loop.check and loop.check.problems:
        output = loop.check.output.splitlines()[-10:] if loop.check.exit != 0 else []
        for line in [*"\n".join(loop.check.problems).splitlines(), *output]:
            say(f"  {printable(line)}")
    if loop.head not in ("", place.base):
        say(f"Review the work: git log -p {place.base[:12]}..{place.branch}")
    if place.is_own and os.path.isdir(place.worktree):
        say(printable(f"Its worktree is {place.worktree}"))
    elif place.is_own and loop.head == place.base:
        say("Nothing was changed, so there is no branch.")
    if loop.state not in ("done", "running"):
        say(f"Go on with: everyagent loop resume {loop.name}")


def _work(receipt: Receipt) -> str:
    if receipt.commits:
        return " ".join(commit[:8] for commit in receipt.commits)
    return "not committed" if receipt.changed else "no change"


def _verdict(check: Check) -> str:
    return " ".join(problem.splitlines()[0].rstrip(":") for problem in check.problems) or "The checks pass."
