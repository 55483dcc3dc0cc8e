"""Printing what `doctor` and `verify` found."""

from collections.abc import Iterable

from everyagent.cli.output import say
from everyagent.doctor.finding import Finding
from everyagent.support.errors import printable

# The label and the colour of each level.
_STYLES = {"problem": ("", "red"), "not checked": ("NOT CHECKED: ", "red"), "note": ("note: ", "yellow")}


def show_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        label, colour = _STYLES[finding.level]
        say(printable(f"{finding.host or finding.check}: {label}{finding.problem}"), colour)
        say(printable(f"  {finding.remedy}"))
