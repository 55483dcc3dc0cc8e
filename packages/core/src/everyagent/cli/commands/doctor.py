import os
import sys

import click

from everyagent import project
from everyagent.cli.findings import show_findings
from everyagent.cli.inventory_report import show_inherited
from everyagent.cli.options import json_option
from everyagent.cli.output import on_terminal, print_json, say
from everyagent.cli.setup_report import show_notes
from everyagent.doctor import checks
from everyagent.doctor.context import Setup, is_ci
from everyagent.doctor.finding import Finding, any_failing
from everyagent.doctor.inventory import ONLY_LISTED
from everyagent.support.errors import counted


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Update generated files, install git's hooks and repair packs.")
@click.option(
    "--yes",
    is_flag=True,
    help="With --fix: agree to write new names into texts, and to reset a broken config.",
)
@json_option
def command(fix: bool, yes: bool, as_json: bool) -> None:
    """Find what hosts will silently ignore. Without --fix it only reads.

    Example: everyagent doctor --fix
    """
    if yes and not fix:
        raise click.UsageError("--yes goes with --fix.")
    root = project.find_root()
    fixed = _fix(root, yes=yes, as_json=as_json) if fix else []
    setup = Setup(root, project.relative(root, os.path.realpath(".")), in_ci=is_ci())
    findings = checks.run(setup)
    if as_json:
        print_json(
            {
                "project": root if project.is_set_up(root) else None,
                "findings": findings,
                "fixed": fixed,
                "skipped": checks.NOT_IN_CI if setup.in_ci else (),
            }
        )
    else:
        _show(setup, findings)
    sys.exit(1 if any_failing(findings) else 0)


def _fix(root: str, *, yes: bool, as_json: bool) -> list[str]:
    def user_agrees(finding: Finding) -> bool:
        return yes or (not as_json and on_terminal() and click.confirm(finding.question))

    lines = []
    for line in checks.fix(root, user_agrees, in_ci=is_ci()):
        lines.append(line)
        if not as_json:
            say(line)
    return lines


def _show(setup: Setup, findings: list[Finding]) -> None:
    show_findings(findings)
    if setup.in_ci:
        say(f"CI is set, so the checks of a developer's machine were skipped: {', '.join(checks.NOT_IN_CI)}.")
    if not project.is_set_up(setup.root):
        say(f"{setup.root} has no {project.CONFIG}, so only your own setup was checked.")
        return
    if not any(finding.code == "no-plan" for finding in findings):
        show_inherited(setup.inventory.inherited())
        show_notes("Not shared", [note for note in setup.inventory.notes if note.code in ONLY_LISTED])
    say(_summary(findings))


def _summary(findings: list[Finding]) -> str:
    problems = [finding for finding in findings if finding.level != "note"]
    if not problems:
        return "No problems found."
    summary = f"\n{counted(len(problems), 'problem')}."
    fixable = [finding for finding in problems if finding.fixable]
    if fixable:
        summary += f" `everyagent doctor --fix` fixes {len(fixable)}."
    if any(finding.question for finding in fixable):
        summary += " It asks before it edits or resets a file of yours, or needs --yes."
    return summary
