"""A brief's fields, as `handoff --json` prints them."""

from typing import Literal

from everyagent.support.record import Record


class Step(Record, frozen=True):
    text: str
    state: str  # "open", "doing" or "done"


class Failure(Record, frozen=True):
    command: str
    output: str
    edited_since: bool  # Files were changed after it ran.


class Message(Record, frozen=True):
    speaker: Literal["user", "agent"]
    text: str


class SessionInfo(Record, frozen=True):
    host: str
    id: str
    started: float
    updated: float
    branch: str
    transcript: str  # the file's path


class Brief(Record, frozen=True):
    root: str
    sessions: list[SessionInfo]  # oldest first
    picked: str  # why the last of them was picked
    request: str  # what the user last asked for
    conversation: list[Message]  # before the request, oldest first; of each turn, the agent's last reply
    steps: list[str]  # what the agent has done since the request
    goal: str  # the user's first message
    corrections: list[str]  # the user's later messages
    plan: list[Step]  # the agent's to-do list
    outline: str  # a plan in prose
    findings: list[str]  # the agent's sentences that name a cause
    dead_ends: list[str]  # those that say what did not work
    summary: str  # from the last compaction
    files: list[str]
    files_read: list[str]  # and not changed
    commits: list[str]
    failure: Failure | None
    reply: str  # the agent's last one
    ends_with_reply: bool  # That reply is the last thing in the transcript.
    cut_off: bool  # The last turn did not end with a reply.
    error: str  # why the host stopped
    questions: list[str]
    notes: list[str]
    branch: str
    head: str
    uncommitted: list[str]
    problems: list[str]  # transcript files that could not be read
    omitted: int  # how many items did not fit the budget
