import os
import sys

import click

from everyagent import project
from everyagent.cli.findings import show_findings
from everyagent.cli.options import json_option
from everyagent.cli.output import on_terminal, print_json, say
from everyagent.cli.setup_report import show_notes
from everyagent.doctor import checks
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, fails
from everyagent.support.errors import counted

_ONLY_LISTED = ("not-portable", "not-understood", "excluded", "unselected-version", "ignored-output")


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Mend what is everyagent's own: drift, git's hooks and so on.")
@click.option("--yes", is_flag=True, help="With --fix: back up and reset a config that does not parse.")
@json_option
def command(fix: bool, yes: bool, as_json: bool) -> None:
    """Find what hosts will silently ignore. Without --fix it only reads.

    Example: everyagent doctor --fix
    """
    if yes and not fix:
        raise click.UsageError("--yes goes with --fix.")
    root = project.find_root()

    def agrees(finding: Finding) -> bool:
        return yes or (not as_json and on_terminal() and click.confirm(finding.question))

    fixed = []
    for line in checks.fix(root, agrees) if fix else ():
        fixed.append(line)
        if not as_json:
            say(line)
    setup = Setup(root, project.relative(root, os.path.realpath(".")))
    findings = checks.examine(setup)
    skipped = checks.NOT_IN_CI if setup.in_ci else ()
    if as_json:
        print_json(
            {
                "project": root if project.is_set_up(root) else None,
                "findings": findings,
                "fixed": fixed,
                "skipped": skipped,
            }
        )
    else:
        show_findings(findings)
        if skipped:
            say(f"CI is set, so the checks of a developer's machine were skipped: {', '.join(skipped)}.")
        if project.is_set_up(root) and not any(finding.code == "no-plan" for finding in findings):
            show_notes("Not shared", (note for note in setup.inventory.notes if note.code in _ONLY_LISTED))
        say(_summary(root, findings))
    sys.exit(int(fails(findings)))


def _summary(root: str, findings: list[Finding]) -> str:
    if not project.is_set_up(root):
        return f"{root} has no {project.CONFIG}, so only your own setup was checked."
    if not fails(findings):
        return "No problems found."
    fixable = [finding for finding in findings if finding.fixable]
    consent = " It asks before it resets a file, or needs --yes." * any(f.question for f in fixable)
    count = sum(finding.level != "note" for finding in findings)
    return (
        f"\n{counted(count, 'problem')}."
        + f" `everyagent doctor --fix` mends {len(fixable)}.{consent}" * bool(fixable)
    )
