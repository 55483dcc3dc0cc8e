"""A loop, and the receipts of its rounds."""

import os
from typing import Literal

from everyagent.support.record import Record

VERSION = 1

Sandbox = Literal["bubblewrap", "host", "wrapper"]
State = Literal["running", "done", "stopped", "killed", "stalled", "no host", "out of rounds", "out of time"]
Outcome = Literal["running", "ended", "usage limit", "not logged in", "crashed", "timed out", "interrupted"]


class Limits(Record, frozen=True, omit_defaults=False):
    """They count afresh at each start or resume. Times are in seconds."""

    rounds: int = 10
    time: float = 2 * 3600
    round_time: float = 30 * 60


class Check(Record, frozen=True):
    """Why the work is not done; with no `problems`, it is."""

    exit: int | None  # of the `--until` command; None if it ran out of time
    output: str
    problems: tuple[str, ...]


class Tokens(Record, frozen=True):
    input: int
    output: int


class Receipt(Record, frozen=True, omit_defaults=False):
    number: int
    host: str
    started: float
    ended: float | None = None
    outcome: Outcome = "running"
    exit: int | None = None
    error: str = ""
    tokens: Tokens | None = None
    changed: bool = False
    commits: tuple[str, ...] = ()
    check: Check | None = None


class Place(Record, frozen=True):
    """Where the work is done."""

    checkout: str  # the top of the user's
    worktree: str  # the same, for a loop in place
    prefix: str  # the project's folder in both
    branch: str
    base: str

    @property
    def root(self) -> str:
        return os.path.normpath(os.path.join(self.worktree, self.prefix))

    @property
    def is_own(self) -> bool:
        return self.worktree != self.checkout


class Loop(Record, frozen=True, kw_only=True, omit_defaults=False):
    version: int = VERSION
    name: str
    goal: str
    until: str
    protect: tuple[str, ...]  # git pathspecs, from the top
    setup: str
    place: Place
    created: float
    mark: str  # in the environment of every process that it starts

    # A resume may change these.
    hosts: tuple[str, ...] = ()
    host_args: dict[str, list[str]] = {}
    limits: Limits = Limits()
    approve_all: bool = False
    sandbox: Sandbox | None = None
    writable: tuple[str, ...] = ()
    wrapper: tuple[str, ...] = ()

    state: State = "running"
    pid: int = 0
    is_under_way: bool = False  # this runner has its worktree and its sandbox
    is_prepared: bool = False  # the setup command has run
    git_dir: str = ""  # the worktree's
    head: str = ""  # the last commit, and...
    tree: str = ""  # ...all work, committed or held back, when the last round ended
    litter: frozenset[str] = frozenset()  # stamps of the files that the setup and the checks left behind
    check: Check | None = None
    rounds: tuple[Receipt, ...] = ()

    def report(self) -> dict[str, object]:
        """For people and agents: without the runner's notes, and the hosts' options, which may hold keys."""
        shown = (
            "version name state goal until protect hosts limits sandbox approve_all place head check rounds"
        )
        return {key: getattr(self, key) for key in shown.split()}
