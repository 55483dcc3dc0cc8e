"""Telling an agent at once about the files that it has written."""

import os

from msgspec.structs import replace

from everyagent import project
from everyagent.config.load import load
from everyagent.gate import changes, run_checks, scope
from everyagent.gate.finding import format_findings
from everyagent.support import git
from everyagent.support.errors import UserError, counted


def report(root: str, paths: list[str]) -> str:
    """New secrets and formatting faults, or nothing. Files that git would not commit are left alone."""
    inside = project.inside(root, [os.path.realpath(os.path.join(root, path)) for path in paths])
    config = load(root)
    if not (inside and config.has("gate") and project.checkout(root)):
        return ""
    here = replace(scope.for_project(root, config.gate), on_disk=True)
    findings = run_checks.run(here, changes.written(root, inside), ("secrets", "formatting"))
    # Code in the middle of an edit often does not parse; the commit says what could not be formatted.
    told = [finding for finding in findings if finding.checked or finding.level == "block"]
    return f"everyagent: mend this before you commit.\n{format_findings(told)}" if told else ""


def report_uncommitted(root: str) -> str:
    """The gate's verdict on all that differs from the last commit. It runs no command."""
    config = load(root) if project.is_set_up(root) else None
    if not (config and config.has("gate") and project.checkout(root)):
        raise UserError("This project has no gate, so nothing was checked.")
    listed = git.run(root, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
    paths = {*git.split(listed), *changes.staged(root).paths()}
    files = [change for change in changes.written(root, ()).files if change.new.path in paths]
    pending = changes.Changes(files, sorted(paths - {change.new.path for change in files}))
    here = replace(scope.for_project(root, config.gate), on_disk=True)
    findings = run_checks.run(here, pending, {*run_checks.EVERY_CHECK} - {"commands"})
    skipped = [f"NOT CHECKED: {name}. `everyagent check` runs it." for name in config.gate.commands]
    return "\n".join(
        [format_findings(findings) or f"No findings in {counted(len(files), 'uncommitted file')}.", *skipped]
    )
