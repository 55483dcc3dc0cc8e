"""Checking documents. Findings about `structure` fail the gate; `dependent` and `wording` are only advice."""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from everyagent.config.docs import Docs
from everyagent.documents import model, parsing, scopes
from everyagent.documents.index import Index
from everyagent.documents.model import Document
from everyagent.project import DOCS
from everyagent.support.finding import Finding
from everyagent.sync.tree.stores import Disk

MAX_FINDINGS_SHOWN = 20
_VAGUE = re.compile(
    r"\b(?:maybe|perhaps|probably|ideally|hopefully|somehow|TBD|etc|and so on|try to|should consider"
    r"|(?:as|if|when|where) (?:needed|necessary|appropriate|possible|applicable)|as (?:\w+ )as possible"
    r"|fast enough|user-friendly|best practices?|reasonabl[ey]|appropriately)\b",
    re.IGNORECASE,
)
# Vague words are fine in the sections that only explain a decision.
_BACKGROUND = re.compile(r"(?ims)^#+ [^\n]*(?:context|background|alternative|option|consequence).*?(?=^#|\Z)")


class Validator:
    """Checks documents against each other and against the project's files, at one commit or on disk."""

    def __init__(self, documents: Iterable[Document], project_files: Iterable[str], settings: Docs) -> None:
        self.documents = {document.path: document for document in documents}
        self._files = sorted(project_files)
        self._required_headings = settings.headings()
        self._by_name: dict[str, list[str]] = {}
        for path in self.documents:
            self._by_name.setdefault(model.base_name(path), []).append(path)
        self._referrers: dict[tuple[str, str], list[Document]] = {}  # by relation and target path
        for document in self.documents.values():
            for kind, reference in document.references():
                for target in self._resolve(reference):
                    self._referrers.setdefault((kind, target), []).append(document)

    def structure_problems(self, path: str) -> list[str]:
        document = self.documents[path]
        problems = [*document.errors, *self._broken_relations(document)]
        if not self._is_in_force(document):
            return problems
        if not document.errors:
            problems += self._missing_sections(document)
        for scope in scopes.from_patterns(document.paths):
            if not self._matches_a_file(scope):
                remedy = "Fix it, or keep the status `draft` until one exists."
                problems.append(f"`{scope.pattern}` matches no file. {remedy}")
        return problems

    def findings(self, path: str) -> Iterator[Finding]:
        """Yields the findings of every kind about one document."""
        for problem in self.structure_problems(path):
            yield structure_finding(path, problem)
        document = self.documents[path]
        if self._is_in_force(document):
            yield from self._retired_dependencies(document)
            yield from _vague_wording(document)

    def dependents(self, path: str) -> Iterator[Finding]:
        """Yields a finding for each document that depends on a changed one, or on one that it supersedes."""
        superseded = [document for document in self.documents.values() if document.superseded_by == path]
        for target in [self.documents[path], *superseded]:
            change = "has changed" if target.is_in_force else f"is now {target.effective_status}"
            for dependent in self._referrers.get(("depends-on", target.path), ()):
                if self._is_in_force(dependent):
                    problem = f"It depends on {target.id}, which {change}. See whether it still holds."
                    yield Finding("dependent", "report", problem, dependent.path)

    def affected_by(self, changed_documents: set[str], deleted_files: list[str]) -> list[str]:
        """Returns the documents whose structure these changes may have broken."""
        changed_names = set(map(model.base_name, changed_documents))
        anchors = {parent for path in deleted_files for parent in model.with_parents(path)}
        return [
            path
            for path, document in self.documents.items()
            if path in changed_documents
            or any(model.base_name(reference) in changed_names for _, reference in document.references())
            or any(scopes.anchor(pattern) in anchors for pattern in document.paths)
        ]

    def _resolve(self, reference: str) -> list[str]:
        return model.resolve(reference, self._by_name.get(model.base_name(reference), []))

    def _successors(self, path: str) -> list[Document]:
        return self._referrers.get(("supersedes", path), [])

    def _is_in_force(self, document: Document) -> bool:
        """`Document.is_in_force` describes the files on disk, and these documents may be a commit's."""
        statuses = {successor.status for successor in self._successors(document.path)}
        return document.status == "accepted" and statuses.isdisjoint(model.SUPERSEDING_STATUSES)

    def _retired_dependencies(self, document: Document) -> Iterator[Finding]:
        for reference in document.relations.get("depends-on", ()):
            for path in self._resolve(reference):
                target = self.documents[path]
                if target.effective_status in ("superseded", "rejected", "deprecated"):
                    problem = f"It depends on {target.id}, which is {target.effective_status}."
                    yield Finding("dependent", "report", problem, document.path)

    def _broken_relations(self, document: Document) -> Iterator[str]:
        for kind, reference in document.references():
            targets = self._resolve(reference)
            if not targets:
                yield f"`{kind}` names {reference!r}, and there is no such document."
            elif len(targets) > 1:
                yield f"`{kind}` names {reference!r}, which may mean {' or '.join(targets)}."
        if self._supersedes_itself(document.path):
            yield "`supersedes` leads back to this document."

    def _supersedes_itself(self, path: str) -> bool:
        seen: set[str] = set()
        pending = [path]
        while pending:
            for successor in self._successors(pending.pop()):
                if successor.path not in seen:
                    seen.add(successor.path)
                    pending.append(successor.path)
        return path in seen

    def _missing_sections(self, document: Document) -> list[str]:
        if not document.path.startswith(f"{DOCS}/"):
            return []
        headings = [heading for heading in parsing.headings(document.body) if heading != document.title]
        present = " ".join(headings).casefold()
        problems = [
            f"An accepted {document.type} needs a section `## {name}`."
            for name in self._required_headings.get(document.type, ())
            if name.casefold() not in present
        ]
        if not problems and not document.body:
            return ["It has no text."]
        return problems

    def _matches_a_file(self, scope: scopes.Scope) -> bool:
        # The files are sorted, so those that start with the anchor are next to each other.
        start = bisect_left(self._files, scope.anchor)
        end = bisect_left(self._files, scope.anchor + chr(sys.maxunicode))
        candidates = (self._files[position] for position in range(start, end))
        return any(scope.literal in path and re.match(scope.expression, path) for path in candidates)


