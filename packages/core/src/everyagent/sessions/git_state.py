"""What git knows of the work. Hooks load this, so it imports little."""

import os
from collections import namedtuple

from everyagent import project
from everyagent.support import git

State = namedtuple("State", "branch head changed")  # `changed` is a list of (status, path)
Move = namedtuple("Move", "time commit action subject")

_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_MOST_MOVES = 500
_PATHS_AT_ONCE = 100  # A command line is short on Windows.


def state(root: str) -> State:
    if not project.git_dir(root):
        return State("", "", [])
    # Without optional locks, this never gets in the way of the agent's own git.
    options = "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--no-ahead-behind"
    entries = git.split(git.run(root, *options, "--no-renames", "--ignore-submodules=dirty", "-z", "."))
    heads = dict(entry[2:].split(" ", 1) for entry in entries if entry.startswith("# "))
    changed = [
        (
            entry[2:4].strip(".") if entry[0] != "?" else "?",
            entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])[-1],
        )
        for entry in entries
        if entry[0] in _FIELDS_BEFORE_PATH
    ]
    prefix = f"{project.prefix(root)}/"
    inside = [(status, path.removeprefix(prefix) or "./") for status, path in changed]
    return State(heads["branch.head"], heads["branch.oid"].replace("(initial)", ""), inside)


def branch(root: str) -> str:
    """As `state` names it, without a look at any file."""
    return git.text(root, "branch", "--show-current") or "(detached)" if project.git_dir(root) else ""


def any_uncommitted(root: str, paths: list[str]) -> bool:
    inside = [path for path in paths if not os.path.isabs(path)] if project.git_dir(root) else []
    options = "--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "--untracked-files", "--"
    batches = (inside[first : first + _PATHS_AT_ONCE] for first in range(0, len(inside), _PATHS_AT_ONCE))
    return any(git.run(root, *options, *batch) for batch in batches)


def checkouts(root: str) -> list[str]:
    """The project's root, then its place in each other worktree."""
    if not project.git_dir(root):
        return [root]
    listed = git.text(root, "worktree", "list", "--porcelain").splitlines()
    tops = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]
    places = (os.path.realpath(os.path.join(top, project.prefix(root))) for top in tops)
    return list(dict.fromkeys([root, *filter(os.path.isdir, places)]))


def moves(root: str) -> list[Move]:
    """The reflog, oldest first. Unlike the history, it tells commits made here from pulled ones."""
    if not project.git_dir(root):
        return []
    options = f"-n{_MOST_MOVES}", "--no-show-signature", "--date=unix", "--format=%gd %h %gs", "-z"
    found = []
    for entry in git.split(git.run(root, "log", "--walk-reflogs", *options, ok=(0, 128))):
        selector, commit, message = entry.split(" ", 2)
        action, _, subject = message.partition(": ")
        found.append(Move(int(selector.partition("{")[2][:-1]), commit, action, subject))
    return found[::-1]


def branch_left_after(moment: float, history: list[Move]) -> str:
    """The branch at that moment, if the checkout has left it since."""
    switches = (move for move in history if move.action == "checkout" and move.time > moment)
    return next((move.subject.removeprefix("moving from ").partition(" to ")[0] for move in switches), "")


def files_in(root: str, commits: list[str]) -> list[str]:
    options = "--name-only", "--relative", "--no-show-signature", "--format=", "-z"
    return git.split(git.run(root, "show", *options, *commits, "--")) if commits else []


def is_as_committed(root: str, path: str) -> bool:
    tracked = project.git_dir(root) and git.run(root, "ls-files", "--", path)
    return bool(tracked) and not any_uncommitted(root, [path])
