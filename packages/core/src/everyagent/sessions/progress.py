"""How far the work got, according to a chain of sessions and git's reflog. Hooks load this module."""

from everyagent.sessions import brief_markers, chain, checkpoints, git_state, user_words
from everyagent.sessions.finder import Finder
from everyagent.sessions.session_facts import Session
from everyagent.sessions.todos import Todo
from everyagent.support import reflog
from everyagent.support.light_record import LightRecord

# A commit's time has whole seconds, and a host may record the call that made it a moment early.
_COMMIT_TOLERANCE_SECONDS = 2


class Progress(LightRecord):
    host: str
    session: str
    updated: float
    branch: str
    goal: str  # NOT redacted yet, like the next field
    request: str  # the last message that is no filler
    unfinished: str  # why the work is unfinished; empty if it is finished
    files: list[str]  # If there are any, the work is unfinished only while one of them is uncommitted.


def assess(finder: Finder, last: Session, history: list[reflog.Entry], current_branch: str) -> Progress:
    sessions, source = chain.leading_to(finder, last), last.source
    files = []
    if not last.ended:
        reason = "it was cut off"
    elif any(todo.state != "done" for todo in latest_todos(sessions)):
        reason = "steps are left to do"
    else:
        files = changed_files(source.root, sessions, commits_made(sessions, history))
        reason = "its changes are not committed" if files else ""
    goal, corrections = goal_and_corrections(sessions)
    branch = branch_of(last, history, current_branch)
    return Progress(
        source.host, source.id, source.updated, branch, goal, [goal, *corrections][-1], reason, files
    )


def goal_and_corrections(sessions: list[Session]) -> tuple[str, list[str]]:
    inherited = brief_markers.user_messages(sessions[0].brief) if sessions else []
    return user_words.goal_and_corrections(
        inherited + [one for session in sessions for one in session.prompts]
    )


def latest_todos(sessions: list[Session]) -> list[Todo]:
    return next((session.todo_list for session in reversed(sessions) if session.todo_list), [])


def branch_of(session: Session, history: list[reflog.Entry], current_branch: str) -> str:
    """Returns the branch that a session worked on, from its transcript, the reflog or its checkpoints."""
    source = session.source
    # A transcript says "HEAD" if no branch was checked out.
    if known := session.branch.removeprefix("HEAD") or git_state.branch_left_after(source.updated, history):
        return known
    recorded = [one["branch"] for one in checkpoints.read(source.root) if one["session"] == source.id]
    return recorded[-1] if recorded else current_branch


def commits_made(sessions: list[Session], history: list[reflog.Entry]) -> list[reflog.Entry]:
    """Returns the commits that were made during the sessions, without those that an amend replaced."""
    periods = [(int(one.source.started), one.source.updated + _COMMIT_TOLERANCE_SECONDS) for one in sessions]
    commits: list[reflog.Entry] = []
    for entry in history:
        if entry.action.startswith("commit") and any(start <= entry.time <= end for start, end in periods):
            if entry.action == "commit (amend)" and commits:
                commits.pop()
            commits.append(entry)
    return commits


def changed_files(root: str, sessions: list[Session], commits: list[reflog.Entry]) -> list[str]:
    written = [path for session in sessions for path in session.files]
    return list(dict.fromkeys(written + git_state.files_in(root, commits)))
