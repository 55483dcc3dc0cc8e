"""Choosing a session, and following it back through the handoffs that led to it."""

from collections.abc import Iterable, Iterator

from everyagent.sessions import brief_markers, record_store, session
from everyagent.sessions.finder import Finder, Source
from everyagent.sessions.session import Session
from everyagent.support.errors import UserError

LONGEST = 12
# A launched host begins its session at the first prompt, which the user may be slow with.
LAUNCH_SECONDS = 3600


def sessions(finder: Finder, sources: Iterable[Source]) -> Iterator[Session]:
    """Those that hold work, unlike one that only tried "hi" against the usage limit."""
    for source in sources:
        try:
            found = session.read(finder, source)
        except OSError as error:
            finder.unreadable[source.path] = error.strerror or str(error)
            continue
        if found.files or not all(map(session.is_filler, found.prompts)) or _origin(finder, found):
            yield found


def latest(finder: Finder, hosts: Iterable[str] = (), *, here_only: bool = False) -> Session | None:
    """The newest session of this checkout; failing that, of another worktree."""
    for here in (True,) if here_only else (True, False):
        sources = (source for source in finder.newest_first(hosts) if (source.root == finder.root) == here)
        if found := next((found for found in sessions(finder, sources) if not found.is_asking), None):
            return found
    return None


def named(finder: Finder, name: str, hosts: Iterable[str] = ()) -> Session:
    """By its id, or by any part of it that no other session has."""
    matches: dict[str, Source] = {}
    for source in finder.newest_first(hosts):
        if name == source.id:
            matches = {name: source}
            break
        if name in source.id:
            matches.setdefault(source.id, source)
    if len(matches) > 1:
        raise UserError(f"{len(matches)} sessions match {name!r}. Give more of the id.")
    for found in sessions(finder, matches.values()):
        return found
    raise UserError(f"This project has no session {name!r}. `everyagent handoff --list` shows them.")


def leading_to(finder: Finder, last: Session) -> list[Session]:
    """Oldest first, and ending with `last`."""
    chain = [last]
    while (key := _origin(finder, chain[0])) and (earlier := _by_key(finder, key)):
        if any(earlier.source == later.source for later in chain):
            break
        chain.insert(0, earlier)
        if len(chain) >= LONGEST and earlier.brief:  # its brief stands in for all before it
            break
    return chain


def _origin(finder: Finder, found: Session) -> str:
    if found.brief:
        return brief_markers.origin(found.brief)
    # A brief that came as a file is not in the transcript. It went to the host's first session after that.
    source = found.source
    for launch in reversed(record_store.read(source.root, "launches", "host", "from")):
        begun = int(launch["time"])  # some hosts keep whole seconds
        if launch["host"] == source.host and launch.get("as_file") and begun <= source.started:
            others = (
                other for other in finder.newest_first([source.host], begun) if other.root == source.root
            )
            is_first = not any(begun <= other.started < source.started for other in others)
            return str(launch["from"]) if is_first and source.started - begun < LAUNCH_SECONDS else ""
    return ""


def _by_key(finder: Finder, key: str) -> Session | None:
    hosts = [host for host in finder.formats if key.startswith(f"{host}:")]
    sources = (
        found for found in finder.newest_first(hosts) if brief_markers.key(found.host, found.id) == key
    )
    return next(sessions(finder, sources), None) if hosts else None
