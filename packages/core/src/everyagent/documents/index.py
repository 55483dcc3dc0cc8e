"""The index: a SQLite cache of the documents, which is brought up to date each time that it is opened."""

import json
import os
import re
import sqlite3

from everyagent import project
from everyagent.documents import files, model
from everyagent.documents.model import RULE, Document
from everyagent.support.errors import UserError

NAME = "index-v1.sqlite"
# Up to this many files, a look at each takes about a millisecond.
FEW = 300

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
CREATE TABLE IF NOT EXISTS scanned (tops, folders, count);
PRAGMA user_version = 1;
COMMIT;
"""


def state(root: str, *names: str) -> str:
    return os.path.join(project.worktree_state(root), "documents", *names)


class Index:
    """With `glance`, many files are taken to be unchanged while their folders are.

    That sees every checkout and every save by renaming, but not an edit in place.
    """

    def __init__(self, root: str, added: tuple[str, ...] | list[str], *, glance: bool = False) -> None:
        self.root, self.tops = root, files.folders(added)
        # A damaged file is made again, and a read-only checkout does without one.
        for file in (state(root, NAME), state(root, NAME), ":memory:"):
            try:
                self._connect(file)
                if not (glance and self._looks_unchanged()):
                    self.refresh()
                return
            except (sqlite3.DatabaseError, OSError) as error:
                if file == ":memory:":
                    raise UserError(f"The documents cannot be indexed: {error}.") from None
                self._discard(error)

    def __enter__(self) -> "Index":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.db.close()
        if isinstance(error, UnicodeEncodeError):
            raise UserError("That name is not UTF-8 text.")
        if isinstance(error, sqlite3.DatabaseError):
            self._discard(error)
            raise UserError(f"The documents' index could not be read ({error}). Try again.")

    def refresh(self) -> None:
        folders, actual = files.scan(self.root, self.tops)
        scanned = (json.dumps(self.tops), json.dumps(folders), len(actual))
        if actual == self._stamps() and scanned == self.db.execute("SELECT * FROM scanned").fetchone():
            return
        from everyagent.documents import indexing

        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            indexing.update(self.db, self.root, self._stamps(), actual)
            self.db.execute("DELETE FROM scanned")
            self.db.execute("INSERT INTO scanned VALUES (?, ?, ?)", scanned)

    def scanned(self) -> tuple[files.Stamps, int]:
        """The folders at the last look, and how many files they held."""
        row = self.db.execute("SELECT folders, count FROM scanned WHERE tops = ?", [json.dumps(self.tops)])
        folders, count = row.fetchone() or ("{}", 0)
        return json.loads(folders), count

    def select(self, clauses: str, *values: object) -> list[Document]:
        rows = self.db.execute(f"SELECT facts, body, superseded_by FROM documents WHERE {clauses}", values)
        return [Document(**json.loads(facts), body=body, superseded_by=by) for facts, body, by in rows]

    def find(self, reference: str) -> Document:
        same_name = {
            one.path: one for one in self.select("name = ? AND type != ?", model.name(reference), RULE)
        }
        match model.named(reference, [*same_name]):
            case [path]:
                return same_name[path]
            case []:
                raise UserError(f"There is no document {reference!r}. Search or list them to get its id.")
            case several:
                raise UserError(f"{reference!r} may mean {' or '.join(several)}. Give more of its path.")

    def constraining(self, path: str) -> list[Document]:
        """The standing documents and rules whose patterns match a file, the most specific first."""
        found, anchor = dict[int, None](), path
        while True:
            rows = self.db.execute(
                "SELECT document, expression FROM scopes WHERE anchor = ? AND instr(?, holds)", (anchor, path)
            )
            found |= {number: None for number, expression in rows if re.match(expression, path)}
            if not anchor:
                return [one for number in found for one in self.select("id = ?", number) if one.stands]
            anchor = anchor.rpartition("/")[0]

    def has_scopes(self, *, with_rules: bool) -> bool:
        rows = self.db.execute(
            "SELECT 1 FROM scopes CROSS JOIN documents ON id = document"
            " WHERE status = 'accepted' AND superseded_by = '' AND (? OR type != 'rule')",
            [with_rules],
        )
        return bool(rows.fetchone())

    def is_current(self, path: str) -> bool:
        row = self.db.execute("SELECT stamp FROM documents WHERE path = ?", [path]).fetchone()
        return bool(row == (files.stamp(self.root, path),))

    def _stamps(self) -> files.Stamps:
        return dict(self.db.execute("SELECT path, stamp FROM documents"))

    def _looks_unchanged(self) -> bool:
        folders, count = self.scanned()
        return count > FEW and all(files.stamp(self.root, path) == kept for path, kept in folders.items())

    def _connect(self, file: str) -> None:
        if folder := os.path.dirname(file):
            os.makedirs(folder, exist_ok=True)
        self.db = sqlite3.connect(file, timeout=30, isolation_level=None)
        self.db.execute("PRAGMA synchronous = OFF")
        if self.db.execute("PRAGMA user_version").fetchone() == (0,):
            self.db.executescript(_SCHEMA)

    def _discard(self, error: BaseException) -> None:
        """An operational error, such as a lock or a full disk, is no damage."""
        is_damaged = isinstance(error, sqlite3.DatabaseError) and not isinstance(
            error, sqlite3.OperationalError
        )
        if is_damaged and os.path.exists(file := state(self.root, NAME)):
            self.db.close()
            os.unlink(file)
