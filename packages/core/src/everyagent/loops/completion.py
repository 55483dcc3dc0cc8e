"""Checking whether the work is done. What the agent itself says about that does not count."""

from msgspec.structs import replace

from everyagent.config.gate import Gate, Shortcuts, as_table
from everyagent.config.load import parse
from everyagent.config.schema import Config
from everyagent.gate import changes, history, run_checks, scope
from everyagent.gate.finding import format_findings
from everyagent.gate.scope import Scope
from everyagent.hosts import catalog
from everyagent.loops import fresh_checkout, processes, sandbox, worktree
from everyagent.loops.model import Check, Loop
from everyagent.project import CONFIG
from everyagent.sessions.redaction import excerpt
from everyagent.support import git
from everyagent.support.errors import printable
from everyagent.support.finding import Finding, any_blocking

MAX_OUTPUT_BYTES = 4000


def first_config(loop: Loop) -> Config:
    """Returns the config of the commit that the loop started from, which an agent cannot loosen."""
    data = git.run(loop.place.root, "cat-file", "blob", f"{loop.place.base}:./{CONFIG}")
    return parse(data, catalog.for_project(loop.place.root))


def gate_scope(loop: Loop) -> Scope:
    config = first_config(loop)
    gate = config.gate if config.has("gate") else Gate(exclude=("**",), attribution="off")
    # Here every shortcut counts, so the gate's choice of those that block does not matter.
    shortcuts = as_table(gate.shortcuts, Shortcuts)
    shortcuts = replace(shortcuts, block=(), allow=(*shortcuts.allow, *loop.allow))
    return scope.for_project(loop.place.root, replace(gate, shortcuts=shortcuts))


def check(loop: Loop, gate: Scope, blocked_by: list[Finding], log: str, seconds: float) -> Check:
    """Runs the `--until` command and the gate. `blocked_by` has the findings that prevented the commit."""
    status = fresh_checkout.run_confined(loop, loop.until, log, seconds)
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
    problems += _gate_problems(findings, is_committed=not blocked_by)
    if not problems:
        status = fresh_checkout.run_until(loop, log, seconds)
        if status != 0:
            problems.append(_fails_when_fresh(loop))
    return Check(status, excerpt(processes.log_tail(log), MAX_OUTPUT_BYTES, head=0.2), tuple(problems))


def _gate_problems(findings: list[Finding], *, is_committed: bool) -> list[str]:
    problems = []
    shortcuts = [replace(finding, level="block") for finding in findings if finding.check == "shortcuts"]
    others = [finding for finding in findings if finding.check != "shortcuts"]
    if any_blocking(others):
        consequence = "" if is_committed else ", so it is not committed"
        problems.append(f"The gate refuses the work{consequence}:\n{format_findings(others)}")
    if shortcuts:
        problems.append(
            f"The work takes shortcuts, and no comment excuses one:\n{format_findings(shortcuts)}"
        )
    return problems


def _fails_when_fresh(loop: Loop) -> str:
    problem = "The command passes here, but not in a fresh checkout of the branch."
    if not loop.left_out:
        return f"{problem}\nIt needs something that is not committed, such as what an earlier run built."
    return (
        f"{problem}\nThese are not committed, since they are ignored, in a submodule, or named like junk: "
        f"{_first_paths(list(loop.left_out))}\nGive what the work needs another name or place."
    )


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
        found += worktree.marked_as_unchanged(loop.place, *loop.protect)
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
