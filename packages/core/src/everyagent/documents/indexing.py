"""Writing changed files into the index."""

import json
import sqlite3

from everyagent.documents import files, fts_query, model, parsing, scopes
from everyagent.documents.model import RULE, Document


def update(db: sqlite3.Connection, root: str, indexed: files.Stamps, actual: files.Stamps) -> None:
    stale = [path for path, stamp in indexed.items() if actual.get(path) != stamp]
    fresh = sorted(path for path, stamp in actual.items() if indexed.get(path) != stamp)
    for path in stale:
        (number,) = db.execute("SELECT id FROM documents WHERE path = ?", [path]).fetchone()
        for table, key in (
            ("documents", "id"),
            ("words", "rowid"),
            ("scopes", "document"),
            ("links", "document"),
        ):
            db.execute(f"DELETE FROM {table} WHERE {key} = ?", [number])
    for path in fresh:
        _add(db, _read(root, path), actual[path])
    if stale or fresh:
        _mark_superseded(db)


def _read(root: str, path: str) -> Document:
    try:
        return parsing.parse(path, files.read(root, path))
    except OSError as error:
        return Document(path=path, revision="", faults=[f"It cannot be read: {error.strerror}."])


def _add(db: sqlite3.Connection, document: Document, stamp: str) -> None:
    facts = json.dumps({key: value for key, value in vars(document).items() if key != "body"})
    row = (
        document.path,
        stamp,
        model.name(document.path),
        document.type,
        document.status,
        facts,
        document.body,
    )
    number = db.execute(
        "INSERT INTO documents (path, stamp, name, type, status, facts, body) VALUES (?, ?, ?, ?, ?, ?, ?)",
        row,
    ).lastrowid
    db.executemany(
        "INSERT INTO scopes VALUES (?, ?, ?, ?, ?)", ((number, *scope) for scope in scopes.of(document.paths))
    )
    links = ((kind, one, model.name(one)) for kind, named in document.relations.items() for one in named)
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", ((number, *link) for link in links))
    if document.type != RULE:
        texts = f"{document.title} {document.id}", "\n".join([document.body, *document.paths])
        db.execute(
            "INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)",
            (number, *map(fts_query.indexed, texts)),
        )


def _mark_superseded(db: sqlite3.Connection) -> None:
    rows = db.execute(
        "SELECT new.path, reference, old.path FROM links"
        " CROSS JOIN documents new ON new.id = document CROSS JOIN documents old ON old.name = links.name"
        " WHERE kind = 'supersedes' AND new.status IN (?, ?, ?)"
        " AND old.type != 'rule' AND old.id != new.id",
        model.SETTLED,
    )
    candidates: dict[tuple[str, str], list[str]] = {}
    for successor, reference, path in rows:
        candidates.setdefault((successor, reference), []).append(path)
    db.execute("UPDATE documents INDEXED BY by_state SET superseded_by = '' WHERE superseded_by != ''")
    for (successor, reference), paths in candidates.items():
        if len(meant := model.named(reference, paths)) == 1:
            db.execute("UPDATE documents SET superseded_by = ? WHERE path = ?", (successor, *meant))
