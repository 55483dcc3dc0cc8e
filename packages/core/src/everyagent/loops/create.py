"""Checking what the user asked for, and finding a new loop its name and its place."""

import os
import re
import shlex
from collections.abc import Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from everyagent import project
from everyagent.config.load import load
from everyagent.config.loop import LoopOptions
from everyagent.gate import trust
from everyagent.hosts import catalog
from everyagent.loops import headless, sandbox, store, worktree
from everyagent.loops.model import Loop, Place, Sandbox
from everyagent.loops.store import Store
from everyagent.project import CONFIG
from everyagent.support import git
from everyagent.support.errors import UserError

BRANCHES = "loop/"
LONGEST_GOAL = 60_000  # bytes; the whole prompt is one argument, which Linux limits to 128 KB


def require_texts(goal: str, until: str) -> None:
    if not (goal.strip() and until.strip()):
        raise UserError("Give a goal, and a command with --until.")
    if len(os.fsencode(goal + until)) > LONGEST_GOAL:
        raise UserError(f"The goal is over {LONGEST_GOAL:,} bytes. Commit it as a file, and name that.")
    if re.search("[\ud800-\udfff]", goal + until):
        raise UserError("The goal or the command is not valid UTF-8.")


def require_trust(root: str, options: LoopOptions, keys: Sequence[str]) -> None:
    for key, command in options.commands().items():
        if key in keys and not trust.is_trusted(root, command):
            raise UserError(f"`{key}` in the config's [loop] was not run. {trust.REMEDY}")


def free_name(root: str, goal: str, wanted: str | None) -> str:
    branches = git.text(root, "branch", "--list", "--format=%(refname:lstrip=3)", f"{BRANCHES}*").split()
    stem = wanted or "-".join(re.findall(r"[a-z0-9]+", goal.lower())[:4])[:40].strip("-") or "work"
    if not re.fullmatch(r"\w[\w-]{0,63}", stem, re.ASCII):
        raise UserError("Name a loop with at most 64 letters, digits, `-` and `_`.")
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(name for name in names if name not in branches and not os.path.exists(Store(root, name).file))
    if wanted and name != wanted:
        raise UserError(f"The name {wanted} is taken. Choose another, or resume that loop.")
    return name


def place(root: str, name: str, *, in_place: bool) -> Place:
    top = project.checkout(root)
    if not (top and git.text(root, "ls-tree", "HEAD", CONFIG, ok=(0, 128))):
        raise UserError(f"A loop begins at the last commit, which has no {CONFIG}. Commit the setup first.")
    if not git.text(root, "var", "GIT_COMMITTER_IDENT", ok=(0, 128)):
        raise UserError("git does not know who commits. Set `user.name` and `user.email` with `git config`.")
    base = git.text(root, "rev-parse", "HEAD")
    if not in_place:
        return Place(top, worktree.folder_for(top, name), project.prefix(root), BRANCHES + name, base)
    branch = git.text(root, "branch", "--show-current")
    if not branch or is_dirty(top):
        raise UserError("--in-place commits all that changes. Start on a branch, with everything committed.")
    return Place(top, top, project.prefix(root), branch, base)


def _require_alone(root: str, name: str, where: Place) -> None:
    for other in () if where.is_own else map(Store.look, store.every(root)):
        if other.name != name and other.state == "running" and other.place.worktree == where.worktree:
            raise UserError(f"The loop {other.name} is at work in this checkout.")


def is_dirty(checkout: str) -> bool:
    return bool(
        git.text(checkout, "--no-optional-locks", "status", "--porcelain", "--untracked-files=normal")
    )


def amended(
    root: str,
    loop: Loop,
    *,
    hosts: Sequence[str],
    passed: Sequence[tuple[str, str]],
    confine: bool,
    tool: Sandbox | None,
    writable: Sequence[str],
    approve_all: bool,
    **limits: Any,
) -> Loop:
    """The loop with the options of this start or resume, checked to be able to run."""
    options = load(root).loop
    if confine or tool:
        chosen = tool or loop.sandbox or sandbox.default(options.sandbox)
        loop = replace(loop, sandbox=chosen, wrapper=options.sandbox)
        require_trust(root, options, ["sandbox"] if loop.sandbox == "wrapper" else [])
    named = tuple(dict.fromkeys(catalog.find(name).id for text in hosts for name in text.split(",")))
    loop = replace(
        loop,
        hosts=named or loop.hosts,
        host_args=loop.host_args | {catalog.find(name).id: _words(text) for name, text in passed},
        limits=replace(loop.limits, **{key: value for key, value in limits.items() if value}),
        writable=tuple(writable) or loop.writable,
        approve_all=approve_all or loop.approve_all,
    )
    if writable and loop.sandbox != "bubblewrap":
        raise UserError("--writable is for the bubblewrap sandbox.")
    headless.require(loop)
    _require_alone(root, loop.name, loop.place)
    return loop


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise UserError(f"--pass cannot read {text!r}: {error}.") from None


def protected(where: Place, paths: Sequence[str]) -> tuple[str, ...]:
    """From the top. One that matches no committed file is a slip, and would protect nothing."""
    specs = [project.relative(where.checkout, os.path.realpath(path)) for path in paths]
    nothing = git.text(where.checkout, "hash-object", "-t", "tree", "--stdin") if paths else ""
    for path, spec in zip(paths, specs, strict=True):
        if not git.run(where.checkout, "diff", "--name-only", nothing, where.base, "--", spec, ok=(0, 128)):
            raise UserError(f"--protect {path} matches no committed file.")
    return tuple(specs)


def from_here(root: str, until: str) -> str:
    """The command as it runs from the project's root, to the same effect as where it was typed."""
    folder = project.relative(root, os.path.realpath("."))
    return until if folder == "." else f"cd {shlex.quote(f'./{folder}')} || exit; {until}"
