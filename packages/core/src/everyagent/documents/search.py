"""Listing and searching, and the results as data and as text."""

import re

from everyagent.documents import fts_query
from everyagent.documents.index import Index
from everyagent.documents.model import Document, id_of
from everyagent.support.errors import UserError

LONGEST_QUERY = 2000
_STATE = "CASE superseded_by WHEN '' THEN status ELSE 'superseded' END"
_FILTER = f"type != 'rule' AND ? IN ('', type) AND ? IN ('', {_STATE})"


def listing(index: Index, kind: str = "", status: str = "", path: str = "") -> list[Document]:
    """With `path`, those that constrain that file."""
    if not path:
        return index.select(f"{_FILTER} ORDER BY path", kind, status)
    found = (one for one in index.constraining(path) if one.type != "rule")
    return [one for one in found if kind in ("", one.type) and status in ("", one.state)]


def search(index: Index, query: str, kind: str = "", status: str = "", limit: int = 10) -> list[Document]:
    """The best matches; among them, what no longer holds comes last."""
    if len(query) > LONGEST_QUERY or not fts_query.terms(query):
        raise UserError(f"A query needs a word, and at most {LONGEST_QUERY:,} characters.")
    narrowed = f"AND +rowid IN (SELECT id FROM documents WHERE {_FILTER})" if kind or status else ""
    ranked = f"SELECT rowid FROM words WHERE words MATCH ? {narrowed} ORDER BY bm25(words, 8, 1) LIMIT ?"
    for attempt in fts_query.attempts(query):
        if rows := index.db.execute(ranked, (attempt, *(kind, status) * bool(narrowed), limit)).fetchall():
            found = [one for (number,) in rows for one in index.select("id = ?", number)]
            return sorted(found, key=lambda one: one.state not in ("accepted", "open", "draft"))
    return []


def excerpt(document: Document, query: str) -> str:
    text = " ".join(document.body.split())
    found = re.search("|".join(map(re.escape, fts_query.terms(query))), text, re.IGNORECASE)
    start = text.rfind(" ", 0, max(found.start() - 40, 0)) + 1 if found else 0
    start = max(start, found.start() - 60) if found else 0
    return "…" * bool(start) + text[start : start + 160] + "…" * (len(text) > start + 160)


def as_data(document: Document) -> dict[str, object]:
    facts = {key: getattr(document, key) for key in ("id", "path", "type", "title", "revision", "paths")}
    successor = {"superseded-by": id_of(document.superseded_by)} if document.superseded_by else {}
    return facts | {"status": document.state} | document.relations | successor


def line(document: Document) -> str:
    scope = f" (for {', '.join(document.paths)})" if document.paths else ""
    return f"{document.id} [{document.type}, {document.state}] {document.title}{scope}"


def hit(document: Document, query: str) -> str:
    return f"{line(document)}\n    {excerpt(document, query)}"


def whole(document: Document) -> str:
    facts = as_data(document).items()
    head = (f"{key}: {', '.join(v) if isinstance(v, list) else v}" for key, v in facts if v)
    return "\n".join([*head, "", document.body])
