"""Validating the options of `loop start` and `loop resume`, and choosing a new loop's name and workspace."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from everyagent import project
from everyagent.config.gate import Gate, Shortcuts, as_table
from everyagent.config.load import load
from everyagent.config.loop import LoopOptions
from everyagent.gate import trust
from everyagent.gate.shortcuts import patterns
from everyagent.loops import host_run, sandbox, store, worktree
from everyagent.loops.model import Loop, Sandbox, Workspace
from everyagent.loops.store import LoopStore
from everyagent.project import CONFIG
from everyagent.review import reviewers
from everyagent.sessions.redaction import clean
from everyagent.support import git
from everyagent.support.errors import UserError, did_you_mean

BRANCH_PREFIX = "loop/"
MAX_GOAL_BYTES = 60_000  # The whole prompt is one argument, which Linux limits to 128 KB.


def validate_goal(goal: str, until: str) -> None:
    if not (goal.strip() and until.strip()):
        raise UserError("Give a goal, and a command with --until.")
    if len(os.fsencode(goal + until)) > MAX_GOAL_BYTES:
        raise UserError(f"The goal is over {MAX_GOAL_BYTES:,} bytes. Commit it as a file, and name that.")
    if re.search("[\ud800-\udfff]", goal + until):
        raise UserError("The goal or the command is not valid UTF-8.")


def require_trust(root: str, options: LoopOptions, keys: Sequence[str]) -> None:
    """Raises unless the user has trusted these commands of the config's `[loop]` in this clone."""
    for key, command in options.commands().items():
        if key in keys and not trust.is_trusted(root, command):
            raise UserError(f"`{key}` in the config's [loop] was not run. {trust.REMEDY}")


def free_name(root: str, goal: str, wanted: str | None) -> str:
    """Returns `wanted`, or else an unused name made of the goal's first words."""
    branches = git.text(root, "branch", "--list", "--format=%(refname:lstrip=3)", f"{BRANCH_PREFIX}*").split()
    words = re.findall(r"[a-z0-9]+", clean(goal).replace("[redacted]", "").lower())
    stem = wanted or "-".join(words[:4])[:40].strip("-") or "work"
    if not re.fullmatch(r"\w[\w-]{0,63}", stem, re.ASCII):
        raise UserError("Name a loop with at most 64 letters, digits, `-` and `_`.")
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(
        name for name in names if name not in branches and not os.path.exists(LoopStore(root, name).file)
    )
    if wanted and name != wanted:
        raise UserError(f"The name {wanted} is taken. Choose another, or resume that loop.")
    return name


def workspace(root: str, name: str, *, in_place: bool) -> Workspace:
    top = project.checkout(root)
    if not (top and git.text(root, "ls-tree", "HEAD", CONFIG, ok=(0, 128))):
        raise UserError(f"A loop starts at the last commit, which has no {CONFIG}. Commit the setup first.")
    if not git.text(root, "var", "GIT_COMMITTER_IDENT", ok=(0, 128)):
        raise UserError("git does not know who commits. Set `user.name` and `user.email` with `git config`.")
    base = git.text(root, "rev-parse", "HEAD")
    if not in_place:
        return Workspace(
            top, worktree.folder_for(top, name), project.prefix(root), BRANCH_PREFIX + name, base
        )
    branch = git.text(root, "branch", "--show-current")
    if not branch or is_dirty(top):
        raise UserError("--in-place commits every change. Start on a branch, with everything committed.")
    return Workspace(top, top, project.prefix(root), branch, base)


def _require_free_checkout(root: str, name: str, place: Workspace) -> None:
    if place.has_own_worktree:
        return
    for other_store in store.every(root):
        other = other_store.load_current()
        if other.name != name and other.state == "running" and other.place.worktree == place.worktree:
            raise UserError(f"The loop {other.name} is running in this checkout.")


def is_dirty(checkout: str) -> bool:
    return bool(
        git.text(checkout, "--no-optional-locks", "status", "--porcelain", "--untracked-files=normal")
    )


def with_options(
    root: str,
    loop: Loop,
    *,
    hosts: tuple[str, ...],
    host_args: dict[str, list[str]],
    review_by: tuple[str, ...],
    allow: tuple[str, ...],
    use_sandbox: bool,
    sandbox_with: Sandbox | None,
    writable: Sequence[str],
    approve_all: bool,
    **limits: Any,
) -> Loop:
    """Returns the loop with the options of this start or resume applied. Raises if it could not run."""
    config = load(root)
    options = config.loop
    require_trust(root, options, ["notify"])
    if use_sandbox or sandbox_with:
        chosen = sandbox_with or loop.sandbox or sandbox.default(options.sandbox)
        loop = replace(loop, sandbox=chosen, wrapper=options.sandbox)
        if loop.sandbox == "wrapper":
            require_trust(root, options, ["sandbox"])
    loop = replace(
        loop,
        hosts=hosts or loop.hosts,
        host_args=loop.host_args | host_args,
        reviewers=review_by or loop.reviewers,
        allow=_shortcut_kinds(config.gate, allow) or loop.allow,
        limits=replace(loop.limits, **{key: value for key, value in limits.items() if value is not None}),
        writable=tuple(writable) or loop.writable,
        approve_all=approve_all or loop.approve_all,
    )
    if writable and loop.sandbox != "bubblewrap":
        raise UserError("--writable is for the bubblewrap sandbox.")
    host_run.require_usable_hosts(loop)
    reviewers.require_usable(loop.reviewers)
    _require_free_checkout(root, loop.name, loop.place)
    return loop


def _shortcut_kinds(gate: Gate, given: Sequence[str]) -> tuple[str, ...]:
    known = [*patterns.built_in().advice, *as_table(gate.shortcuts, Shortcuts).patterns]
    kinds = tuple(kind for text in given for kind in text.split(","))
    for kind in kinds:
        if kind not in known:
            raise UserError(f"--allow takes a kind of shortcut, not {kind!r}. {did_you_mean(kind, known)}")
    return kinds


def protected_pathspecs(place: Workspace, paths: Sequence[str]) -> tuple[str, ...]:
    """Makes the paths relative to the checkout. One that matches no committed file is probably a typo."""
    specs = [project.relative(place.checkout, os.path.realpath(path)) for path in paths]
    empty_tree = git.text(place.checkout, "hash-object", "-t", "tree", "--stdin") if paths else ""
    for path, spec in zip(paths, specs, strict=True):
        if not git.run(
            place.checkout, "diff", "--name-only", empty_tree, place.base, "--", spec, ok=(0, 128)
        ):
            raise UserError(f"--protect {path} matches no committed file.")
    return tuple(specs)


def command_from_root(root: str, until: str) -> str:
    """The command will run from the project's root, so this adds a `cd` to the folder where it was typed."""
    folder = project.relative(root, os.path.realpath("."))
    return until if folder == "." else f"cd {shlex.quote(f'./{folder}')} || exit; {until}"
