"""One-line summaries of sessions, for `handoff --list` and `status`."""

from collections.abc import Iterable
from itertools import islice

from everyagent.sessions import chain, git_state, picking, progress, redaction
from everyagent.sessions.finder import Finder
from everyagent.sessions.session_facts import Session
from everyagent.support.record import Record


class SessionSummary(Record, frozen=True):
    host: str
    session: str
    updated: float
    root: str
    branch: str
    goal: str
    request: str
    unfinished: str  # why the work is unfinished; empty if it is finished


def newest(root: str, hosts: Iterable[str] = (), count: int = 20) -> list[SessionSummary]:
    finder = Finder(root)
    sessions = islice(chain.read_sessions(finder, finder.newest_first(hosts)), count)
    return [_summarise(finder, session) for session in sessions]


def latest(root: str) -> SessionSummary | None:
    finder = Finder(root)
    session = picking.latest(finder).session
    return _summarise(finder, session) if session else None


def _summarise(finder: Finder, last: Session) -> SessionSummary:
    root = last.source.root
    work = progress.assess(finder, last, git_state.recent_reflog(root), git_state.branch(root))
    is_committed = work.files and not git_state.any_uncommitted(root, work.files)
    unfinished = "" if is_committed else work.unfinished
    goal, request = redaction.one_line(work.goal), redaction.one_line(work.request)
    return SessionSummary(work.host, work.session, work.updated, root, work.branch, goal, request, unfinished)
