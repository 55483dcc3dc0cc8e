"""Writing changed files into the index."""

import json
import sqlite3

from everyagent.documents import adr, files, model, parsing, scopes
from everyagent.documents.model import RULE, Document
from everyagent.support import full_text


def update(db: sqlite3.Connection, root: str, indexed: files.Stamps, on_disk: files.Stamps) -> None:
    """Deletes the rows of files that changed or are gone, and adds those of changed and new files."""
    stale = [path for path, stamp in indexed.items() if on_disk.get(path) != stamp]
    changed = sorted(path for path, stamp in on_disk.items() if indexed.get(path) != stamp)
    for path in stale:
        (row_id,) = db.execute("SELECT id FROM documents WHERE path = ?", [path]).fetchone()
        for table, key in (
            ("documents", "id"),
            ("words", "rowid"),
            ("scopes", "document"),
            ("links", "document"),
        ):
            db.execute(f"DELETE FROM {table} WHERE {key} = ?", [row_id])
    for path in changed:
        _add(db, _read(root, path), on_disk[path])
    if stale or changed:
        _mark_superseded(db)


def _read(root: str, path: str) -> Document:
    try:
        return parsing.parse(path, files.read(root, path))
    except OSError as error:
        return Document(path=path, revision="", errors=[f"It cannot be read: {error.strerror}."])


def _add(db: sqlite3.Connection, document: Document, stamp: str) -> None:
    facts = json.dumps({key: value for key, value in vars(document).items() if key != "body"})
    row = (
        document.path,
        stamp,
        model.base_name(document.path),
        document.type,
        document.status,
        facts,
        document.body,
    )
    row_id = db.execute(
        "INSERT INTO documents (path, stamp, name, type, status, facts, body) VALUES (?, ?, ?, ?, ?, ?, ?)",
        row,
    ).lastrowid
    for scope in scopes.from_patterns(document.paths):
        values = (row_id, scope.pattern, scope.anchor, scope.literal, scope.expression)
        db.execute("INSERT INTO scopes VALUES (?, ?, ?, ?, ?)", values)
    for kind, reference in [*document.references(), *document.status_links]:
        link = (row_id, kind, reference, model.base_name(reference))
        db.execute("INSERT INTO links VALUES (?, ?, ?, ?)", link)
    if document.type != RULE:
        texts = f"{document.title} {document.id}", "\n".join([document.body, *document.paths])
        db.execute(
            "INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)",
            (row_id, *map(full_text.normalise, texts)),
        )


def _mark_superseded(db: sqlite3.Connection) -> None:
    """Recomputes `superseded_by` for all documents. An ambiguous reference supersedes nothing."""
    rows = db.execute(
        "SELECT path, kind, reference FROM links CROSS JOIN documents ON id = document"
        " WHERE kind = 'superseded-by' OR (kind = 'supersedes' AND status IN (?, ?, ?))",
        model.SUPERSEDING_STATUSES,
    ).fetchall()
    db.execute("UPDATE documents INDEXED BY by_state SET superseded_by = '' WHERE superseded_by != ''")
    for path, kind, reference in rows:
        others = [other for other in _resolve(db, reference, path) if other != path]
        if len(others) == 1:
            successor_and_replaced = (path, *others) if kind == "supersedes" else (*others, path)
            db.execute("UPDATE documents SET superseded_by = ? WHERE path = ?", successor_and_replaced)


def _resolve(db: sqlite3.Connection, reference: str, source: str) -> list[str]:
    """A bare number that is no document's name means the record with that number in the same folder."""
    rows = db.execute(
        "SELECT path FROM documents WHERE name = ? AND type != 'rule'", [model.base_name(reference)]
    )
    found = model.resolve(reference, [path for (path,) in rows])
    if found or not reference.isdecimal():
        return found
    folder = source.rpartition("/")[0]
    rows = db.execute(
        "SELECT path, name FROM documents WHERE path BETWEEN ? AND ?", (f"{folder}/", f"{folder}0")
    )
    return [path for path, name in rows if adr.number_of(name) == adr.number_of(reference)]
