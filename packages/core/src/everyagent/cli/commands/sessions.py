"""`everyagent sessions`: the past sessions of every host."""

import os
import re
import sys
import time
from typing import Any

import click

from everyagent import project
from everyagent.cli.options import host_option, json_option, together
from everyagent.cli.output import print_json, print_table, say, warn
from everyagent.sessions.history import index, search
from everyagent.sessions.relative_time import ago
from everyagent.support.errors import counted

_SECONDS = {"h": 3600, "d": 86400, "w": 7 * 86400}
_MIN_SESSIONS_FOR_PROGRESS = 20


def _moment(_ctx: click.Context, option: click.Parameter, typed: str | None) -> float:
    """A day counts as a whole, so `--until` means its end."""
    if not typed:
        return 0
    if age := re.fullmatch(r"([0-9]{1,6})([hdw])", typed):
        return time.time() - int(age[1]) * _SECONDS[age[2]]
    try:
        return time.mktime(time.strptime(typed, "%Y-%m-%d")) + (
            _SECONDS["d"] if option.name == "until" else 0
        )
    except ValueError, OverflowError:
        raise click.BadParameter(
            "Give a day, such as 2027-01-31, or an age, such as 12h, 3d or 2w."
        ) from None


def _turns(_ctx: click.Context, _option: click.Parameter, typed: str | None) -> range | None:
    if not typed:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", typed)) or int(found[1]) > int(
        found[2] or found[1]
    ):
        raise click.BadParameter("Give a number, such as 4, or a range, such as 4-6.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


_scope_options = together(
    click.option(
        "--all", "all_projects", is_flag=True, help="Every project's sessions, not only this one's."
    ),
    host_option,
    click.option("--since", metavar="WHEN", callback=_moment, help="A day, or an age such as 3d."),
    click.option("--until", metavar="WHEN", callback=_moment, help="A day, or an age such as 3d."),
    click.option("--branch", metavar="NAME", default="", help="Only work on this branch."),
    click.option("--file", metavar="PATH", default="", help="Only sessions that read or changed it."),
    json_option,
)
_limit_option = click.option(
    "--limit",
    type=click.IntRange(1, 100_000),
    default=10,
    show_default=True,
    help="The most sessions to show.",
)


@click.group("sessions")
def command() -> None:
    """List, search and read the past sessions of every host.

    Example: everyagent sessions search idempotency key
    """


@command.command("list")
@_scope_options
@_limit_option
def list_sessions(limit: int, as_json: bool, **filters: Any) -> None:
    """List sessions, the newest first.

    Example: everyagent sessions list --host codex --since 2w
    """
    scope = _scope(**filters)
    with index.opened(scope, _show_progress) as opened:
        found = search.newest(opened, limit)
    _report(opened.problems)
    if as_json:
        print_json({"sessions": [one.as_dict() for one in found], "problems": opened.problems})
    elif found:
        rows = (
            [
                one.host,
                one.session,
                ago(one.updated),
                one.cwd if scope.all_projects else one.branch,
                one.title[:70],
            ]
            for one in found
        )
        print_table(
            ["host", "session", "last active", "folder" if scope.all_projects else "branch", "first prompt"],
            rows,
        )
    else:
        say(_nothing("No session was found", scope))


@command.command("search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", nargs=-1, required=True)
@_scope_options
@_limit_option
def search_sessions(words: tuple[str, ...], limit: int, as_json: bool, **filters: Any) -> None:
    """Search the prompts, replies and commands, the best match first.

    Example: everyagent sessions search why are orders duplicated --all
    """
    scope = _scope(**filters)
    with index.opened(scope, _show_progress) as opened:
        hits = search.search(opened, " ".join(words), limit)
    _report(opened.problems)
    if as_json:
        print_json({"hits": [hit.as_dict() for hit in hits], "problems": opened.problems})
    else:
        lines = [search.format_hit(hit, scope.all_projects) for hit in hits]
        say("\n".join(lines) or _nothing("No session matches", scope))


@command.command("show")
@click.argument("session", metavar="ID")
@click.option("--turn", "numbers", metavar="N[-M]", callback=_turns, help="Only these turns.")
@click.option("--last", metavar="N", type=click.IntRange(1), help="Only the last N turns.")
@click.option("--output", "with_output", is_flag=True, help="Also show the tools' output, shortened.")
@json_option
def show_session(
    session: str, numbers: range | None, last: int | None, with_output: bool, as_json: bool
) -> None:
    """Print a session of any project. A part of the id is enough.

    Example: everyagent sessions show 8a0c02b9 --turn 4
    """
    from everyagent.sessions.history import lookup, show

    if numbers and last:
        raise click.UsageError("Give either --turn or --last, not both.")
    finder = lookup.finder_for(project.find_root(), session.strip())
    shown = show.read(finder, session.strip(), numbers=numbers, last=last or 0, with_output=with_output)
    if as_json:
        print_json(shown)
    else:
        say(show.render(shown))


@command.command("usage")
@_scope_options
def show_usage(as_json: bool, **filters: Any) -> None:
    """Tell which skills, commands, subagents and servers were used, how often, and when last.

    Example: everyagent sessions usage --since 30d
    """
    from everyagent.config.load import load
    from everyagent.sessions.history import usage

    scope = _scope(**filters)
    found = usage.collect(
        scope, load(scope.root).mcp if project.is_set_up(scope.root) else (), _show_progress
    )
    _report(found.problems)
    if as_json:
        print_json(found.as_dict() | {"uses": [use.as_dict() for use in found.uses]})
        return
    read = counted(sum(found.sessions.values()), "session")
    if found.uses:
        rows = (
            [use.kind, use.name, use.host, str(use.count), str(use.sessions), ago(use.last)]
            for use in found.uses
        )
        print_table(["kind", "name", "host", "uses", "sessions", "last used"], rows)
    say(f"From {read}." if found.uses else f"No skill, command, subagent or server was used in {read}.")


def _scope(hosts: tuple[str, ...], file: str, **filters: Any) -> index.Scope:
    root = project.find_root()
    if hosts:
        from everyagent.hosts import catalog

        hosts = tuple(catalog.ids_in(hosts))
    # A file that exists is named from the current folder. Any other name is matched as it is.
    inside = project.inside(root, [os.path.realpath(file)]) if os.path.exists(file) else []
    return index.Scope(root=root, hosts=hosts, file=inside[0] if inside else file.strip("/"), **filters)


def _nothing(start: str, scope: index.Scope) -> str:
    return f"{start}." if scope.all_projects else f"{start} in this project. `--all` looks in every project."


def _report(problems: list[str]) -> None:
    for problem in problems:
        warn(f"warning: {problem}")


def _show_progress(done: int, total: int) -> None:
    if total >= _MIN_SESSIONS_FOR_PROGRESS and sys.stderr.isatty():
        line = f"Reading sessions: {done} of {total}"
        click.echo(f"\r{line}" if done < total else f"\r{' ' * len(line)}\r", nl=False, err=True)