def on_disk(index: Index, settings: Docs) -> Validator:
    return Validator(index.select("type != 'rule'"), Disk(index.root).listing(), settings)


def after_change(index: Index, settings: Docs, paths: list[str]) -> list[Finding]:
    """Returns the findings about documents that were just written, and about those that depend on them."""
    validator = on_disk(index, settings)
    findings: list[Finding] = []
    for path in paths:
        if path in validator.documents:
            findings += [*validator.findings(path), *validator.dependents(path)]
    return findings


def structure_finding(path: str, problem: str) -> Finding:
    return Finding("structure", "block", problem, path)


def format_findings(findings: list[Finding], limit: int | None = MAX_FINDINGS_SHOWN) -> str:
    lines = []
    for finding in findings[:limit]:
        label = f"{finding.check}, fails the gate" if finding.level == "block" else finding.check
        lines.append(f"- {finding.path} [{label}] {finding.problem}")
    if len(findings) > len(lines):
        lines.append(f"... and {len(findings) - len(lines)} more.")
    return "\n".join(lines)


def _vague_wording(document: Document) -> Iterator[Finding]:
    if document.type not in ("decision", "spec") and not document.paths:
        return
    binding_text = _BACKGROUND.sub("", parsing.without_code(document.body))
    binding_text = re.sub(r"`[^`\n]*`", "", binding_text)
    if phrases := ", ".join(map(repr, dict.fromkeys(_VAGUE.findall(binding_text)))):
        problem = f"It is binding, but vague: {phrases}. Say exactly what is required."
        yield Finding("wording", "report", problem, document.path)
