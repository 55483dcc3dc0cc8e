"""Choosing a session, and following it back through the handoffs that led to it."""

from collections.abc import Iterable, Iterator

from everyagent.sessions import brief_markers, handoff_state, session_facts
from everyagent.sessions.finder import Finder, Source
from everyagent.sessions.session_facts import Session
from everyagent.support.errors import UserError

MAX_LENGTH = 12
# A host that `resume` launched starts its session only at the first prompt, which may take the user a while.
MAX_SECONDS_AFTER_LAUNCH = 3600


def read_sessions(finder: Finder, sources: Iterable[Source]) -> Iterator[Session]:
    """Reads the sessions one by one. It skips those without any work, such as a lone "hi"."""
    for source in sources:
        try:
            found = session_facts.read(finder, source)
        except OSError as error:
            finder.note_unreadable(source.path, error)
            continue
        has_real_prompt = not all(map(session_facts.is_filler, found.prompts))
        if found.files or has_real_prompt or _predecessor_key(finder, found):
            yield found


def find_latest(finder: Finder, hosts: Iterable[str] = ()) -> Session | None:
    """Returns the newest session of this checkout or, if it has none, of another worktree."""
    here = (source for source in finder.newest_first(hosts) if source.root == finder.root)
    found = _first_with_work(finder, here)
    if found is None:
        elsewhere = (source for source in finder.newest_first(hosts) if source.root != finder.root)
        found = _first_with_work(finder, elsewhere)
    return found


def find_by_id(finder: Finder, wanted: str, hosts: Iterable[str] = ()) -> Session:
    """`wanted` is a session's id, or a part of it that no other session has."""
    matches: dict[str, Source] = {}
    for source in finder.newest_first(hosts):
        if wanted == source.id:
            matches = {wanted: source}
            break
        if wanted in source.id:
            matches.setdefault(source.id, source)
    if len(matches) > 1:
        raise UserError(f"{len(matches)} sessions match {wanted!r}. Give more of the id.")
    found = next(read_sessions(finder, matches.values()), None)
    if found is None:
        raise UserError(f"This project has no session {wanted!r}. `everyagent handoff --list` shows them.")
    return found


def leading_to(finder: Finder, last: Session) -> list[Session]:
    """Returns the sessions that handed their work on to `last`, oldest first, and then `last` itself."""
    chain = [last]
    while earlier := _find_by_key(finder, _predecessor_key(finder, chain[0])):
        if any(earlier.source == later.source for later in chain):
            break
        chain.insert(0, earlier)
        if len(chain) >= MAX_LENGTH and earlier.brief:  # Its brief sums up the sessions before it.
            break
    return chain


def _first_with_work(finder: Finder, sources: Iterable[Source]) -> Session | None:
    """The agent that runs `handoff` has the newest session itself, and does not want that one."""
    return next((found for found in read_sessions(finder, sources) if not found.is_waiting_for_brief), None)


def _predecessor_key(finder: Finder, found: Session) -> str:
    """Returns the key of the session whose brief this one got, or an empty string."""
    if found.brief:
        return brief_markers.origin(found.brief)
    # A brief that came as a file is not in the transcript. It went to the first session after the launch.
    source = found.source
    for launch in reversed(handoff_state.launches_of(source.root, source.host)):
        launched = int(launch.time)  # Some hosts record whole seconds.
        if launch.as_file and launched <= source.started:
            return launch.origin if _is_first_after(finder, source, launched) else ""
    return ""


def _is_first_after(finder: Finder, source: Source, launched: int) -> bool:
    if source.started - launched >= MAX_SECONDS_AFTER_LAUNCH:
        return False
    return not any(
        other.root == source.root and launched <= other.started < source.started
        for other in finder.newest_first([source.host], since=launched)
    )


def _find_by_key(finder: Finder, key: str) -> Session | None:
    host = key.partition(":")[0]
    if host not in finder.formats:
        return None
    sources = (one for one in finder.newest_first([host]) if brief_markers.session_key(host, one.id) == key)
    return next(read_sessions(finder, sources), None)
