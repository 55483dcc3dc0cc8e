"""What the gate's checks return or raise, and how their findings are shown to a person or an agent."""

from everyagent.support.errors import printable
from everyagent.support.finding import Finding, Level
from everyagent.support.record import Record

MAX_LISTED = 20
ALLOW_COMMENT = "everyagent:allow"  # It accepts a secret or a shortcut on its line.


class NotChecked(Exception):
    """A check could not run. The message names the cause and the remedy."""


class Violation(Record, frozen=True):
    """One thing that is wrong in one version of a file. It becomes a Finding only if it is new.

    It is old if the file's previous version has a violation with the same `key`.
    """

    key: object
    problem: str
    line: int | None = None
    level: Level | None = None  # Without one, the check's mode decides.


def level(mode: str) -> Level:
    """Returns the level of the findings of a check that has this `mode` in the config."""
    return "block" if mode == "block" else "report"


def format_findings(findings: list[Finding], limit: int | None = MAX_LISTED) -> str:
    """Returns a bulleted list, with the blocking findings first."""
    ordered = sorted(findings, key=lambda finding: finding.level != "block")
    lines = [_format_finding(finding) for finding in ordered[:limit]]
    if omitted := len(ordered) - len(lines):
        lines.append(f"... and {omitted} more. `everyagent check` lists them all.")
    return "\n".join(lines)


def _format_finding(finding: Finding) -> str:
    labels = [finding.check]
    if not finding.checked:
        labels.append("NOT CHECKED")
    if finding.level == "report":
        labels.append("does not block")
    problem = "\n    ".join(map(printable, finding.problem.expandtabs(4).splitlines()))
    text = f"[{', '.join(labels)}] {problem}"
    location = _location(finding)
    return f"- {location}: {text}" if location else f"- {text}"


def _location(finding: Finding) -> str:
    """Returns `COMMIT PATH:LINE`, without the parts that the finding does not have."""
    short_commit = (finding.commit or "")[:10]
    place = ":".join(printable(str(part)) for part in (finding.path, finding.line) if part)
    return " ".join(part for part in (short_commit, place) if part)
