"""Printing a loop's progress, rounds and state."""

import os
import time

from everyagent.cli.output import print_table, say
from everyagent.loops.model import Check, Loop, Round, State
from everyagent.support.errors import printable

_EXPLANATIONS: dict[State, str] = {
    "killed": "Its runner is gone.",
    "stalled": "The last rounds changed nothing.",
    "no host": "No host could work.",
}


class Progress:
    """Prints what is new in a loop each time that it is called."""

    def __init__(self, first_round: int = 0) -> None:
        self._first_round = first_round
        self._printed: set[str] = set()

    def __call__(self, loop: Loop) -> None:
        for round_ in loop.rounds[self._first_round :]:
            for line in _progress_lines(round_):
                if line not in self._printed:
                    self._printed.add(line)
                    say(printable(line))


def _progress_lines(round_: Round) -> list[str]:
    lines = [f"{round_.host} is working."]
    if round_.ended:
        error = f" ({' '.join(round_.error.split())})" if round_.error else ""
        lines.append(f"{round_.host}: {round_.outcome}{error}; {_describe_work(round_)}.")
    if round_.check:
        lines.append(_describe_check(round_.check))
    return [f"Round {round_.number}: {line}" for line in lines]


def show_rounds(loop: Loop) -> None:
    say(printable(f"Goal: {loop.goal.strip().splitlines()[0][:200]}"))
    say(printable(f"Until: {loop.until}"))
    headers = ["round", "host", "started", "took", "outcome", "exit", "work", "tokens in/out", "check"]
    print_table(headers, map(_row, loop.rounds))


def _row(round_: Round) -> list[str]:
    return [
        str(round_.number),
        round_.host,
        time.strftime("%b %d %H:%M", time.localtime(round_.started)),
        _minutes_and_seconds(round_.ended - round_.started) if round_.ended else "",
        round_.outcome,
        "" if round_.exit is None else str(round_.exit),
        _describe_work(round_) if round_.ended else "",
        f"{round_.tokens.input:,}/{round_.tokens.output:,}" if round_.tokens else "",
        printable(_describe_check(round_.check)) if round_.check else "",
    ]


def _minutes_and_seconds(duration: float) -> str:
    minutes, seconds = divmod(round(duration), 60)
    return f"{minutes}:{seconds:02}"


def show_state(loop: Loop) -> None:
    place, is_done = loop.place, loop.state == "done"
    say(
        f"Loop {loop.name}: {loop.state}. {_EXPLANATIONS.get(loop.state, '')}".strip(),
        "green" if is_done else None,
    )
    if loop.state == "stalled" and not (loop.sandbox or loop.approve_all):
        say("Approvals were on, so hosts could do only what [permissions] allows. --sandbox turns them off.")
    if loop.check and loop.check.problems:
        output = loop.check.output.splitlines()[-10:] if loop.check.exit != 0 else []
        for line in [*"\n".join(loop.check.problems).splitlines(), *output]:
            say(f"  {printable(line)}")
    if loop.head not in ("", place.base):
        say(f"Review the work: git log -p {place.base[:12]}..{place.branch}")
    if place.has_own_worktree and os.path.isdir(place.worktree):
        say(printable(f"Its worktree is {place.worktree}"))
    elif place.has_own_worktree and loop.head == place.base:
        say("Nothing was changed, so there is no branch.")
    if loop.state not in ("done", "running"):
        say(f"Continue with: everyagent loop resume {loop.name}")


def _describe_work(round_: Round) -> str:
    if round_.commits:
        return " ".join(commit[:8] for commit in round_.commits)
    return "not committed" if round_.changed else "no change"


def _describe_check(check: Check) -> str:
    return " ".join(problem.splitlines()[0].rstrip(":") for problem in check.problems) or "The checks pass."
