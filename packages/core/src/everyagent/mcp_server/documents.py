"""The tools for documents. They import late, so that the server is ready as soon as the SDK is."""

import os
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from everyagent.config.docs import Type
from everyagent.mcp_server.changes import Changes

if TYPE_CHECKING:
    from everyagent.documents.index import Index
    from everyagent.documents.library import Library

Status = Literal["accepted", "open", "draft", "superseded", "rejected", "deprecated"]
Globs = Annotated[list[str] | None, Field(description="Globs of the files that it constrains.")]
Ids = list[str] | None
PAGE = 100

_changes = Changes()


def list_documents(
    type: Type | None = None, status: Status | None = None, path: str = "", offset: int = 0
) -> str:
    """List the project's documents; with `path`, those that constrain that file."""
    from everyagent.documents import search

    here = _library()
    with _index(here) as index:
        file = path and here.from_root(os.path.join(here.root, path))
        found = search.listing(index, type or "", status or "", file)[max(offset, 0) :]
    more = [f"{len(found) - PAGE} more from offset {max(offset, 0) + PAGE}."] * (len(found) > PAGE)
    return "\n".join([*map(search.line, found[:PAGE]), *more]) or "No documents."


def search_documents(
    query: str,
    type: Type | None = None,
    status: Status | None = None,
    limit: Annotated[int, Field(ge=1, le=PAGE)] = 10,
) -> str:
    """Search the project's decisions, specs, guides and notes by their words."""
    from everyagent.documents import search

    with _index(_library()) as index:
        found = search.search(index, query, type or "", status or "", limit)
    return "\n".join(search.hit(one, query) for one in found) or "No document matches."


def read_document(id: str) -> str:
    """Read one document, with its revision."""
    from everyagent.documents import search

    with _index(_library()) as index:
        return search.whole(index.find(id))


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
    return _library().create({"type": type, "title": title, "status": status} | lists, body).told()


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
    """Replace the given parts of a document. `revision` is the one that you read."""
    lists = {"paths": paths, "supersedes": supersedes, "depends-on": depends_on, "related": related}
    changes = {"type": type, "title": title or None, "status": status} | lists
    return _library().update(id, revision, changes, body or None).told()


def _library() -> "Library":
    from everyagent.documents import library

    return library.at()


def _index(here: "Library") -> "Index":
    index = here.index(glance=True)
    _changes.catch_up(index)
    return index
