"""What is wrong with a document: its structure, which fails the gate, and advice, which does not."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from everyagent.config.docs import Docs
from everyagent.documents import model, parsing, scopes
from everyagent.documents.index import Index
from everyagent.documents.model import Document
from everyagent.project import DOCS
from everyagent.sync.tree.stores import Disk

MOST_TOLD = 20
_VAGUE = re.compile(
    r"\b(?:maybe|perhaps|probably|ideally|hopefully|somehow|TBD|etc|and so on|try to|should consider"
    r"|(?:as|if|when|where) (?:needed|necessary|appropriate|possible|applicable)|as (?:\w+ )as possible"
    r"|fast enough|user-friendly|best practices?|reasonabl[ey]|appropriately)\b",
    re.IGNORECASE,
)
# The story of a decision may be as unsure as it likes.
_BACKGROUND = re.compile(r"(?ims)^#+ [^\n]*(?:context|background|alternative|option|consequence).*?(?=^#|\Z)")


class Finding(NamedTuple):
    path: str
    kind: str  # structure, dependent or wording
    problem: str


class Shelf:
    """One state of the project: its documents, and the files that their patterns may match."""

    def __init__(self, documents: Iterable[Document], project_files: Iterable[str], policy: Docs) -> None:
        self.documents = {one.path: one for one in documents}
        self._files, self._headings = sorted(project_files), policy.headings()
        self._by_name: dict[str, list[str]] = {}
        for path in self.documents:
            self._by_name.setdefault(model.name(path), []).append(path)
        self._sources: dict[tuple[str, str], list[str]] = {}
        for one in self.documents.values():
            for kind, reference in _relations(one):
                for target in self._named(reference):
                    self._sources.setdefault((kind, target), []).append(one.path)

    def structure(self, path: str) -> list[str]:
        document = self.documents[path]
        problems = [*document.faults, *self._broken_relations(document)]
        if self._stands(document):
            problems += [] if document.faults else self._missing_sections(document)
            problems += [
                f"`{scope.pattern}` matches no file. Mend it, or keep the status `draft` until one exists."
                for scope in scopes.of(document.paths)
                if not self._matches(scope)
            ]
        return problems

    def findings(self, path: str) -> Iterator[Finding]:
        document = self.documents[path]
        yield from (Finding(path, "structure", problem) for problem in self.structure(path))
        if not self._stands(document):
            return
        for reference in document.relations.get("depends-on", ()):
            for target in (self.documents[one] for one in self._named(reference)):
                if target.state in ("superseded", "rejected", "deprecated"):
                    yield Finding(path, "dependent", f"It depends on {target.id}, which is {target.state}.")
        if document.type in ("decision", "spec") or document.paths:
            binding = re.sub(r"`[^`\n]*`", "", _BACKGROUND.sub("", parsing.prose(document.body)))
            if vague := list(dict.fromkeys(map(repr, _VAGUE.findall(binding)))):
                yield Finding(
                    path, "wording", f"It binds, but is vague: {', '.join(vague)}. Say what must hold."
                )

    def dependents(self, path: str) -> Iterator[Finding]:
        """Of a changed document, and of those that it replaces."""
        replaced = (one.path for one in self.documents.values() if one.superseded_by == path)
        for target in (self.documents[one] for one in (path, *replaced)):
            news = "has changed" if target.stands else f"is now {target.state}"
            for source in self._sources.get(("depends-on", target.path), ()):
                if self._stands(self.documents[source]):
                    problem = f"It depends on {target.id}, which {news}. See whether it still holds."
                    yield Finding(source, "dependent", problem)

    def affected_by(self, documents: set[str], deleted: list[str]) -> list[str]:
        """The documents whose structure may break when these change and those files go."""
        names = set(map(model.name, documents))
        gone = {"/".join(path.split("/")[:depth]) for path in deleted for depth in range(path.count("/") + 2)}
        return [
            path
            for path, one in self.documents.items()
            if path in documents
            or any(model.name(reference) in names for _, reference in _relations(one))
            or any(scopes.anchor(pattern) in gone for pattern in one.paths)
        ]

    def _named(self, reference: str) -> list[str]:
        return model.named(reference, self._by_name.get(model.name(reference), []))

    def _successors(self, path: str) -> list[str]:
        return self._sources.get(("supersedes", path), [])

    def _stands(self, document: Document) -> bool:
        successors = (self.documents[path] for path in self._successors(document.path))
        return document.status == "accepted" and not any(one.status in model.SETTLED for one in successors)

    def _broken_relations(self, document: Document) -> Iterator[str]:
        for kind, reference in _relations(document):
            if not (targets := self._named(reference)):
                yield f"`{kind}` names {reference!r}, and there is no such document."
            elif len(targets) > 1:
                yield f"`{kind}` names {reference!r}, which may mean {' or '.join(targets)}."
        seen, newer = set[str](), {document.path}
        while newer := {path for one in newer for path in self._successors(one)} - seen:
            seen |= newer
        if document.path in seen:
            yield "`supersedes` leads back to this document."

    def _missing_sections(self, document: Document) -> list[str]:
        if not document.path.startswith(f"{DOCS}/"):
            return []
        headings = [one for one in parsing.headings(document.body) if one != document.title]
        present = " ".join(headings).casefold()
        missing = [name for name in self._headings.get(document.type, ()) if name.casefold() not in present]
        problems = [f"An accepted {document.type} needs a section `## {name}`." for name in missing]
        return problems or ([] if document.body else ["It has no text."])

    def _matches(self, scope: scopes.Scope) -> bool:
        start, end = (bisect_left(self._files, scope.anchor + edge) for edge in ("", "\U0010ffff"))
        candidates = (self._files[at] for at in range(start, end))
        return any(scope.holds in path and re.match(scope.expression, path) for path in candidates)


def on_disk(index: Index, policy: Docs) -> Shelf:
    return Shelf(index.select("type != 'rule'"), Disk(index.root).listing(), policy)


def after_change(index: Index, policy: Docs, paths: list[str]) -> list[Finding]:
    shelf = on_disk(index, policy)
    changed = [path for path in paths if path in shelf.documents]
    return [finding for path in changed for finding in (*shelf.findings(path), *shelf.dependents(path))]


def told(findings: list[Finding], limit: int | None = MOST_TOLD) -> str:
    lines = [
        f"- {one.path} [{one.kind}{', fails the gate' * (one.kind == 'structure')}] {one.problem}"
        for one in findings[:limit]
    ]
    rest = len(findings) - len(lines)
    return "\n".join(lines + [f"... and {rest} more."] * bool(rest))


def _relations(document: Document) -> Iterator[tuple[str, str]]:
    return ((kind, reference) for kind, named in document.relations.items() for reference in named)
