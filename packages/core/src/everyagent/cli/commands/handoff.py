"""`everyagent handoff`: the brief of a session."""

import click

from everyagent import project
from everyagent.cli.handoff_options import brief_options, build_brief, copy_or_print
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, print_table, say
from everyagent.hosts import catalog
from everyagent.sessions import brief_markdown, relative_time, summary


@click.command("handoff")
@brief_options
@click.option("--list", "listing", is_flag=True, help="List the 20 newest sessions instead.")
@click.option("--copy", is_flag=True, help="Put the brief on the clipboard.")
@json_option
def command(
    from_hosts: tuple[str, ...], session: str, tokens: int, listing: bool, copy: bool, as_json: bool
) -> None:
    """Print what another agent needs to continue the latest session's work.

    Example: everyagent handoff --from claude --copy
    """
    if (listing and session) or (copy and (listing or as_json)):
        raise click.UsageError("--list cannot be combined with --session, nor --copy with --list or --json.")
    if listing:
        _show_list(summary.newest(project.find_root(), catalog.ids_in(from_hosts)), as_json)
        return
    brief = build_brief(from_hosts, session, tokens)
    if as_json:
        print_json(brief)
    elif copy:
        copy_or_print(brief_markdown.render(brief))
    else:
        say(brief_markdown.render(brief))


def _show_list(found: list[summary.SessionSummary], as_json: bool) -> None:
    if as_json:
        print_json({"sessions": found})
    elif found:
        rows = (
            [one.host, one.session, relative_time.ago(one.updated), one.branch, one.goal[:70]]
            for one in found
        )
        print_table(["host", "session", "last active", "branch", "goal"], rows)
    else:
        say("No session was found for this project.")
