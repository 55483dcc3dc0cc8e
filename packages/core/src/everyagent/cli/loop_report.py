"""Printing a loop's progress, rounds and state."""

import os
import time

from everyagent.cli.output import print_table, say, some_of
from everyagent.cli.review_report import review_lines, review_summary
from everyagent.loops.model import Check, Loop, Round, State
from everyagent.sessions.redaction import clean
from everyagent.support.errors import printable

_EXPLANATIONS: dict[State, str] = {
    "killed": "Its runner is gone.",
    "stalled": "The last rounds changed nothing.",
    "no host": "No host could work.",
    "rejected": "The checks pass, but the review still has serious findings.",
    "not reviewed": "The checks pass, but a reviewer gave no answer that could be read.",
}


class Progress:
    """Prints what is new in a loop each time that it is called."""

    def __init__(self, earlier: Loop | None = None) -> None:
        self._printed = set(_lines_so_far(earlier) if earlier else ())

    def __call__(self, loop: Loop) -> None:
        lines = _lines_so_far(loop)
        if loop.waiting_until and loop.state == "running":
            lines.append(_describe_wait(loop.waiting_until))
        for line in lines:
            if line not in self._printed:
                self._printed.add(line)
                say(printable(line))


def _lines_so_far(loop: Loop) -> list[str]:
    lines = [line for round_ in loop.rounds for line in _progress_lines(round_)]
    return lines + [f"Review {n}: {review_summary(review)}" for n, review in enumerate(loop.reviews, 1)]


def _describe_wait(until: float) -> str:
    return f"Waiting for a usage limit, until {_clock(until)}."


def _clock(moment: float) -> str:
    return time.strftime("%b %d %H:%M", time.localtime(moment))


def _progress_lines(round_: Round) -> list[str]:
    lines = [f"{round_.host} is working."]
    if round_.ended:
        error = f" ({' '.join(round_.error.split())})" if round_.error else ""
        lines.append(f"{round_.host}: {round_.outcome}{error}; {_describe_work(round_)}.")
    if round_.check:
        lines.append(_describe_check(round_.check))
    return [f"Round {round_.number}: {line}" for line in lines]


def show_rounds(loop: Loop) -> None:
    say(printable(f"Goal: {clean(loop.goal).strip().partition('\n')[0][:200]}"))
    say(printable(f"Until: {clean(loop.until)}"))
    headers = ["round", "host", "started", "took", "outcome", "exit", "work", "tokens in/out", "check"]
    print_table(headers, map(_row, loop.rounds))


def _row(round_: Round) -> list[str]:
    return [
        str(round_.number),
        round_.host,
        _clock(round_.started),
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
    for line in _reasons(loop):
        say(line)
    if loop.left_out:
        say(printable(f"Left out of the commits, and kept in the worktree: {some_of(loop.left_out)}"))
    if loop.head not in ("", place.base):
        say(f"Review the work: git log -p {place.base[:12]}..{place.branch}")
    if place.has_own_worktree and os.path.isdir(place.worktree):
        say(printable(f"Its worktree is {place.worktree}"))
    elif place.has_own_worktree and loop.head == place.base:
        say("Nothing was changed, so there is no branch.")
    if loop.state not in ("done", "running"):
        say(f"Continue with: everyagent loop resume {loop.name}")


def _reasons(loop: Loop) -> list[str]:
    """Returns the lines that explain the loop's state."""
    lines = []
    if loop.waiting_until and loop.state == "running":
        lines.append(_describe_wait(loop.waiting_until))
    elif loop.waiting_until and loop.state != "killed":
        lines.append(f"A usage limit lasts until {_clock(loop.waiting_until)}, which is beyond --time.")
    if loop.state == "stalled" and not (loop.sandbox or loop.approve_all):
        lines.append(
            "Approvals were on, so hosts could do only what [permissions] allows. --sandbox turns them off."
        )
    if loop.check and loop.check.problems:
        output = loop.check.output.splitlines()[-10:] if loop.check.exit != 0 else []
        lines += [f"  {printable(line)}" for line in [*"\n".join(loop.check.problems).splitlines(), *output]]
        if any("[shortcuts]" in problem for problem in loop.check.problems):
            lines.append("If a kind of shortcut is part of the goal, resume with --allow KIND.")
    if review := loop.current_review:
        lines += [f"  {line}" for line in [*review_lines(review), review_summary(review)]]
    return lines


def _describe_work(round_: Round) -> str:
    if round_.commits:
        return " ".join(commit[:8] for commit in round_.commits)
    return "not committed" if round_.changed else "no change"


def _describe_check(check: Check) -> str:
    return " ".join(problem.splitlines()[0].rstrip(":") for problem in check.problems) or "The checks pass."
