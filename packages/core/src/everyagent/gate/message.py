"""The checks on a commit's message: attribution and secrets."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from everyagent.config.gate import Attribution, Secrets, as_table
from everyagent.gate import attribution
from everyagent.gate.changes import Version
from everyagent.gate.contents import Content
from everyagent.gate.finding import NotChecked, level
from everyagent.gate.scope import Scope
from everyagent.gate.secret_check import SecretCheck
from everyagent.support.finding import Finding

PATH = "commit message"  # Findings show this in place of a file's path.


def findings(
    scope: Scope, message: bytes, checks: Collection[str] = ("attribution", "secrets")
) -> list[Finding]:
    found = []
    if "attribution" in checks:
        policy = as_table(scope.gate.attribution, Attribution)
        found += attribution.findings(message.decode(errors="replace"), policy, PATH)
    return found + _secrets(scope, message) if "secrets" in checks else found


def findings_in_new_commit(scope: Scope, message: bytes, file: str) -> list[Finding]:
    """Like `findings`, but a trailer that the host forces on its agent is removed from `file` instead."""
    policy = as_table(scope.gate.attribution, Attribution)
    forced = attribution.forced_trailers(message.decode(errors="replace"), policy)
    if not forced:
        return findings(scope, message)
    Path(file).write_bytes(_without_lines(Path(file).read_bytes(), forced))
    removed = [
        Finding("attribution", "report", f"Removed `{line}`, which the host adds. {match.setting}", PATH)
        for line, match in forced.items()
    ]
    return removed + findings(scope, _without_lines(message, forced))


def _without_lines(message: bytes, unwanted: Collection[str]) -> bytes:
    lines = message.splitlines(keepends=True)
    return b"".join(line for line in lines if line.decode(errors="replace").rstrip() not in unwanted)


def _secrets(scope: Scope, message: bytes) -> list[Finding]:
    policy = as_table(scope.gate.secrets, Secrets)
    if policy.mode == "off":
        return []
    try:
        with closing(SecretCheck(scope, policy)) as check:
            violations = check.violations(Content(Version(PATH), len(message), message))
    except NotChecked as error:
        return [Finding("secrets", level(policy.mode), str(error), PATH, checked=False)]
    return [
        Finding("secrets", each.level or level(policy.mode), each.problem, PATH, each.line)
        for each in violations
    ]
