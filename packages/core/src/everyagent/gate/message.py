"""The checks on a commit's message."""

from contextlib import closing

from everyagent.config.gate import Attribution, Secrets, as_table
from everyagent.gate import attribution
from everyagent.gate.changes import Version
from everyagent.gate.contents import Content
from everyagent.gate.finding import NotChecked, level
from everyagent.gate.scope import Scope
from everyagent.gate.secret_check import SecretCheck
from everyagent.support.finding import Finding

PLACE = "commit message"


def findings(scope: Scope, message: bytes) -> list[Finding]:
    text = message.decode(errors="replace")
    found = attribution.findings(text, as_table(scope.gate.attribution, Attribution), PLACE)
    secrets = as_table(scope.gate.secrets, Secrets)
    if secrets.mode == "off":
        return found
    try:
        with closing(SecretCheck(scope.root, secrets)) as check:
            faults = check(Content(Version(PLACE), len(message), message))
    except NotChecked as error:
        return [*found, Finding("secrets", level(secrets.mode), str(error), PLACE, checked=False)]
    return found + [
        Finding("secrets", level(secrets.mode), each.problem, PLACE, each.line) for each in faults
    ]
