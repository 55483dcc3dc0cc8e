"""The texts about documents that hooks add to an agent's context."""

from everyagent.documents.index import Index
from everyagent.documents.model import RULE, TYPES, Document

# In characters. Some hosts cut a hook's text at 10,000.
MAX_OVERVIEW = 2000
MAX_CONSTRAINTS = 8000
MAX_BODY = 4000
_MAX_LISTED_PER_TYPE = 40
_MAX_NAMED = 10


def overview(index: Index, how_to_read: str) -> str:
    """Lists the open questions and the documents in force, for the start of a session.

    Documents without `paths` come first, because the agent gets the others before it writes a matching file.
    """
    groups = [("open", "decision"), *(("accepted", kind) for kind in TYPES)]
    where = "status = ? AND type = ? AND superseded_by = ''"
    order = "EXISTS (SELECT 1 FROM scopes WHERE document = id), id DESC"
    count = f"SELECT count(*) FROM documents WHERE {where}"
    total = sum(index.db.execute(count, group).fetchone()[0] for group in groups)
    if not total:
        return ""
    heading = f"everyagent: this project's standing documents. Follow them; read one with {how_to_read}."
    lines: list[str] = []
    for group in groups:
        for document in index.select(f"{where} ORDER BY {order} LIMIT {_MAX_LISTED_PER_TYPE}", *group):
            line = _overview_line(document)
            if len("\n".join([heading, *lines, line])) > MAX_OVERVIEW - 50:  # The last line needs room too.
                return "\n".join([heading, *lines, f"... and {total - len(lines)} more; search for them."])
            lines.append(line)
    return "\n".join([heading, *lines])


def constraints(documents: list[Document]) -> tuple[str, list[Document]]:
    """Returns the text for a write, and the documents that fit into it. It only names the others."""
    parts = ["everyagent: these apply to the files that you are changing. Make your change agree with them."]
    included = []
    for document in documents:
        part = _full_text(document)
        if len("\n\n".join([*parts, part])) > MAX_CONSTRAINTS:
            break
        parts.append(part)
        included.append(document)
    if rest := documents[len(included) :]:
        names = ", ".join(document.path for document in rest[:_MAX_NAMED])[:1000]
        if len(rest) > _MAX_NAMED:
            names += f" and {len(rest) - _MAX_NAMED} more"
        parts.append(f"These apply too; read them: {names}")
    return "\n\n".join(parts), included


def _overview_line(document: Document) -> str:
    scope = f" (for {', '.join(document.paths)[:80]})" if document.paths else ""
    label = "open question" if document.status == "open" else document.type
    return f"- {label} `{document.id}`: {document.title[:120]}{scope}"


def _full_text(document: Document) -> str:
    heading = "Rule" if document.type == RULE else f"{document.type.title()}: {document.title[:200]}"
    scope = ", ".join(document.paths)[:200]
    text = f"# {heading} ({document.path}, for {scope})\n{document.body[:MAX_BODY]}"
    if len(document.body) > MAX_BODY:
        text += "\n[Cut here. Read the rest in its file.]"
    return text
