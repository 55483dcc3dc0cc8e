"""Listing and searching past sessions, and formatting the results."""

import time

from everyagent.sessions.history.index import Index
from everyagent.support import full_text
from everyagent.support.light_record import LightRecord

_SESSION_COLUMNS = "host, name, cwd, path, started, updated, sessions.branch, title, sessions.turns"


class Listed(LightRecord):
    host: str
    session: str
    cwd: str
    transcript: str
    started: float
    updated: float
    branch: str
    title: str  # the start of its first real prompt
    turns: int


class Hit(LightRecord):
    """A session, with its turn that matches best."""

    session: Listed
    turn: int
    time: float
    source: str  # "prompt", "reply" or "command"
    excerpt: str

    def as_dict(self) -> dict[str, object]:
        return super().as_dict() | self.session.as_dict()


def newest(index: Index, limit: int) -> list[Listed]:
    rows = index.db.execute(
        f"SELECT {_SESSION_COLUMNS} FROM sessions WHERE title != ''"
        f" AND id IN (SELECT session FROM turns WHERE {index.condition}) ORDER BY updated DESC LIMIT :limit",
        index.values | {"limit": limit},
    )
    return [Listed(*row) for row in rows]


def search(index: Index, query: str, limit: int) -> list[Hit]:
    """Returns the sessions with the best matching turns. What was said weighs more than a command."""
    ranking = (
        "WITH matches AS MATERIALIZED (SELECT turns.id, session, bm25(words, 2, 1, 0.5) AS score FROM words"
        " CROSS JOIN turns INDEXED BY turn_filters ON turns.id = words.rowid"
        f" WHERE words MATCH :query AND {index.condition})"
        " SELECT id, min(score) AS best FROM matches GROUP BY session ORDER BY best, id DESC LIMIT :limit"
    )
    for phrases in full_text.attempts(query):
        values = index.values | {"query": " OR ".join(phrases), "limit": limit}
        if rows := index.db.execute(ranking, values).fetchall():
            return [_hit(index, row_id, query) for row_id, _ in rows]
    return []


def format_hit(hit: Hit, with_project: bool = False) -> str:
    found = hit.session
    day = time.strftime("%Y-%m-%d", time.localtime(hit.time))
    facts = (
        found.host,
        f"{found.session} turn {hit.turn}",
        day,
        found.branch,
        found.cwd if with_project else "",
    )
    return f"{'  '.join(filter(None, facts))}\n    {hit.source}: {hit.excerpt}"


def _hit(index: Index, turn: int, query: str) -> Hit:
    number, moment, prompt, replies, commands, *session = index.db.execute(
        f"SELECT number, time, prompt, replies, commands, {_SESSION_COLUMNS}"
        " FROM turns JOIN sessions ON sessions.id = session WHERE turns.id = ?",
        [turn],
    ).fetchone()
    excerpts = {
        source: full_text.excerpt(text, query)
        for source, text in (("prompt", prompt), ("reply", replies), ("command", commands))
        if text
    }
    source = max(excerpts, key=lambda source: full_text.count_terms(excerpts[source], query))
    return Hit(Listed(*session), number, moment, source, excerpts[source])
