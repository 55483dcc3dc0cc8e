"""Whether the work is done. The agent's own word has no part in it."""

import os

from msgspec.structs import replace

from everyagent.config.gate import Gate
from everyagent.config.load import parse
from everyagent.gate import changes, history, run_checks, scope
from everyagent.gate.finding import format_findings
from everyagent.gate.scope import Scope
from everyagent.loops import processes, sandbox, worktree
from everyagent.loops.model import Check, Loop
from everyagent.project import CONFIG
from everyagent.sessions.redaction import excerpt
from everyagent.support import git, programs
from everyagent.support.errors import printable
from everyagent.support.finding import Finding, any_blocking

OUTPUT_BYTES = 4000


def policy(loop: Loop) -> Scope:
    """The gate of the commit that the loop began at, so that an agent cannot loosen it."""
    config = parse(git.run(loop.place.root, "cat-file", "blob", f"{loop.place.base}:./{CONFIG}"))
    gate = config.gate if config.has("gate") else Gate(exclude=("**",), attribution="off")
    return scope.for_project(loop.place.root, gate)


def check(loop: Loop, gate: Scope, held: list[Finding], log: str, seconds: float) -> Check:
    status = processes.run(loop, [*sandbox.prefix(loop), programs.shell(), "-c", loop.until], log, seconds)
    worktree.reclaim(loop)
    problems = []
    if status != 0:
        problems.append("The command ran out of time." if status is None else f"The command exited {status}.")
    if touched := _touched(loop, on_disk=status == 0):
        remedy = f"Restore them as in {loop.place.base[:12]}"
        problems.append(f"Protected files were changed. {remedy}: {_some(touched)}")
    if not problems and (nested := worktree.nested_repositories(loop.place)):
        problems.append(f"A nested repository cannot be committed. Delete `.git` in: {_some(nested)}")
    # The gate's commands may be slow, so the whole gate waits until nothing else is in the way.
    findings = held or ([] if problems else _findings(loop, gate))
    if any_blocking(findings):
        consequence = ", so it is not committed" if held else ""
        problems.append(f"The gate refuses the work{consequence}:\n{format_findings(findings)}")
    return Check(status, excerpt(processes.tail(log), OUTPUT_BYTES, head=0.2), tuple(problems))


def _some(paths: list[str]) -> str:
    return ", ".join(map(printable, paths[:20]))


def _touched(loop: Loop, *, on_disk: bool) -> list[str]:
    """In the last commit, and maybe on disk, where a file that git was told not to look at counts too."""
    if not loop.protect:
        return []

    def listed(*arguments: str) -> list[str]:
        return git.split(worktree.run(loop.place, *arguments, "-z", "--", *loop.protect))

    diff = ("diff", "--name-only", "--no-renames", "--ignore-submodules=dirty", loop.place.base)
    found = listed(*diff, loop.head)
    if on_disk:
        unwatched = [entry[2:] for entry in listed("ls-files", "-v") if entry[0] in "hsS"]
        found += [path for path in unwatched if os.path.lexists(os.path.join(loop.place.worktree, path))]
        found += listed(*diff)
    return sorted(set(found))


def _findings(loop: Loop, gate: Scope) -> list[Finding]:
    place = loop.place
    gate = replace(gate, wrapper=tuple(sandbox.prefix(loop)))
    made = history.commits(place.root, f"{place.base}..{loop.head}")
    found = history.check(gate, made, checks={*run_checks.EVERY_CHECK} - {"commands"})
    if gate.gate.commands:  # In the worktree itself: a copy would be outside the sandbox.
        net = changes.committed(place.root, loop.head, [place.base])
        found += run_checks.run(replace(gate, on_disk=True), net, ["commands"])
    worktree.reclaim(loop)
    return found
