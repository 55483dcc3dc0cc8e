"""Picking the session to hand over: the person's own work, and not whichever transcript is newest."""

from collections.abc import Iterable

from everyagent.sessions import chain, session_facts, user_words
from everyagent.sessions.finder import Finder, Source
from everyagent.sessions.session_facts import Session
from everyagent.support.errors import UserError
from everyagent.support.light_record import LightRecord

BACKGROUND, QUICK_QUESTION = "a program's background run", "a quick question"
_MAX_CALLS_OF_QUICK_QUESTION = 5
# Work that stopped longer than this before a quick question does not take its place.
_MAX_SECONDS_BEFORE_QUESTION = 3 * 24 * 3600


class Pick(LightRecord):
    session: Session | None
    passed_over: list[Session]  # newer ones, newest first


def latest(finder: Finder, hosts: Iterable[str] = ()) -> Pick:
    """Picks among the sessions of this checkout or, if it has none, of its other worktrees."""
    here = (source for source in finder.newest_first(hosts) if source.root == finder.root)
    pick = among(chain.read_sessions(finder, here))
    if pick.session is None:
        elsewhere = (source for source in finder.newest_first(hosts) if source.root != finder.root)
        pick = among(chain.read_sessions(finder, elsewhere))
    return pick


def among(newest_first: Iterable[Session]) -> Pick:
    """Picks the newest session that is real work. Failing that, a question wins over a background run."""
    passed_over: list[Session] = []
    question = None
    for session in newest_first:
        if session.is_waiting_for_brief:  # It is the agent that runs `handoff`.
            continue
        if question and question.source.updated - session.source.updated > _MAX_SECONDS_BEFORE_QUESTION:
            break
        reason = reason_to_pass_over(session)
        if not reason:
            return Pick(session, passed_over)
        if reason == QUICK_QUESTION:
            question = question or session
        passed_over.append(session)
    best = question or next(iter(passed_over), None)
    return Pick(best, passed_over[: passed_over.index(best)] if best else [])


def reason_to_pass_over(session: Session) -> str:
    if session.is_background:
        return BACKGROUND
    if len(session.turns) > 1 or not session.ended or session.files or session.todo_list or session.brief:
        return ""
    prompt, calls = session.turns[0].prompt, len(session.calls)
    is_question = user_words.is_question(prompt) and "\n" not in prompt
    return QUICK_QUESTION if is_question and calls <= _MAX_CALLS_OF_QUICK_QUESTION else ""


def by_id(finder: Finder, wanted: str, hosts: Iterable[str] = ()) -> Session:
    return session_facts.read(finder, find_source(finder, wanted, hosts))


def find_source(finder: Finder, wanted: str, hosts: Iterable[str] = ()) -> Source:
    """`wanted` is a session's id, or a part of it that no other session has."""
    matches = matching(finder, wanted, hosts)
    if len(matches) > 1:
        raise UserError(f"{len(matches)} sessions match {wanted!r}. Give more of the id.")
    if not matches:
        missing = f"This project has no session {wanted!r}. `everyagent sessions list` shows them."
        raise UserError(" ".join([missing, *finder.problems()]))
    return matches[0]


def matching(finder: Finder, wanted: str, hosts: Iterable[str] = ()) -> list[Source]:
    matches = []
    for source in finder.newest_first(hosts):
        if wanted == source.id:
            return [source]
        if wanted in source.id:
            matches.append(source)
    return matches
