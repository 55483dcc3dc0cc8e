"""The options and helpers that `handoff` and `resume` share."""

import click

from everyagent import project
from everyagent.cli.options import complete_host, together
from everyagent.cli.output import say, warn
from everyagent.hosts import catalog
from everyagent.sessions import brief, budget
from everyagent.sessions.brief_model import Brief

brief_options = together(
    click.option(
        "--from",
        "from_hosts",
        metavar="HOST",
        multiple=True,
        shell_complete=complete_host,
        help="Only this host's sessions.",
    ),
    click.option("--session", metavar="ID", default="", help="This session; a part of the id is enough."),
    click.option(
        "--budget",
        "tokens",
        metavar="TOKENS",
        type=click.IntRange(budget.MIN_TOKENS),
        default=budget.DEFAULT_TOKENS,
        show_default=True,
        help="The brief's maximum size.",
    ),
)


def build_brief(from_hosts: tuple[str, ...], session: str, tokens: int) -> Brief:
    root, session = project.find_root(), session.strip()
    if session:
        from everyagent.sessions.history import lookup

        root = lookup.finder_for(root, session).root
    chosen = brief.build(root, hosts=catalog.ids_in(from_hosts), session=session, tokens=tokens)
    for problem in chosen.problems:
        warn(f"warning: {problem}")
    return chosen


def copy_or_print(text: str) -> None:
    import pyperclip  # type: ignore[import-untyped]

    try:
        pyperclip.copy(text)
    except pyperclip.PyperclipException:
        say(text)
        warn("There is no clipboard here, so the brief is printed above.")
    else:
        warn("The brief is on the clipboard.")
