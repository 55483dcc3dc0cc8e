"""`everyagent scrub`: removing AI attribution from a text."""

import sys
from typing import BinaryIO

import click

from everyagent import project
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, warn
from everyagent.config.gate import Attribution, as_table
from everyagent.config.load import load
from everyagent.gate import attribution
from everyagent.gate.finding import format_findings
from everyagent.support.errors import UserError
from everyagent.support.finding import as_data


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@json_option
def command(file: BinaryIO, as_json: bool) -> None:
    """Print a pull request's text, from FILE or stdin, without machine attribution.

    What was removed is listed on stderr, and the exit status is then 1. FILE is not changed.

    Example: everyagent scrub draft.md > body.md
    """
    try:
        text = file.read().decode()
    except UnicodeDecodeError:
        raise UserError(f"{file.name} is not UTF-8. Save it as UTF-8.") from None
    policy = _policy()
    findings, clean = attribution.findings(text, policy, file.name), attribution.scrubbed(text, policy)
    if as_json:
        print_json({"version": 1, "text": clean, "findings": list(map(as_data, findings))})
    else:
        click.echo(clean.encode(), nl=False)
        if findings:
            warn(format_findings(findings, limit=None))
    sys.exit(1 if findings else 0)


def _policy() -> Attribution:
    """Takes `allow` and `names` from the project. Its `mode` is ignored, as that is meant for commits."""
    root = project.find_root()
    if not project.is_set_up(root):
        return Attribution()
    policy = as_table(load(root).gate.attribution, Attribution)
    return Attribution(allow=policy.allow, names=policy.names)
