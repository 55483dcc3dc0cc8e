"""`everyagent docs`: the project's documents, for people and for agents without MCP."""

import sys
from typing import IO, Any

import click

from everyagent.cli.options import json_option, together
from everyagent.cli.output import print_json, print_table, say
from everyagent.documents import library, search, validation
from everyagent.documents.model import STATUSES, TYPES
from everyagent.formats import text
from everyagent.formats.structured import Table
from everyagent.support import full_text
from everyagent.support.errors import counted
from everyagent.support.finding import Finding, any_blocking

_TYPE = click.Choice(TYPES, case_sensitive=False)
_STATUS = click.Choice(STATUSES, case_sensitive=False)
_type_option = click.option("--type", "kind", type=_TYPE, help="The type of document.")
_status_option = click.option("--status", type=_STATUS, help="Its status.")
_content_options = together(
    _status_option,
    click.option("--path", "paths", metavar="GLOB", multiple=True, help="Files that it constrains."),
    click.option("--supersedes", metavar="ID", multiple=True, help="A document that it replaces."),
    click.option("--depends-on", metavar="ID", multiple=True, help="A document that it builds on."),
    click.option("--related", metavar="ID", multiple=True, help="A document to read with it."),
    click.option("--body", metavar="TEXT", help="Its Markdown; `-` reads standard input."),
    click.option("--body-file", type=click.File("rb"), help="A file that holds its Markdown."),
    json_option,
)


@click.group("docs")
def command() -> None:
    """The decisions, specs, guides and notes that every agent reads.

    Example: everyagent docs search retry policy
    """


@command.command("list")
@_type_option
@_status_option
@click.option("--path", metavar="FILE", help="Only those that constrain this file.")
@json_option
def list_documents(kind: str | None, status: str | None, path: str | None, as_json: bool) -> None:
    """List the documents.

    Example: everyagent docs list --path src/db/pool.py
    """
    documents = library.for_project()
    with documents.index() as index:
        found = search.list_documents(
            index, kind or "", status or "", documents.relative_path(path) if path else ""
        )
    if as_json:
        print_json({"documents": [search.as_data(one) for one in found]})
    elif found:
        rows = ([one.id, one.type, one.effective_status, one.title, ", ".join(one.paths)] for one in found)
        print_table(["id", "type", "status", "title", "paths"], rows)
    else:
        say("No documents. Write one with `everyagent docs new`.")


@command.command("search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, required=True)
@_type_option
@_status_option
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, help="The most results to show."
)
@json_option
def search_documents(
    words: tuple[str, ...], kind: str | None, status: str | None, limit: int, as_json: bool
) -> None:
    """Find documents by their words. Double quotes keep a phrase together.

    Example: everyagent docs search '"connection pool"' timeout
    """
    query = " ".join(words)
    with library.for_project().index() as index:
        found = search.search(index, query, kind or "", status or "", limit)
    if as_json:
        hits = [search.as_data(one) | {"excerpt": full_text.excerpt(one.body, query)} for one in found]
        print_json({"documents": hits})
    else:
        say("\n".join(search.format_match(one, query) for one in found) or "No document matches.")


@command.command()
@click.argument("reference", metavar="ID")
@json_option
def show(reference: str, as_json: bool) -> None:
    """Print a document, with its revision.

    Example: everyagent docs show use-postgres
    """
    with library.for_project().index() as index:
        found = index.find(reference)
    if as_json:
        print_json(search.as_data(found) | {"body": found.body})
    else:
        say(search.format_document(found))


@command.command()
@click.argument("kind", metavar="TYPE", type=_TYPE)
@click.argument("title")
@_content_options
def new(kind: str, title: str, as_json: bool, **content: Any) -> None:
    """Write a decision, spec, guide or note. With a body it is accepted; without, a draft to fill in.

    Example: everyagent docs new decision "Use Postgres" --path 'src/db/**' --body - < text.md
    """
    documents = library.for_project()
    body, fields = _read_content_options(**content)
    fields["status"] = fields["status"] or ("accepted" if body else "draft")
    outline = "\n\n".join(f"## {heading}" for heading in documents.settings.headings().get(kind, ()))
    _show_saved(documents.create({"type": kind, "title": title} | fields, body or outline), as_json)


@command.command()
@click.argument("reference", metavar="ID")
@click.option("--revision", required=True, help="The revision that `docs show` printed.")
@click.option("--title", help="A new title.")
@_type_option
@_content_options
def update(
    reference: str, revision: str, title: str | None, kind: str | None, as_json: bool, **content: Any
) -> None:
    """Change a document, unless it has changed since you read it. An empty value clears a list.

    Example: everyagent docs update use-postgres --revision 3fa94c0b71de --status deprecated
    """
    body, fields = _read_content_options(**content)
    changes = {"type": kind, "title": title or None} | fields
    _show_saved(library.for_project().update(reference, revision, changes, body), as_json)


@command.command()
@json_option
def check(as_json: bool) -> None:
    """Check every document. Exits 1 if a structure is broken; other findings are advice.

    Example: everyagent docs check
    """
    count, found = library.for_project().check()
    if as_json:
        print_json({"documents": count, "findings": _findings_as_data(found)})
    else:
        say(validation.format_findings(found, limit=None) or f"No findings in {counted(count, 'document')}.")
    sys.exit(1 if any_blocking(found) else 0)


def _read_content_options(
    status: str | None, body: str | None, body_file: IO[bytes] | None, **lists: tuple[str, ...]
) -> tuple[str | None, Table]:
    """Returns the body and the front matter fields. What was not given is None."""
    if body is not None and body_file:
        raise click.UsageError("Give either --body or --body-file, not both.")
    if body == "-":
        body_file = sys.stdin.buffer
    if body_file:
        body = text.decode(body_file.read(text.MAX_BYTES + 1), "The body")
    fields: Table = {"status": status}
    for option, values in lists.items():
        fields[option.replace("_", "-")] = [value for value in values if value] if values else None
    return body, fields


def _findings_as_data(findings: list[Finding]) -> list[Table]:
    return [{"path": one.path, "kind": one.check, "problem": one.problem} for one in findings]


def _show_saved(saved: library.Saved, as_json: bool) -> None:
    if as_json:
        extras = {"findings": _findings_as_data(saved.findings), "needs_sync": saved.needs_sync}
        print_json(search.as_data(saved.document) | extras)
    else:
        say(saved.message())
