"""Building a brief: what another agent needs to know to continue a session's work."""

import time
from collections.abc import Iterable

from msgspec.structs import replace

from everyagent.sessions import (
    budget,
    chain,
    conversation,
    failures,
    git_state,
    notes,
    picking,
    progress,
    todos,
    tool_calls,
)
from everyagent.sessions.brief_model import Brief, SessionInfo, Step
from everyagent.sessions.finder import Finder
from everyagent.sessions.session_facts import Session
from everyagent.support.errors import UserError, counted

NOTE_MAX_AGE_SECONDS = 3 * 24 * 3600  # counted back from the start of the work


def build(
    root: str, *, hosts: Iterable[str] = (), session: str = "", tokens: int = budget.DEFAULT_TOKENS
) -> Brief:
    """Returns the redacted brief of the session with this id, or else of the latest work."""
    finder, hosts = Finder(root), list(hosts)
    pick = (
        picking.Pick(picking.by_id(finder, session, hosts), []) if session else picking.latest(finder, hosts)
    )
    full = gather(finder, pick.session)
    # Notes alone make a brief, unless the user asked for a host's session.
    if pick.session is None and (hosts or not full.notes):
        of_hosts = f" of {', '.join(hosts)}" if hosts else ""
        hint = "If the host's folder was moved, set the variable that moves it."
        raise UserError(" ".join([f"No session{of_hosts} was found for {root}.", *full.problems, hint]))
    return budget.fit(replace(full, picked="the one that was asked for" if session else _why(pick)), tokens)


def gather(finder: Finder, last: Session | None) -> Brief:
    """Returns the full brief. It is NOT redacted yet: pass it through `budget.fit` before showing it."""
    sessions = chain.leading_to(finder, last) if last else []
    root = last.source.root if last else finder.root
    status, history = git_state.status(root), git_state.recent_reflog(root)
    infos = [_info(session, progress.branch_of(session, history, status.branch)) for session in sessions]
    commits = progress.commits_made(sessions, history)
    branches = {status.branch, *(info.branch for info in infos)}
    started = infos[0].started if infos else time.time()
    questions = notes.read(root, "questions", branches, started)
    questions += conversation.open_questions(last) if last else []
    turns = [turn for session in sessions for turn in session.turns]
    said = conversation.of(sessions)
    goal, corrections = progress.goal_and_corrections(sessions)
    findings, dead_ends = conversation.findings_and_dead_ends(sessions)
    files = progress.changed_files(root, sessions, commits)
    return Brief(
        root=root,
        sessions=infos,
        picked="",
        request=said.request,
        conversation=said.earlier,
        steps=said.steps,
        goal=goal,
        corrections=corrections,
        plan=[Step(todo.text, todo.state) for todo in progress.latest_todos(sessions)],
        outline=_last_text(todos.proposed_plan(session.calls) for session in sessions),
        findings=findings,
        dead_ends=dead_ends,
        summary=_last_text(turn.summary for turn in turns),
        files=files,
        files_read=[path for path in _files_read(sessions) if path not in files],
        commits=git_state.one_line_each(root, commits),
        failure=failures.still_open(sessions),
        reply=_last_text(reply for turn in turns for reply in turn.replies),
        ends_with_reply=said.ends_with_reply,
        cut_off=last is not None and not last.ended,
        error=last.turns[-1].error if last and last.turns else "",
        questions=list(dict.fromkeys(questions)),
        notes=notes.read(root, "notes", branches, started - NOTE_MAX_AGE_SECONDS),
        branch=status.branch,
        head=status.head[:12],
        uncommitted=[f"{code} {path}" for code, path in status.changed],
        problems=finder.problems(),
        omitted=0,
    )


def without_prompts(full: Brief) -> Brief:
    """For a caller that gives the next agent a request of its own."""
    replies = [message for message in full.conversation if message.speaker == "agent"]
    return replace(full, request="", goal="", corrections=[], conversation=replies)


def _why(pick: picking.Pick) -> str:
    if not pick.passed_over:
        return "the newest one with work in it"
    newest = pick.passed_over[0]
    reason = f"{newest.source.host} {newest.source.id}, {picking.reason_to_pass_over(newest)}"
    return f"the newest real work; {counted(len(pick.passed_over), 'newer session')} passed over ({reason})"


def _info(session: Session, branch: str) -> SessionInfo:
    source = session.source
    return SessionInfo(source.host, source.id, source.started, source.updated, branch, source.path)


def _last_text(texts: Iterable[str]) -> str:
    return next((text for text in reversed(list(texts)) if text), "")


def _files_read(sessions: list[Session]) -> list[str]:
    """Returns each file once, the one that was read last at the end."""
    newest_first: list[str] = []
    for session in reversed(sessions):
        reads = [call for call in session.calls if call.tool in session.tools.read_tools and not call.failed]
        newest_first += tool_calls.files_of(reads[::-1], session.source.root, session.source.cwd)
    return list(dict.fromkeys(newest_first))[::-1]
