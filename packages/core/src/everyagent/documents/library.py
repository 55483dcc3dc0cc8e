"""What the command line and the MCP server both do with a project's documents."""

import os
from typing import NamedTuple

from everyagent import project
from everyagent.config.docs import Docs
from everyagent.config.load import load
from everyagent.documents import editing, files, validation
from everyagent.documents.index import Index
from everyagent.documents.model import Document
from everyagent.formats.structured import Table
from everyagent.support.errors import UserError
from everyagent.support.record import Record


class Saved(NamedTuple):
    document: Document
    findings: list[validation.Finding]

    def told(self) -> str:
        head = f"Saved {self.document.id} as {self.document.path}, revision {self.document.revision}."
        return f"{head}\n{validation.told(self.findings)}".strip()


class Library(Record, frozen=True):
    root: str
    policy: Docs

    def index(self, *, glance: bool = False) -> Index:
        return Index(self.root, self.policy.folders, glance=glance)

    def create(self, fields: Table, body: str) -> Saved:
        return self._saved(editing.create(self.root, fields, body))

    def update(self, reference: str, revision: str, changes: Table, body: str | None) -> Saved:
        with self.index() as index:
            path = index.find(reference).path
        return self._saved(editing.update(self.root, path, revision, changes, body))

    def check(self) -> tuple[int, list[validation.Finding]]:
        """How many documents there are, and the findings on them."""
        with self.index() as index:
            shelf = validation.on_disk(index, self.policy)
        problem = "This folder of the config's `[docs]` is missing or behind a link, so it was not read."
        unread = [validation.Finding(top, "structure", problem) for top in self._unread()]
        return len(shelf.documents), unread + [
            one for path in shelf.documents for one in shelf.findings(path)
        ]

    def from_root(self, path: str) -> str:
        return project.relative(self.root, os.path.realpath(path))

    def _unread(self) -> list[str]:
        return [
            folder
            for folder in self.policy.folders
            if not (os.path.isdir(os.path.join(self.root, folder)) and files.is_inside(self.root, folder))
        ]

    def _saved(self, written: Document) -> Saved:
        with self.index() as index:
            return Saved(written, validation.after_change(index, self.policy, [written.path]))


def at(folder: str = ".") -> Library:
    root = project.set_up_root(folder)
    config = load(root)
    if not config.has("docs"):
        raise UserError(f"Documents are switched off: `without` in {project.CONFIG} names `docs`.")
    return Library(root, config.docs)
