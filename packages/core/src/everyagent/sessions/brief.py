"""Building a brief: what another agent needs to know to continue a session's work."""

import time
from collections.abc import Iterable

from everyagent.sessions import budget, chain, git_state, notes, progress
from everyagent.sessions.brief_model import Brief, Failure, SessionInfo, Step
from everyagent.sessions.finder import Finder
from everyagent.sessions.session_facts import Session
from everyagent.support.errors import UserError

NOTE_MAX_AGE_SECONDS = 3 * 24 * 3600  # counted back from the start of the work


def build(
    root: str, *, hosts: Iterable[str] = (), session: str = "", tokens: int = budget.DEFAULT_TOKENS
) -> Brief:
    """Returns the redacted brief of the session with this id, or else of the latest session."""
    finder, hosts = Finder(root), list(hosts)
    last = chain.find_by_id(finder, session, hosts) if session else chain.find_latest(finder, hosts)
    full = gather(finder, last)
    # Notes alone make a brief, unless the user asked for a host's session.
    if last is None and (hosts or not full.notes):
        of_hosts = f" of {', '.join(hosts)}" if hosts else ""
        hint = "If the host's folder was moved, set the variable that moves it."
        raise UserError(" ".join([f"No session{of_hosts} was found for {root}.", *full.problems, hint]))
    return budget.fit(full, tokens)


def gather(finder: Finder, last: Session | None) -> Brief:
    """Returns the full brief. It is NOT redacted yet: pass it through `budget.fit` before showing it."""
    sessions = chain.leading_to(finder, last) if last else []
    root = last.source.root if last else finder.root
    status, history = git_state.status(root), git_state.recent_reflog(root)
    infos = [_info(session, progress.branch_of(session, history, status.branch)) for session in sessions]
    commits = progress.commits_made(sessions, history)
    goal, *corrections = progress.user_messages(sessions)
    branches = {status.branch, *(info.branch for info in infos)}
    started = infos[0].started if infos else time.time()
    questions = notes.read(root, "questions", branches, started) + (last.questions if last else [])
    return Brief(
        root=root,
        sessions=infos,
        goal=goal,
        corrections=corrections,
        plan=[Step(todo.text, todo.state) for todo in progress.latest_todos(sessions)],
        outline=_last_text(session.outline for session in sessions),
        files=progress.changed_files(root, sessions, commits),
        commits=git_state.one_line_each(root, commits),
        failure=_last_failure(sessions),
        reply=_last_text(session.reply for session in sessions),
        cut_off=last is not None and not last.ended,
        error=last.error if last else "",
        questions=list(dict.fromkeys(questions)),
        notes=notes.read(root, "notes", branches, started - NOTE_MAX_AGE_SECONDS),
        branch=status.branch,
        head=status.head[:12],
        uncommitted=[f"{code} {path}" for code, path in status.changed],
        problems=[f"{path} could not be read: {reason}." for path, reason in finder.unreadable.items()],
        omitted=0,
    )


def _info(session: Session, branch: str) -> SessionInfo:
    source = session.source
    return SessionInfo(source.host, source.id, source.started, source.updated, branch)


def _last_text(texts: Iterable[str]) -> str:
    return next((text for text in reversed(list(texts)) if text), "")


def _last_failure(sessions: list[Session]) -> Failure | None:
    """Returns the most recent failed command that did not pass in a later run."""
    seen = set()
    for session in reversed(sessions):
        for command, error_output in reversed(session.command_results.items()):
            if error_output is not None and command not in seen:
                return Failure(command, error_output)
            seen.add(command)
    return None
