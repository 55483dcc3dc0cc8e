"""Printing the report of `context`."""

from everyagent.cli.output import say, some_of
from everyagent.context.model import BYTES_PER_TOKEN
from everyagent.context.report import HostReport, Row, Section
from everyagent.context.unused import Unused
from everyagent.support.errors import counted, printable

MOST_ROWS = 10
MOST_REPEATS = 5
BAR_WIDTH = 20


def show(reports: list[HostReport], path: str | None, *, everything: bool, with_tools: bool) -> None:
    sections = [section for report in reports for section in (report.start, report.path) if section]
    largest = max((row.bytes for section in sections for row in section.sources), default=0)
    most = None if everything else MOST_ROWS
    for report in reports:
        caveat = "" if report.measured else " (by its manual; the host was not run)"
        say(f"{report.host}: {counted(report.start.tokens, 'token')} at the start{caveat}", "cyan")
        _show_rows(report.start, largest, most)
        if report.path:
            say(printable(f"  For {path}: {report.path.tokens:,} more"))
            _show_rows(report.path, largest, most)
        for limit in report.limits:
            line = f"  {limit.used / limit.limit:.0%} of {limit.of}, {limit.limit:,} {limit.unit}"
            say(line, "red" if limit.used > limit.limit else None)
        for repeat in report.twice[: None if everything else MOST_REPEATS]:
            line = f"  Twice: {counted(repeat.tokens, 'token')} of {repeat.first} are also in {repeat.second}"
            say(printable(line), "yellow")
        if report.unused:
            say(
                printable(f"  {_about(report.unused, everything)}"), "yellow" if report.unused.names else None
            )
        say()
    say(
        f"A token is taken as {BYTES_PER_TOKEN} bytes."
        + ("" if with_tools else " --mcp adds the MCP servers' tools.")
    )


def _show_rows(section: Section, largest: int, most: int | None) -> None:
    # A server that could not be counted has no size, and must not vanish among the small rows.
    shown = [
        row for rank, row in enumerate(section.sources) if not most or rank < most or row.kind == "server"
    ]
    for row in shown:
        bar = "█" * round(BAR_WIDTH * row.bytes / max(largest, 1)) or "▏"
        say(printable(f"  {row.tokens:>7,} {bar:<{BAR_WIDTH}} {row.kind:<12} {_label(row)}"))
    if rest := [row for row in section.sources if row not in shown]:
        say(f"  {sum(row.tokens for row in rest):>7,} in {len(rest):,} more; --all lists them")


def _about(unused: Unused, everything: bool) -> str:
    if not unused.sessions:
        return "It has no sessions in this project, so nothing is known of what it uses."
    names = ", ".join(unused.names) if everything else some_of(unused.names)
    listed = f"{names} ({counted(unused.tokens, 'token')})" if names else "nothing"
    return f"Never used in {counted(unused.sessions, 'session')}: {listed}"


def _label(row: Row) -> str:
    """Names the file that one would edit, unless the host's file is made from several."""
    is_one_file = row.kind != "instructions" and row.source.endswith((".md", ".mdc"))
    label = row.source if is_one_file else row.path
    return f"{label} ({row.note})" if row.note else label
