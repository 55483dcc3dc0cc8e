"""Writing changed files into the index."""

import json
import sqlite3

from everyagent.documents import files, model, parsing, scopes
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
    for kind, reference in document.references():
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
        "SELECT new.path, reference, old.path FROM links"
        " CROSS JOIN documents new ON new.id = document CROSS JOIN documents old ON old.name = links.name"
        " WHERE kind = 'supersedes' AND new.status IN (?, ?, ?)"
        " AND old.type != 'rule' AND old.id != new.id",
        model.SUPERSEDING_STATUSES,
    )
    candidates: dict[tuple[str, str], list[str]] = {}
    for successor, reference, path in rows:
        candidates.setdefault((successor, reference), []).append(path)
    db.execute("UPDATE documents INDEXED BY by_state SET superseded_by = '' WHERE superseded_by != ''")
    for (successor, reference), paths in candidates.items():
        targets = model.resolve(reference, paths)
        if len(targets) == 1:
            db.execute("UPDATE documents SET superseded_by = ? WHERE path = ?", (successor, *targets))
