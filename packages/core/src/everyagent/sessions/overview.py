"""Sessions at a glance, for a list and for `status`."""

from collections.abc import Iterable
from itertools import islice

from everyagent.sessions import chain, git_state, work
from everyagent.sessions.finder import Finder
from everyagent.sessions.session import Session
from everyagent.support.record import Record


class Glance(Record, frozen=True):
    host: str
    session: str
    updated: float
    root: str
    branch: str
    goal: str
    unfinished: str  # the reason, if it is


def listing(root: str, hosts: Iterable[str] = (), count: int = 20) -> list[Glance]:
    finder = Finder(root)
    found = islice(chain.sessions(finder, finder.newest_first(hosts)), count)
    return [_glance(finder, session) for session in found]


def latest(root: str) -> Glance | None:
    finder = Finder(root)
    found = chain.latest(finder)
    return _glance(finder, found) if found else None


def _glance(finder: Finder, last: Session) -> Glance:
    root = last.source.root
    gist = work.gist(finder, last, git_state.moves(root), git_state.branch(root))
    if gist.files and not git_state.any_uncommitted(root, gist.files):
        gist = gist._replace(unfinished="")
    return Glance(gist.host, gist.session, gist.updated, root, gist.branch, gist.goal, gist.unfinished)
