"""What a chain of sessions and git's reflog say about the work. Hooks load this, so it imports little."""

from typing import NamedTuple

from everyagent.sessions import brief_markers, chain, checkpoints, git_state, plans
from everyagent.sessions.finder import Finder
from everyagent.sessions.git_state import Move
from everyagent.sessions.redaction import excerpt
from everyagent.sessions.session import Session, is_filler

# A commit's time has whole seconds, and a host may record the call that made it a moment early.
_SLACK = 2


class Gist(NamedTuple):
    host: str
    session: str
    updated: float
    branch: str
    goal: str  # redacted
    unfinished: str  # the reason, if it is
    files: list[str]  # if any are given, the reason holds only while one of them is not committed


def said(sessions: list[Session]) -> list[str]:
    """Each thing that the user said, once. A repeated correction keeps its last place."""
    inherited = brief_markers.users_words(sessions[0].brief) if sessions else []
    prompts = inherited + [prompt for found in sessions for prompt in found.prompts]
    goal, *later = [prompt for prompt in prompts if not is_filler(prompt)] or prompts[:1] or [""]
    return [goal, *[prompt for prompt in dict.fromkeys(reversed(later)) if prompt != goal][::-1]]


def plan(sessions: list[Session]) -> list[tuple[str, plans.State]]:
    return next((found.plan for found in reversed(sessions) if found.plan), [])


def branch(found: Session, history: list[Move], current: str) -> str:
    source = found.source
    if known := found.branch.removeprefix("HEAD") or git_state.branch_left_after(source.updated, history):
        return known
    kept = [point["branch"] for point in checkpoints.read(source.root) if point["session"] == source.id]
    return kept[-1] if kept else current


def commits(sessions: list[Session], history: list[Move]) -> list[Move]:
    """Those made during the sessions, and not amended away."""
    spans = [(int(found.source.started), found.source.updated + _SLACK) for found in sessions]
    made = [
        move
        for move in history
        if move.action.startswith("commit") and any(start <= move.time <= end for start, end in spans)
    ]
    replaced = [later.action == "commit (amend)" for later in made[1:]]
    return [commit for commit, gone in zip(made, [*replaced, False], strict=False) if not gone]


def files(root: str, sessions: list[Session], made: list[Move]) -> list[str]:
    written = [path for found in sessions for path in found.files]
    return list(dict.fromkeys(written + git_state.files_in(root, [move.commit for move in made])))


def gist(finder: Finder, last: Session, history: list[Move], current: str) -> Gist:
    sessions, source, changed = chain.leading_to(finder, last), last.source, []
    if not last.ended:
        reason = "it was cut off"
    elif any(state != "done" for _, state in plan(sessions)):
        reason = "steps are left to do"
    else:
        changed = files(source.root, sessions, commits(sessions, history))
        reason = "its changes are not committed" if changed else ""
    goal = " ".join(excerpt(said(sessions)[0], 160, head=1).split())
    return Gist(source.host, source.id, source.updated, branch(last, history, current), goal, reason, changed)
