"""Checking whether the work is done. What the agent itself says about that does not count."""

import os

from msgspec.structs import replace

from everyagent.config.gate import Gate
from everyagent.config.load import parse
from everyagent.gate import changes, history, run_checks, scope
from everyagent.gate.finding import format_findings
from everyagent.gate.scope import Scope
from everyagent.hosts import catalog
from everyagent.loops import processes, sandbox, worktree
from everyagent.loops.model import Check, Loop
from everyagent.project import CONFIG
from everyagent.sessions.redaction import excerpt
from everyagent.support import git, programs
from everyagent.support.errors import printable
from everyagent.support.finding import Finding, any_blocking

MAX_OUTPUT_BYTES = 4000


def gate_scope(loop: Loop) -> Scope:
    """Returns the gate as configured at the loop's first commit, so that an agent cannot loosen it."""
    config = parse(
        git.run(loop.place.root, "cat-file", "blob", f"{loop.place.base}:./{CONFIG}"),
        catalog.for_project(loop.place.root),
    )
    gate = config.gate if config.has("gate") else Gate(exclude=("**",), attribution="off")
    return scope.for_project(loop.place.root, gate)


def check(loop: Loop, gate: Scope, blocked_by: list[Finding], log: str, seconds: float) -> Check:
    """Runs the `--until` command and the gate. `blocked_by` has the findings that prevented the commit."""
    status = processes.run(loop, [*sandbox.prefix(loop), programs.shell(), "-c", loop.until], log, seconds)
    worktree.restore_git_files(loop)
    problems = []
    if status != 0:
        problems.append("The command ran out of time." if status is None else f"The command exited {status}.")
    if changed := _changed_protected_files(loop, on_disk=status == 0):
        remedy = f"Restore them as in {loop.place.base[:12]}"
        problems.append(f"Protected files were changed. {remedy}: {_first_paths(changed)}")
    if not problems and (nested := worktree.nested_repositories(loop.place)):
        problems.append(f"A nested repository cannot be committed. Delete `.git` in: {_first_paths(nested)}")
    # The gate's commands may be slow, so the gate runs only once everything else passes.
    findings = blocked_by or ([] if problems else _gate_findings(loop, gate))
    if any_blocking(findings):
        consequence = ", so it is not committed" if blocked_by else ""
        problems.append(f"The gate refuses the work{consequence}:\n{format_findings(findings)}")
    return Check(status, excerpt(processes.log_tail(log), MAX_OUTPUT_BYTES, head=0.2), tuple(problems))


def _first_paths(paths: list[str]) -> str:
    return ", ".join(map(printable, paths[:20]))


def _changed_protected_files(loop: Loop, *, on_disk: bool) -> list[str]:
    """Looks at the last commit, and with `on_disk` at the worktree too."""
    if not loop.protect:
        return []

    def listed(*arguments: str) -> list[str]:
        return git.split(worktree.run(loop.place, *arguments, "-z", "--", *loop.protect))

    diff = ("diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", loop.place.base)
    found = listed(*diff, loop.head)
    if on_disk:
        # `assume-unchanged` and `skip-worktree` hide an edit from git, so such a file counts as changed.
        hidden_from_git = [entry[2:] for entry in listed("ls-files", "-v") if entry[0] in "hsS"]
        found += [
            path for path in hidden_from_git if os.path.lexists(os.path.join(loop.place.worktree, path))
        ]
        found += listed(*diff)
    return sorted(set(found))


def _gate_findings(loop: Loop, gate: Scope) -> list[Finding]:
    place = loop.place
    gate = replace(gate, wrapper=tuple(sandbox.prefix(loop)))
    commits = history.commits(place.root, f"{place.base}..{loop.head}")
    found = history.check(gate, commits, checks={*run_checks.EVERY_CHECK} - {"commands"})
    if gate.gate.commands:  # They run in the worktree, because a copy would be outside the sandbox.
        total_changes = changes.committed(place.root, loop.head, [place.base])
        found += run_checks.run(replace(gate, on_disk=True), total_changes, ["commands"])
    worktree.restore_git_files(loop)
    return found
