"""What git knows about the work. Hooks load this module, so it imports little."""

import os

from everyagent import project
from everyagent.support import files, git, reflog
from everyagent.support.light_record import LightRecord

# In `git status --porcelain=v2`, by the first character of a line: changed, unmerged and untracked files.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_MAX_REFLOG_ENTRIES = 500
_PATHS_PER_COMMAND = 100  # Windows limits the length of a command line.


class Status(LightRecord):
    branch: str
    head: str
    changed: list[tuple[str, str]]  # git's status letters, and the path from the project's root


def status(root: str) -> Status:
    if not project.git_dir(root):
        return Status("", "", [])
    # Without optional locks, this never gets in the way of the agent's own git.
    options = "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--no-ahead-behind"
    entries = git.split(git.run(root, *options, "--no-renames", "--ignore-submodules=dirty", "-z", "."))
    headers = dict(entry[2:].split(" ", 1) for entry in entries if entry.startswith("# "))
    prefix = f"{project.prefix(root)}/"
    changed = []
    for entry in entries:
        kind = entry[0]
        if kind in _FIELDS_BEFORE_PATH:
            fields = entry.split(" ", _FIELDS_BEFORE_PATH[kind])
            letters = "?" if kind == "?" else fields[1].strip(".")
            changed.append((letters, fields[-1].removeprefix(prefix) or "./"))
    return Status(headers["branch.head"], headers["branch.oid"].replace("(initial)", ""), changed)


def position(root: str) -> Status:
    """Like `status`, but without the changed files."""
    if not project.git_dir(root):
        return Status("", "", [])
    return Status(branch(root), git.text(root, "rev-parse", "--quiet", "--verify", "HEAD", ok=(0, 1)), [])


def branch(root: str) -> str:
    """Returns the same as `status(root).branch`, but mostly without starting git."""
    if not (git_dir := project.git_dir(root)):
        return ""
    head = os.fsdecode(files.read(os.path.join(git_dir, "HEAD"))).strip()
    name = head.removeprefix("ref: refs/heads/")
    if name not in (head, ".invalid"):  # With reftable, the file is only a placeholder.
        return name
    return git.text(root, "branch", "--show-current") or "(detached)"


def any_uncommitted(root: str, paths: list[str]) -> bool:
    """Whether one of the files has uncommitted changes. Absolute paths are outside, and do not count."""
    if not project.git_dir(root):
        return False
    inside = [path for path in paths if not os.path.isabs(path)]
    options = "--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "--untracked-files", "--"
    starts = range(0, len(inside), _PATHS_PER_COMMAND)
    return any(git.run(root, *options, *inside[start : start + _PATHS_PER_COMMAND]) for start in starts)


def checkouts(root: str) -> list[str]:
    """Returns the project's root, and then the same folder in each other worktree."""
    git_dir = project.git_dir(root)
    if not git_dir or not any(
        os.path.exists(os.path.join(git_dir, name)) for name in ("worktrees", "commondir")
    ):
        return [root]
    listed = git.text(root, "worktree", "list", "--porcelain").splitlines()
    worktrees = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")]
    roots = (os.path.realpath(os.path.join(worktree, project.prefix(root))) for worktree in worktrees)
    return list(dict.fromkeys([root, *filter(os.path.isdir, roots)]))


def recent_reflog(root: str) -> list[reflog.Entry]:
    git_dir = project.git_dir(root)
    return reflog.read(git_dir, last=_MAX_REFLOG_ENTRIES) if git_dir else []


def branch_left_after(timestamp: float, history: list[reflog.Entry]) -> str:
    """Returns the branch at that time if the checkout has switched since, and else an empty string."""
    for entry in history:
        if entry.action == "checkout" and entry.time > timestamp:
            return entry.subject.removeprefix("moving from ").partition(" to ")[0]
    return ""


def files_in(root: str, commits: list[reflog.Entry]) -> list[str]:
    """Returns the files that these commits changed."""
    return _show(root, commits, "--name-only", "--relative", "--format=")


def one_line_each(root: str, commits: list[reflog.Entry]) -> list[str]:
    """Returns the short id and the subject of each commit."""
    short_ids = dict(line.split() for line in _show(root, commits, "--no-patch", "--format=%H %h"))
    return [f"{short_ids[commit.new]} {commit.subject}" for commit in commits if commit.new in short_ids]


def is_committed_unchanged(root: str, path: str) -> bool:
    is_tracked = project.git_dir(root) and git.run(root, "ls-files", "--", path)
    return bool(is_tracked) and not any_uncommitted(root, [path])


def _show(root: str, commits: list[reflog.Entry], *options: str) -> list[str]:
    if not commits:
        return []
    ids = [commit.new for commit in commits]
    # The reflog may name a commit that has since been pruned.
    return git.split(
        git.run(root, "show", *options, "--no-show-signature", "--ignore-missing", "-z", *ids, "--")
    )
