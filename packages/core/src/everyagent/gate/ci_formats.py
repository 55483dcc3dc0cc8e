"""Findings in the forms that CI systems show beside the code: GitHub's annotations, and SARIF 2.1.0."""

import os
from urllib.parse import quote

from everyagent import project
from everyagent.gate import message
from everyagent.support.errors import printable
from everyagent.support.finding import Finding

_LEVELS = {"block": "error", "report": "warning"}
_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def annotation(root: str, finding: Finding) -> str:
    """Returns a workflow command for GitHub Actions. No text of the finding can start another command."""
    path = _path(root, finding)
    properties = {"file": path, "line": path and finding.line, "title": f"everyagent: {finding.check}"}
    listed = ",".join(f"{key}={_escaped(str(value), ':,')}" for key, value in properties.items() if value)
    return f"::{_LEVELS[finding.level]} {listed}::{_escaped(_text(finding))}"


def sarif(root: str, findings: list[Finding]) -> dict[str, object]:
    rules = [{"id": check} for check in dict.fromkeys(finding.check for finding in findings)]
    run = {
        "tool": {"driver": {"name": "everyagent", "rules": rules}},
        "invocations": [{"executionSuccessful": all(finding.checked for finding in findings)}],
        "results": [_result(root, finding) for finding in findings],
    }
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(root: str, finding: Finding) -> dict[str, object]:
    """GitHub rejects a result without a location, so one that is about no file points at the config."""
    path = _path(root, finding)
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(path or project.from_top(root, project.CONFIG)))},
        "region": {"startLine": (path and finding.line) or 1},
    }
    return {
        "ruleId": finding.check,
        "level": _LEVELS[finding.level],
        "message": {"text": _text(finding)},
        "locations": [{"physicalLocation": location}],
    }


def _path(root: str, finding: Finding) -> str | None:
    return project.from_top(root, finding.path) if finding.path and finding.path != message.PATH else None


def _text(finding: Finding) -> str:
    text = "\n".join(map(printable, finding.problem.expandtabs(4).splitlines()))
    text = text if finding.checked else f"NOT CHECKED: {text}"
    return f"{text} (commit {finding.commit[:10]})" if finding.commit else text


def _escaped(text: str, more: str = "") -> str:
    return "".join(quote(char) if char in f"%\r\n{more}" else printable(char) for char in text)
