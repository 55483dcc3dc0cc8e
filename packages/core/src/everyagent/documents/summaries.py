"""What an agent is told of the documents, within a budget."""

from everyagent.documents.index import Index
from everyagent.documents.model import RULE, TYPES, Document

RECAP = 2000  # characters
# Some hosts cut a hook's text at 10,000 characters.
BEFORE_WRITE = 8000
ONE_DOCUMENT = 4000
_MOST_RECAPPED = 40


def recap(index: Index, how_to_read: str) -> str:
    """Open questions first. Then what holds everywhere, since the rest comes before a write."""
    groups = [("open", "decision"), *(("accepted", kind) for kind in TYPES)]
    where = "status = ? AND type = ? AND superseded_by = ''"
    order = "EXISTS (SELECT 1 FROM scopes WHERE document = id), id DESC"
    total = sum(
        index.db.execute(f"SELECT count(*) FROM documents WHERE {where}", group).fetchone()[0]
        for group in groups
    )
    lines = [f"everyagent: this project's standing documents. Follow them; read one with {how_to_read}."]
    for group in groups:
        for document in index.select(f"{where} ORDER BY {order} LIMIT {_MOST_RECAPPED}", *group):
            scope = f" (for {', '.join(document.paths)[:80]})" if document.paths else ""
            label = "open question" if document.status == "open" else document.type
            lines.append(f"- {label} `{document.id}`: {document.title[:120]}{scope}")
            if len("\n".join(lines)) > RECAP - 50:
                return "\n".join([*lines[:-1], f"... and {total - len(lines) + 2} more; search for them."])
    return "\n".join(lines) if total else ""


def constraints(documents: list[Document]) -> tuple[str, list[Document]]:
    """The text, and the documents whose turn it was. The others come with the next write."""
    parts = ["everyagent: these bind the files that you are changing. Make your change agree with them."]
    for document in documents:
        part = _shown(document)
        if len("\n\n".join([*parts, part])) > BEFORE_WRITE:
            break
        parts.append(part)
    shown, rest = documents[: len(parts) - 1], documents[len(parts) - 1 :]
    named = ", ".join(one.path for one in rest[:10])[:1000] + f" and {len(rest) - 10} more" * (len(rest) > 10)
    return "\n\n".join(parts + [f"These bind them too; read them: {named}"] * bool(rest)), shown


def _shown(document: Document) -> str:
    heading = "Rule" if document.type == RULE else f"{document.type.title()}: {document.title[:200]}"
    cut = "\n[Cut here. Read the rest in its file.]" * (len(document.body) > ONE_DOCUMENT)
    scope = ", ".join(document.paths)[:200]
    return f"# {heading} ({document.path}, for {scope})\n{document.body[:ONE_DOCUMENT]}{cut}"
