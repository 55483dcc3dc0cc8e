"""A brief's fields, as `handoff --json` prints them."""

from everyagent.sessions.plans import State
from everyagent.support.record import Record


class Step(Record, frozen=True):
    text: str
    state: State


class Failure(Record, frozen=True):
    command: str
    output: str


class Origin(Record, frozen=True):
    host: str
    id: str
    started: float
    updated: float
    branch: str


class Brief(Record, frozen=True):
    root: str
    sessions: list[Origin]  # oldest first
    goal: str
    corrections: list[str]
    plan: list[Step]
    outline: str  # a plan in prose
    files: list[str]
    commits: list[str]
    failure: Failure | None
    reply: str
    cut_off: bool
    error: str
    questions: list[str]
    notes: list[str]
    branch: str
    head: str
    uncommitted: list[str]
    problems: list[str]  # stores that could not be read
    omitted: int  # items that did not fit the budget
