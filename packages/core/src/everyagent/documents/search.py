"""Listing and searching documents, and formatting the results."""

from everyagent.documents import ranking
from everyagent.documents.index import Index
from everyagent.documents.model import RULE, Document, id_of
from everyagent.support import full_text

_EFFECTIVE_STATUS = "CASE superseded_by WHEN '' THEN status ELSE 'superseded' END"
# Its two parameters are a type and a status. An empty one matches every document.
_FILTER = f"type != 'rule' AND ? IN ('', type) AND ? IN ('', {_EFFECTIVE_STATUS})"


def list_documents(index: Index, kind: str = "", status: str = "", path: str = "") -> list[Document]:
    """Lists the documents of a type and status. With `path`, only those that constrain that file."""
    if not path:
        return index.select(f"{_FILTER} ORDER BY path", kind, status)
    return [
        document
        for document in index.constraining(path)
        if document.type != RULE and kind in ("", document.type) and status in ("", document.effective_status)
    ]


def search(index: Index, query: str, kind: str = "", status: str = "", limit: int = 10) -> list[Document]:
    """Returns the best matches. A superseded document never comes before its successor."""
    wanted = {
        row_id for (row_id,) in index.db.execute(f"SELECT id FROM documents WHERE {_FILTER}", (kind, status))
    }
    for phrases in full_text.attempts(query):
        if best := [row_id for row_id in ranking.best_first(index.db, phrases) if row_id in wanted][:limit]:
            return _successors_first([one for row_id in best for one in index.select("id = ?", row_id)])
    return []


def _successors_first(found: list[Document]) -> list[Document]:
    """A successor takes the better of the two places, and what it replaced follows it."""
    by_path = {document.path: document for document in found}
    ordered: dict[str, Document] = {}
    for document in found:
        chain = [document]
        while (successor := by_path.get(chain[0].superseded_by)) and successor not in chain:
            chain.insert(0, successor)
        ordered |= {one.path: one for one in chain}
    return list(ordered.values())


def as_data(document: Document) -> dict[str, object]:
    data: dict[str, object] = {
        "id": document.id,
        "path": document.path,
        "type": document.type,
        "title": document.title,
        "revision": document.revision,
        "paths": document.paths,
        "status": document.effective_status,
        **document.relations,
    }
    if document.superseded_by:
        data["superseded-by"] = id_of(document.superseded_by)
    return data


def format_line(document: Document) -> str:
    scope = f" (for {', '.join(document.paths)})" if document.paths else ""
    return f"{document.id} [{document.type}, {document.effective_status}] {document.title}{scope}"


def format_match(document: Document, query: str) -> str:
    return f"{format_line(document)}\n    {full_text.excerpt(document.body, query)}"


def format_document(document: Document) -> str:
    lines = []
    for key, value in as_data(document).items():
        if value:
            lines.append(f"{key}: {', '.join(value) if isinstance(value, list) else value}")
    return "\n".join([*lines, "", document.body])
