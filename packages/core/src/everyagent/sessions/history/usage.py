"""Which skills, commands, subagents and servers the sessions used, how often, and when last."""

import re
from collections import Counter
from collections.abc import Iterable

from everyagent.sessions.history import index
from everyagent.support.light_record import LightRecord

KINDS = ("skill", "command", "subagent", "server")


class Use(LightRecord):
    kind: str  # Some hosts start a skill as `/name`, and it then counts as a command.
    name: str  # as the host wrote it; one from a plugin is `plugin:name`
    host: str
    count: int
    sessions: int
    last: float


class Usage(LightRecord):
    sessions: dict[str, int]  # how many were read, by host. With none, "never used" means nothing.
    uses: list[Use]  # by kind, and then the most used first
    problems: list[str]  # transcripts that could not be read


def collect(
    scope: index.Scope, servers: Iterable[str] = (), on_progress: index.OnProgress | None = None
) -> Usage:
    """Some hosts join a server's name and a tool's with `_`, so those count only for the given `servers`."""
    with index.opened(scope, on_progress) as opened:
        in_scope = f"turns JOIN sessions ON sessions.id = turns.session WHERE answered AND {opened.condition}"
        sessions = opened.db.execute(
            f"SELECT host, count(DISTINCT session) FROM {in_scope} GROUP BY host", opened.values
        ).fetchall()
        # A fork repeats its parent's turns, with their times. Those count once.
        rows = opened.db.execute(
            f"SELECT kind, uses.name, host, max(count), min(session), time FROM uses, {in_scope}"
            " AND uses.turn = turns.id GROUP BY kind, uses.name, host, time, number",
            opened.values,
        ).fetchall()
    longest_first = sorted(servers, key=len, reverse=True)
    counts: Counter[tuple[str, str, str]] = Counter()
    times: dict[tuple[str, str, str], dict[int, float]] = {}  # the last use in each session
    for kind, name, host, count, session, time in rows:
        key = ("server", _server_of(name, longest_first), host) if kind == "tool" else (kind, name, host)
        if key[1]:
            counts[key] += count
            by_session = times.setdefault(key, {})
            by_session[session] = max(time, by_session.get(session, 0))
    uses = [Use(*key, count, len(times[key]), max(times[key].values())) for key, count in counts.items()]
    uses.sort(key=lambda use: (KINDS.index(use.kind), -use.count, use.name, use.host))
    return Usage(dict(sessions), uses, opened.problems)


def _server_of(tool: str, servers: list[str]) -> str:
    """Returns an empty string for a host's own tool."""
    named = re.match(r"mcp__(.+?)__|(.+?)___", tool)
    for server in servers:
        spelling = re.sub(r"[\W_]", "[\\\\W_]", server)  # Hosts replace some characters of a name.
        if named and re.fullmatch(spelling, named[1] or named[2]):
            return server
        if not named and re.match(rf"(?:mcp_|everyagent_)?{spelling}[_./-]", tool):
            return server
    return named[1] or named[2] if named else ""
