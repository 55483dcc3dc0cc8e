"""Finding commits that an agent made during its turn and that the gate would have refused.

This runs at the end of every turn, so the checks are imported only if HEAD has moved.
"""

import time

from everyagent import project
from everyagent.gate import state
from everyagent.support import reflog


def mark_turn_start(root: str) -> None:
    """Remembers where the reflog ends. Earlier commits are the user's own, and are not reported."""
    position = reflog.end_position(project.git_dir(root) or root)
    project.clone_store(root).write_lines(state.note(root, "turn"), [str(position), str(int(time.time()))])


def report(root: str) -> str:
    """Returns the blocking findings in this turn's commits, or "". Each commit is reported only once."""
    mark = project.clone_store(root).read_lines(state.note(root, "turn"))
    if not mark:
        mark_turn_start(root)
        return ""
    git_dir = project.git_dir(root) or root
    position, start_time = int(mark[0]), mark[1]
    if position == reflog.end_position(git_dir):
        return ""
    entries = reflog.read(git_dir, start=position)
    mark_turn_start(root)
    new_commits = {entry.new for entry in entries if not _brings_existing_commits(entry)}
    return _check(root, entries[0].old, new_commits, start_time) if new_commits else ""


def _brings_existing_commits(entry: reflog.Entry) -> bool:
    if entry.action in ("checkout", "clone") or entry.action.startswith("pull --ff-only"):
        return True
    return entry.action == "pull" and entry.subject.startswith("Fast-forward")


def _check(root: str, old_head: str, new_commits: set[str], start_time: str) -> str:
    from everyagent.gate import history, policy, run_checks, scope
    from everyagent.gate.finding import format_findings
    from everyagent.support import git

    gate = policy.for_range(root, old_head, "HEAD").gate
    # The project's commands and formatters are left out, as they may take longer than a host waits.
    checks = (*run_checks.FILE_CHECKS, "attribution", "shortcuts", "drift", "documents")
    # The agent may have left a branch that it committed to. Commits that it amended away do not matter.
    branch_tips = new_commits.intersection(git.text(root, "rev-parse", "--branches").split())
    findings, exclusions = [], [f"^{old_head}"]
    for tip in ["HEAD", *sorted(branch_tips)]:
        commits = history.commits(root, f"--max-age={start_time}", "--ignore-missing", tip, *exclusions)
        findings += history.check(scope.for_project(root, gate), commits, checks=checks)
        exclusions.append(f"^{tip}")
    blocking = [finding for finding in findings if finding.level == "block"]
    if not blocking:
        return ""
    heading = (
        "everyagent: these got into commits without passing the gate. Amend the commits, or tell the user."
    )
    return f"{heading}\n{format_findings(blocking)}"
