"""A problem that a check found: in a commit, in the documents or in an installed pack."""

from collections.abc import Iterable
from typing import Literal

from msgspec.structs import asdict

from everyagent.support.record import Record

Level = Literal["block", "report"]


class Finding(Record, frozen=True, omit_defaults=False):
    """Each command's `--json` prints the fields that its manual page documents, under the names there."""

    check: str  # The name of the check, such as "secrets".
    level: Level  # "block" makes the command fail; "report" is only shown.
    problem: str  # A sentence for the user, which also says what to do.
    path: str | None = None
    line: int | None = None
    checked: bool = True  # False if the check could not run. `problem` then says why.
    commit: str | None = None


def any_blocking(findings: Iterable[Finding]) -> bool:
    return any(finding.level == "block" for finding in findings)


def as_data(finding: Finding) -> dict[str, object]:
    """Returns every field, for JSON. Bytes in the path that are not UTF-8 are escaped."""
    path = finding.path and finding.path.encode(errors="backslashreplace").decode()
    return asdict(finding) | {"path": path}
