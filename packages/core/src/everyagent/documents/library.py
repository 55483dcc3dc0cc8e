"""The operations on a project's documents that the command line and the MCP server share."""

import os

from msgspec.structs import replace

from everyagent import project
from everyagent.config.docs import Docs
from everyagent.config.load import load
from everyagent.documents import editing, files, validation
from everyagent.documents.index import Index
from everyagent.documents.model import Document
from everyagent.formats.structured import Table
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding
from everyagent.support.record import Record


class Saved(Record, frozen=True):
    """A document that was just written, and the findings that this caused."""

    document: Document
    findings: list[Finding]
    needs_sync: bool = False  # It is the first document of a project that was waiting for one.

    def message(self) -> str:
        first_line = f"Saved {self.document.id} as {self.document.path}, revision {self.document.revision}."
        if self.needs_sync:
            first_line += "\nIt is the first document. Run `everyagent sync` to tell every agent about them."
        return f"{first_line}\n{validation.format_findings(self.findings)}".strip()


class Library(Record, frozen=True):
    """All documents of one project."""

    root: str
    settings: Docs

    def index(self) -> Index:
        return Index(self.root, self.settings.folders)

    def create(self, fields: Table, body: str) -> Saved:
        needs_sync = self.settings.waits_for_first and not files.scan(self.root, [project.DOCS])
        return replace(self._with_findings(editing.create(self.root, fields, body)), needs_sync=needs_sync)

    def update(self, reference: str, revision: str, changes: Table, body: str | None) -> Saved:
        with self.index() as index:
            path = index.find(reference).path
        return self._with_findings(editing.update(self.root, path, revision, changes, body))

    def check(self) -> tuple[int, list[Finding]]:
        """Returns the number of documents, and all findings about them."""
        with self.index() as index:
            validator = validation.on_disk(index, self.settings)
        problem = "This folder of the config's `[docs]` is missing or behind a link, so it was not read."
        findings = [
            validation.structure_finding(folder, problem)
            for folder in self.settings.folders
            if not files.is_readable_folder(self.root, folder)
        ]
        for path in validator.documents:
            findings += validator.findings(path)
        return len(validator.documents), findings

    def relative_path(self, path: str) -> str:
        return project.relative(self.root, os.path.realpath(path))

    def _with_findings(self, written: Document) -> Saved:
        with self.index() as index:
            return Saved(written, validation.after_change(index, self.settings, [written.path]))


def for_project(folder: str = ".") -> Library:
    """Returns the library of the project that `folder` is in."""
    root = project.set_up_root(folder)
    config = load(root)
    if not config.has("docs"):
        raise UserError(f"Documents are switched off: `without` in {project.CONFIG} names `docs`.")
    return Library(root, config.docs)
