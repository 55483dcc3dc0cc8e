"""Printing reports."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence

import click
import msgspec

MOST_LISTED = 12


def say(text: str = "", colour: str | None = None, *, err: bool = False) -> None:
    """Prints a line, to stderr with `err`. The colour is dropped for a pipe, and if `NO_COLOR` is set."""
    text = _escape_controls(text)
    if colour and not os.environ.get("NO_COLOR"):
        text = click.style(text, fg=colour)
    click.echo(text, err=err)


def warn(text: str) -> None:
    """Prints a line to stderr."""
    say(text, err=True)


def print_json(report: object) -> None:
    click.echo(json.dumps(msgspec.to_builtins(report), indent=2, ensure_ascii=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*headers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(_escape_controls, row))
    for column in table.columns:
        column.overflow = "fold"
    # Markup is off because it would swallow text such as `[features]`.
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def on_terminal() -> bool:
    """Whether we run on a terminal, and so can ask the user a question."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def some_of(names: Sequence[str]) -> str:
    """Joins the names with commas. A long list is cut short, and ends in "and N more"."""
    listed = ", ".join(names[:MOST_LISTED])
    return f"{listed} and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else listed


def _escape_controls(text: str) -> str:
    """Names and texts may come from an untrusted repository, and must not control the terminal."""
    return re.sub(
        r"(?!\r\n)[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]",
        lambda found: ascii(found[0])[1:-1],
        text,
    )
