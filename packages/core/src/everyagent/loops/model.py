"""A loop and its rounds, as they are stored in `loop.json`."""

import os
from typing import Literal

from msgspec import field

from everyagent.review.findings import Review
from everyagent.sessions.redaction import clean
from everyagent.support.record import Record

VERSION = 2

Sandbox = Literal["bubblewrap", "host", "wrapper"]
State = Literal[
    "running",
    "done",
    "stopped",
    "killed",
    "stalled",
    "no host",
    "out of rounds",
    "out of time",
    "rejected",
    "not reviewed",
]
Outcome = Literal["running", "ended", "usage limit", "not logged in", "crashed", "timed out", "interrupted"]

# What `--json` and the MCP tool show. The options for hosts are left out, because they may hold API keys.
_PUBLIC_FIELDS = (
    *("version", "name", "state", "goal", "until", "protect", "hosts", "limits", "sandbox", "approve_all"),
    *("place", "head", "check", "rounds", "allow", "reviewers", "reviews", "waiting_until", "left_out"),
)


class Limits(Record, frozen=True, omit_defaults=False):
    """Each start or resume counts from zero again. Times are in seconds."""

    rounds: int = 10
    time: float = 2 * 3600
    round_time: float = 30 * 60
    review_rounds: int = 2  # how often a review's serious findings go back to the worker


class Check(Record, frozen=True):
    """The result of checking the work. It is done if there are no `problems`."""

    exit: int | None  # of the `--until` command; None if it timed out
    output: str
    problems: tuple[str, ...]


class Tokens(Record, frozen=True):
    input: int
    output: int


class Round(Record, frozen=True, omit_defaults=False):
    """One run of one host."""

    number: int
    host: str
    started: float
    ended: float | None = None  # None until the round's work has been committed
    outcome: Outcome = "running"
    exit: int | None = None
    error: str = ""
    resets_at: float | None = None  # when its usage limit ends, if the host said so
    tokens: Tokens | None = None
    changed: bool = False
    commits: tuple[str, ...] = ()
    check: Check | None = None


class Workspace(Record, frozen=True):
    """Where the work is done."""

    checkout: str  # the top folder of the user's checkout
    worktree: str  # the top folder of the loop's worktree; with `--in-place`, the same as `checkout`
    prefix: str  # the project's folder within both
    branch: str
    base: str  # the commit that the loop started from

    @property
    def root(self) -> str:
        return os.path.normpath(os.path.join(self.worktree, self.prefix))

    @property
    def has_own_worktree(self) -> bool:
        return self.worktree != self.checkout


class Loop(Record, frozen=True, kw_only=True, omit_defaults=False):
    version: int = VERSION
    name: str
    goal: str
    until: str
    protect: tuple[str, ...]  # git pathspecs, from the top of the checkout
    setup: str  # the config's setup command
    place: Workspace
    created: float
    # A random value in the environment of every process that the loop starts, by which they can be found.
    marker: str = field(name="mark")

    # `loop resume` may change these options.
    hosts: tuple[str, ...] = ()
    host_args: dict[str, list[str]] = {}
    limits: Limits = Limits()
    approve_all: bool = False
    sandbox: Sandbox | None = None
    writable: tuple[str, ...] = ()
    wrapper: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()  # kinds of shortcut
    reviewers: tuple[str, ...] = ()

    # The runner updates these.
    state: State = "running"
    pid: int = 0  # the runner's
    has_started: bool = field(default=False, name="is_under_way")  # Its worktree and sandbox are ready.
    setup_has_run: bool = field(default=False, name="is_prepared")
    git_dir: str = ""  # git's folder for the worktree; empty while there is no worktree
    head: str = ""  # the last commit when the last round ended
    tree: str = ""  # git's tree of all the work at that time, including what the gate kept uncommitted
    # Stamps of the files that the setup command and the checks created or changed. They are not committed.
    leftovers: frozenset[str] = field(default=frozenset(), name="litter")
    left_out: tuple[str, ...] = ()  # the paths that agents wrote and that no commit can hold
    # When the next host is past its usage limit. It stays set if the loop ended because that is too late.
    waiting_until: float | None = None
    check: Check | None = None
    rounds: tuple[Round, ...] = ()
    reviews: tuple[Review, ...] = ()

    @property
    def current_review(self) -> Review | None:
        """The review of the branch as it is now, by the reviewers that are chosen now."""
        last = self.reviews[-1] if self.reviews else None
        if last and last.head == self.head and self.reviewers == tuple(one.host for one in last.reviewers):
            return last
        return None

    def report(self) -> dict[str, object]:
        fields = {name: getattr(self, name) for name in _PUBLIC_FIELDS}
        return fields | {"goal": clean(self.goal), "until": clean(self.until)}
