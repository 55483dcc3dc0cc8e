"""What `handoff` and `resume` share."""

import click

from everyagent import project
from everyagent.cli.options import complete_host, together
from everyagent.cli.output import say, warn
from everyagent.hosts import catalog
from everyagent.sessions import brief, budget
from everyagent.sessions.brief_fields import Brief

choosing_a_brief = together(
    click.option(
        "--from",
        "sources",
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
        type=click.IntRange(budget.LEAST),
        default=budget.DEFAULT,
        show_default=True,
        help="The brief's size at most.",
    ),
)


def chosen_brief(sources: tuple[str, ...], session: str, tokens: int) -> Brief:
    root = project.find_root()
    chosen = brief.of(root, hosts=catalog.ids_in(sources), session=session.strip(), tokens=tokens)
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
