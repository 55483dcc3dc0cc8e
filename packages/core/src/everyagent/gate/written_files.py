"""Checking files before they are staged, so that an agent learns of a problem right after writing it."""

import os

from msgspec.structs import replace

from everyagent import project
from everyagent.config.load import load
from everyagent.gate import changes, run_checks, scope
from everyagent.gate.finding import format_findings
from everyagent.support import git
from everyagent.support.errors import UserError, counted


def report(root: str, paths: list[str]) -> str:
    """Lists new secrets, shortcuts and formatting problems, or returns "". Ignored files are skipped."""
    names = project.inside(root, [os.path.realpath(os.path.join(root, path)) for path in paths])
    config = load(root)
    if not (names and config.has("gate") and project.checkout(root)):
        return ""
    disk_scope = replace(scope.for_project(root, config.gate), on_disk=True)
    findings = run_checks.run(
        disk_scope, changes.written(root, names), ("secrets", "shortcuts", "formatting")
    )
    # In the middle of an edit, a formatter often cannot parse the code. That can wait for the commit.
    findings = [finding for finding in findings if finding.checked or finding.level == "block"]
    return f"everyagent: fix this before you commit.\n{format_findings(findings)}" if findings else ""


def report_uncommitted(root: str) -> str:
    """Checks everything that differs from the last commit, but runs none of the config's commands."""
    config = load(root) if project.is_set_up(root) else None
    if not (config and config.has("gate") and project.checkout(root)):
        raise UserError("This project has no gate, so nothing was checked.")
    uncommitted = _uncommitted_changes(root)
    disk_scope = replace(scope.for_project(root, config.gate), on_disk=True)
    findings = run_checks.run(disk_scope, uncommitted, set(run_checks.EVERY_CHECK) - {"commands"})
    all_clear = f"No findings in {counted(len(uncommitted.files), 'uncommitted file')}."
    skipped = [f"NOT CHECKED: {name}. `everyagent check` runs it." for name in config.gate.commands]
    return "\n".join([format_findings(findings) or all_clear, *skipped])


def _uncommitted_changes(root: str) -> changes.Changes:
    unstaged = git.split(git.run(root, "ls-files", "-z", "--modified", "--others", "--exclude-standard"))
    paths = {*unstaged, *changes.staged(root).paths()}
    existing = [change for change in changes.written(root, ()).files if change.new.path in paths]
    deleted = paths - {change.new.path for change in existing}
    return changes.Changes(existing, sorted(deleted))
