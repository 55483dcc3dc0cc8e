import sys

import click

from everyagent.cli import fleet_report
from everyagent.cli.options import json_option
from everyagent.fleet import run, targets


@click.command("fleet")
@click.argument("places", metavar="[PATH or URL]...", nargs=-1, type=click.Path(readable=False))
@click.option("--markdown", is_flag=True, help="Print the report as Markdown.")
@click.option(
    "--jobs", type=click.IntRange(1, 61), metavar="N", help="How many at once. [default: one for each core]"
)
@json_option
def command(places: tuple[str, ...], markdown: bool, jobs: int | None, as_json: bool) -> None:
    """Show which of many repositories are behind their policy, drift, or depart from it.

    It takes clones, folders of clones, git URLs and files that list them, and runs none of their code.

    Example: everyagent fleet ~/work https://example.com/team/api.git
    """
    if markdown and as_json:
        raise click.UsageError("Give either --markdown or --json, not both.")
    found = targets.expand(places or (".",))
    with click.progressbar(
        run.rows(found, jobs),
        length=len(found),
        label="Checking",
        hidden=not sys.stderr.isatty(),
        show_pos=True,
        file=sys.stderr,
    ) as progress:
        rows = list(progress)
    if as_json:
        fleet_report.show_json(rows)
    elif markdown:
        fleet_report.show_markdown(rows)
    else:
        fleet_report.show_table(rows)
    sys.exit(1 if any(row.needs_attention for row in rows) else 0)
