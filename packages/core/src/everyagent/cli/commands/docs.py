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
from everyagent.support.errors import counted

_TYPE, _STATUS = (click.Choice(known, case_sensitive=False) for known in (TYPES, STATUSES))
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
    here = library.at()
    with here.index() as index:
        found = search.listing(index, kind or "", status or "", here.from_root(path) if path else "")
    if as_json:
        print_json({"documents": [search.as_data(one) for one in found]})
    elif found:
        rows = ([one.id, one.type, one.state, one.title, ", ".join(one.paths)] for one in found)
        print_table(["id", "type", "status", "title", "paths"], rows)
    else:
        say("No documents. Write one with `everyagent docs new`.")


@command.command("search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, required=True)
@_type_option
@_status_option
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, help="At most so many."
)
@json_option
def search_documents(
    words: tuple[str, ...], kind: str | None, status: str | None, limit: int, as_json: bool
) -> None:
    """Find documents by their words. Double quotes keep a phrase together.

    Example: everyagent docs search '"connection pool"' timeout
    """
    query = " ".join(words)
    with library.at().index() as index:
        found = search.search(index, query, kind or "", status or "", limit)
    if as_json:
        hits = [search.as_data(one) | {"excerpt": search.excerpt(one, query)} for one in found]
        print_json({"documents": hits})
    else:
        say("\n".join(search.hit(one, query) for one in found) or "No document matches.")


@command.command()
@click.argument("reference", metavar="ID")
@json_option
def show(reference: str, as_json: bool) -> None:
    """Print a document, with its revision.

    Example: everyagent docs show use-postgres
    """
    with library.at().index() as index:
        found = index.find(reference)
    if as_json:
        print_json(search.as_data(found) | {"body": found.body})
    else:
        say(search.whole(found))


@command.command()
@click.argument("kind", metavar="TYPE", type=_TYPE)
@click.argument("title")
@_content_options
def new(kind: str, title: str, as_json: bool, **content: Any) -> None:
    """Write a decision, spec, guide or note. With a body it is accepted; without, a draft to fill in.

    Example: everyagent docs new decision "Use Postgres" --path 'src/db/**' --body - < text.md
    """
    here = library.at()
    body, fields = _content(**content)
    fields["status"] = fields["status"] or ("accepted" if body else "draft")
    outline = "\n\n".join(f"## {heading}" for heading in here.policy.headings().get(kind, ()))
    _show_saved(here.create({"type": kind, "title": title} | fields, body or outline), as_json)


@command.command()
@click.argument("reference", metavar="ID")
@click.option("--revision", required=True, help="The one that `docs show` gave.")
@click.option("--title", help="A new title.")
@_type_option
@_content_options
def update(
    reference: str, revision: str, title: str | None, kind: str | None, as_json: bool, **content: Any
) -> None:
    """Change a document, unless somebody else has since you read it. An empty value clears a list.

    Example: everyagent docs update use-postgres --revision 3fa94c0b71de --status deprecated
    """
    body, fields = _content(**content)
    changes = {"type": kind, "title": title or None} | fields
    _show_saved(library.at().update(reference, revision, changes, body), as_json)


@command.command()
@json_option
def check(as_json: bool) -> None:
    """Judge every document. Exits 1 on broken structure; the rest is advice.

    Example: everyagent docs check
    """
    count, found = library.at().check()
    if as_json:
        print_json({"documents": count, "findings": [one._asdict() for one in found]})
    else:
        say(validation.told(found, limit=None) or f"No findings in {counted(count, 'document')}.")
    sys.exit(any(one.kind == "structure" for one in found))


def _content(
    status: str | None, body: str | None, body_file: IO[bytes] | None, **lists: tuple[str, ...]
) -> tuple[str | None, Table]:
    if body is not None and body_file:
        raise click.UsageError("Give either --body or --body-file, not both.")
    if source := sys.stdin.buffer if body == "-" else body_file:
        body = text.decode(source.read(text.MAX_BYTES + 1), "The body")
    fields = {
        key.replace("_", "-"): [*filter(None, given)] if given else None for key, given in lists.items()
    }
    return body, {"status": status} | fields


def _show_saved(saved: library.Saved, as_json: bool) -> None:
    if as_json:
        print_json(search.as_data(saved.document) | {"findings": [one._asdict() for one in saved.findings]})
    else:
        say(saved.told())
