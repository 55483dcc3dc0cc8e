"""The brief as data: gathered from a chain of sessions and from git, then redacted and cut to a budget."""

import time
from collections.abc import Iterable

from everyagent.sessions import budget, chain, git_state, notes, work
from everyagent.sessions.brief_fields import Brief, Failure, Origin, Step
from everyagent.sessions.finder import Finder
from everyagent.sessions.session import Session
from everyagent.support.errors import UserError

NOTE_SECONDS = 3 * 24 * 3600


def of(
    root: str,
    *,
    hosts: Iterable[str] = (),
    session: str = "",
    tokens: int = budget.DEFAULT,
    here_only: bool = False,
) -> Brief:
    """The brief of the session with that id, or of the latest. `here_only` leaves out other worktrees."""
    finder, hosts = Finder(root), list(hosts)
    last = (
        chain.named(finder, session, hosts) if session else chain.latest(finder, hosts, here_only=here_only)
    )
    whole = gather(finder, last)
    if not (last or (whole.notes and not hosts)):
        raise UserError(
            f"No session{' of ' + ', '.join(hosts) if hosts else ''} was found for {root}."
            + "".join(f" {problem}" for problem in whole.problems)
            + " If the host's folder was moved, set the variable that moves it."
        )
    return budget.fit(whole, tokens)


def gather(finder: Finder, last: Session | None) -> Brief:
    """Everything there is to tell, not yet redacted."""
    sessions = chain.leading_to(finder, last) if last else []
    root = last.source.root if last else finder.root
    now, history = git_state.state(root), git_state.moves(root)
    origins = [_origin(found, work.branch(found, history, now.branch)) for found in sessions]
    commits, said = work.commits(sessions, history), work.said(sessions)
    branches = {now.branch, *(origin.branch for origin in origins)}
    start = origins[0].started if origins else time.time()
    return Brief(
        root=root,
        sessions=origins,
        goal=said[0],
        corrections=said[1:],
        plan=[Step(*step) for step in work.plan(sessions)],
        outline=next((found.outline for found in reversed(sessions) if found.outline), ""),
        files=work.files(root, sessions, commits),
        commits=[f"{move.commit} {move.subject}" for move in commits],
        failure=_last_failure(sessions),
        reply=next((found.reply for found in reversed(sessions) if found.reply), ""),
        cut_off=bool(last and not last.ended),
        error=last.error if last else "",
        questions=list(
            dict.fromkeys(notes.read(root, "questions", branches, start) + (last.questions if last else []))
        ),
        notes=notes.read(root, "notes", branches, start - NOTE_SECONDS),
        branch=now.branch,
        head=now.head[:12],
        uncommitted=[f"{status} {path}" for status, path in now.changed],
        problems=[f"{path} could not be read: {reason}." for path, reason in finder.unreadable.items()],
        omitted=0,
    )


def _origin(found: Session, branch: str) -> Origin:
    source = found.source
    return Origin(source.host, source.id, source.started, source.updated, branch)


def _last_failure(sessions: list[Session]) -> Failure | None:
    outcomes: dict[str, str | None] = {}
    for command, output in (pair for found in sessions for pair in found.outcomes.items()):
        outcomes.pop(command, None)
        outcomes[command] = output
    failures = (
        Failure(command, output) for command, output in reversed(outcomes.items()) if output is not None
    )
    return next(failures, None)
