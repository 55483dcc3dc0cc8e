import click

from everyagent import project
from everyagent.cli.handoff_options import choosing_a_brief, chosen_brief, copy_or_print
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, print_table, say
from everyagent.hosts import catalog
from everyagent.sessions import brief_markdown, clock, overview


@click.command("handoff")
@choosing_a_brief
@click.option("--list", "listing", is_flag=True, help="List the 20 newest sessions instead.")
@click.option("--copy", is_flag=True, help="Put the brief on the clipboard.")
@json_option
def command(
    sources: tuple[str, ...], session: str, tokens: int, listing: bool, copy: bool, as_json: bool
) -> None:
    """Print what another agent needs to go on with the latest session's work.

    Example: everyagent handoff --from claude --copy
    """
    if (listing and session) or (copy and (listing or as_json)):
        raise click.UsageError("--list does not go with --session, nor --copy with --list or --json.")
    if listing:
        _list(overview.listing(project.find_root(), catalog.ids_in(sources)), as_json)
        return
    brief = chosen_brief(sources, session, tokens)
    if as_json:
        print_json(brief)
    else:
        (copy_or_print if copy else say)(brief_markdown.render(brief))


def _list(found: list[overview.Glance], as_json: bool) -> None:
    if as_json:
        print_json({"sessions": found})
    elif found:
        rows = ([one.host, one.session, clock.ago(one.updated), one.branch, one.goal[:70]] for one in found)
        print_table(["host", "session", "last active", "branch", "goal"], rows)
    else:
        say("No session was found for this project.")
