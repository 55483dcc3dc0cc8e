"""The index: a SQLite cache of the documents, which is brought up to date each time that it is opened."""

import json
import os
import re
import sqlite3

from everyagent import project
from everyagent.documents import files, model
from everyagent.documents.model import RULE, Document
from everyagent.support.errors import UserError
from everyagent.support.state import Store

FILE_NAME = "index-v2.sqlite"

# documents: one row for each file. `facts` holds the `Document` as JSON, without its body.
# scopes: the `paths` patterns; see `scopes.Scope`.  links: the relations.  words: the full-text index.
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, path, stamp, name, type, status, superseded_by DEFAULT '', facts, body);
CREATE INDEX IF NOT EXISTS by_path ON documents (path, stamp);
CREATE INDEX IF NOT EXISTS by_name ON documents (name);
CREATE INDEX IF NOT EXISTS by_state ON documents (status, type, superseded_by);
CREATE TABLE IF NOT EXISTS scopes (document, pattern, anchor, holds, expression);
CREATE INDEX IF NOT EXISTS by_anchor ON scopes (anchor);
CREATE INDEX IF NOT EXISTS scopes_of ON scopes (document);
CREATE TABLE IF NOT EXISTS links (document, kind, reference, name);
CREATE INDEX IF NOT EXISTS links_of ON links (document);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    title, body, tokenize='porter unicode61 remove_diacritics 2');
PRAGMA user_version = 1;
COMMIT;
"""


def state_store(root: str) -> Store:
    """Returns the folder for the index and the documents' other state."""
    return project.worktree_store(root, "documents")


class Index:
    """An open index that matches the files on disk. Use it in a `with` block."""

    def __init__(self, root: str, configured_folders: tuple[str, ...] | list[str]) -> None:
        self.root = root
        self.folders = files.folders(configured_folders)
        self._file = state_store(root).path(FILE_NAME)
        # A damaged file is deleted, so the second attempt rebuilds it. A read-only checkout uses memory.
        for database in (self._file, self._file, ":memory:"):
            try:
                self._connect(database)
                self._refresh()
                return
            except (sqlite3.DatabaseError, OSError) as error:
                if database == ":memory:":
                    raise UserError(f"The documents cannot be indexed: {error}.") from None
                self._delete_if_damaged(error)

    def __enter__(self) -> Index:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.db.close()
        if isinstance(error, UnicodeEncodeError):
            raise UserError("That name is not UTF-8 text.")
        if isinstance(error, sqlite3.DatabaseError):
            self._delete_if_damaged(error)
            raise UserError(f"The documents' index could not be read ({error}). Try again.")

    def select(self, where: str, *values: object) -> list[Document]:
        """Returns the documents that match an SQL condition on the table `documents`."""
        rows = self.db.execute(f"SELECT facts, body, superseded_by FROM documents WHERE {where}", values)
        return [Document(**json.loads(facts), body=body, superseded_by=by) for facts, body, by in rows]

    def find(self, reference: str) -> Document:
        """Returns the one document that an id, a file name or a path refers to."""
        same_name = self.select("name = ? AND type != ?", model.base_name(reference), RULE)
        by_path = {document.path: document for document in same_name}
        match model.resolve(reference, list(by_path)):
            case [path]:
                return by_path[path]
            case []:
                raise UserError(f"There is no document {reference!r}. Search or list them to get its id.")
            case several:
                raise UserError(f"{reference!r} may mean {' or '.join(several)}. Give more of its path.")

    def constraining(self, path: str) -> list[Document]:
        """Returns the documents and rules in force whose patterns match a file, the most specific first."""
        ids = []
        for anchor in model.with_parents(path):
            rows = self.db.execute(
                "SELECT document, expression FROM scopes WHERE anchor = ? AND instr(?, holds)", (anchor, path)
            )
            ids += [row_id for row_id, expression in rows if re.match(expression, path)]
        found = [document for row_id in dict.fromkeys(ids) for document in self.select("id = ?", row_id)]
        return [document for document in found if document.is_in_force]

    def _refresh(self) -> None:
        on_disk = files.scan(self.root, self.folders)
        if on_disk == self._indexed_stamps():
            return
        from everyagent.documents import indexing

        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            # The stamps are read again, because another process may have updated the index meanwhile.
            indexing.update(self.db, self.root, self._indexed_stamps(), on_disk)

    def _indexed_stamps(self) -> files.Stamps:
        return dict(self.db.execute("SELECT path, stamp FROM documents"))

    def _connect(self, database: str) -> None:
        if folder := os.path.dirname(database):
            os.makedirs(folder, exist_ok=True)
        self.db = sqlite3.connect(database, timeout=30, isolation_level=None)
        self.db.execute("PRAGMA synchronous = OFF")
        if self.db.execute("PRAGMA user_version").fetchone() == (0,):
            self.db.executescript(_SCHEMA)

    def _delete_if_damaged(self, error: BaseException) -> None:
        if isinstance(error, (sqlite3.OperationalError, OSError)):  # For example a lock, or a full disk.
            return
        if os.path.exists(self._file):
            self.db.close()
            os.unlink(self._file)
