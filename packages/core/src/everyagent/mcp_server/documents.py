"""The MCP tools for documents. Each imports what it needs when it is called, so the server starts fast."""

import os
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from everyagent.config.docs import Type

if TYPE_CHECKING:
    from everyagent.documents.library import Library

Status = Literal["accepted", "open", "draft", "superseded", "rejected", "deprecated"]
Globs = Annotated[list[str] | None, Field(description="Globs of the files that it constrains.")]
Ids = list[str] | None
PAGE_SIZE = 100


def list_documents(
    type: Type | None = None, status: Status | None = None, path: str = "", offset: int = 0
) -> str:
    """List the project's documents; with `path`, those that constrain that file."""
    from everyagent.documents import search

    library = _library()
    file = library.relative_path(os.path.join(library.root, path)) if path else ""
    offset = max(offset, 0)
    with library.index() as index:
        found = search.list_documents(index, type or "", status or "", file)[offset:]
    lines = [search.format_line(document) for document in found[:PAGE_SIZE]]
    if len(found) > PAGE_SIZE:
        lines.append(f"{len(found) - PAGE_SIZE} more from offset {offset + PAGE_SIZE}.")
    return "\n".join(lines) or "No documents."


def search_documents(
    query: str,
    type: Type | None = None,
    status: Status | None = None,
    limit: Annotated[int, Field(ge=1, le=PAGE_SIZE)] = 10,
) -> str:
    """Search the project's decisions, specs, guides and notes by their words."""
    from everyagent.documents import search

    with _library().index() as index:
        found = search.search(index, query, type or "", status or "", limit)
    return "\n".join(search.format_match(one, query) for one in found) or "No document matches."


def read_document(id: str) -> str:
    """Read one document, with its revision."""
    from everyagent.documents import search

    with _library().index() as index:
        return search.format_document(index.find(id))


def create_document(
    type: Type,
    title: str,
    body: str,
    status: Status = "accepted",
    paths: Globs = None,
    supersedes: Ids = None,
    depends_on: Ids = None,
    related: Ids = None,
) -> str:
    """Record what later agents must know. The Markdown body of a decision has `## Context` and `## Decision`;
    of a spec, `## Requirements`. A question for the user is a decision with status `open`."""
    lists = {"paths": paths, "supersedes": supersedes, "depends-on": depends_on, "related": related}
    return _library().create({"type": type, "title": title, "status": status} | lists, body).message()


def update_document(
    id: str,
    revision: str,
    body: str = "",
    title: str = "",
    type: Type | None = None,
    status: Status | None = None,
    paths: Globs = None,
    supersedes: Ids = None,
    depends_on: Ids = None,
    related: Ids = None,
) -> str:
    """Replace the given parts of a document. Pass the `revision` that `read_document` gave you."""
    lists = {"paths": paths, "supersedes": supersedes, "depends-on": depends_on, "related": related}
    changes = {"type": type, "title": title or None, "status": status} | lists
    return _library().update(id, revision, changes, body or None).message()


def _library() -> Library:
    from everyagent.documents import library

    return library.for_project()
