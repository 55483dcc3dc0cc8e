"""Reading sessions, and following one back through the handoffs and plans that led to it."""

from collections.abc import Iterable, Iterator

from everyagent.sessions import brief_markers, handoff_state, session_facts, user_words
from everyagent.sessions.finder import Finder, Source
from everyagent.sessions.session_facts import Session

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
        has_real_prompt = not all(map(user_words.is_filler, found.prompts))
        if found.files or has_real_prompt or _predecessor_key(finder, found):
            yield found


def leading_to(finder: Finder, last: Session) -> list[Session]:
    """Returns the sessions that handed their work on to `last`, oldest first, and then `last` itself."""
    chain = [last]
    while earlier := _find_by_key(finder, _predecessor_key(finder, chain[0])):
        if any(earlier.source == later.source for later in chain):
            break
        chain.insert(0, earlier)
        if len(chain) >= MAX_LENGTH and (
            earlier.brief or earlier.continues
        ):  # That sums up the earlier ones.
            break
    return chain


def _predecessor_key(finder: Finder, found: Session) -> str:
    """Returns the key of the session whose brief or plan this one got, or an empty string."""
    if found.brief:
        return brief_markers.origin(found.brief)
    source = found.source
    if found.continues:
        return brief_markers.session_key(source.host, found.continues)
    # A brief that came as a file is not in the transcript. It went to the first session after the launch.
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
