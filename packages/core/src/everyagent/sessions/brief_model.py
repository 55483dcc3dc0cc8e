"""A brief's fields, as `handoff --json` prints them."""

from everyagent.sessions.todos import TodoState
from everyagent.support.record import Record


class Step(Record, frozen=True):
    text: str
    state: TodoState


class Failure(Record, frozen=True):
    command: str
    output: str


class SessionInfo(Record, frozen=True):
    host: str
    id: str
    started: float
    updated: float
    branch: str


class Brief(Record, frozen=True):
    root: str
    sessions: list[SessionInfo]  # oldest first
    goal: str
    corrections: list[str]  # the user's later messages
    plan: list[Step]  # the agent's to-do list
    outline: str  # a plan in prose
    files: list[str]
    commits: list[str]
    failure: Failure | None
    reply: str  # the agent's last one
    cut_off: bool  # The last turn did not end with a reply.
    error: str  # why the host stopped
    questions: list[str]
    notes: list[str]
    branch: str
    head: str
    uncommitted: list[str]
    problems: list[str]  # transcript files that could not be read
    omitted: int  # how many items did not fit the budget
