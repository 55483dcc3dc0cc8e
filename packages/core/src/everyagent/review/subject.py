"""What is reviewed: the difference between a base commit and a tree."""

import os
import shutil
from tempfile import TemporaryDirectory

from everyagent import project
from everyagent.config.gate import Junk, as_table
from everyagent.config.load import load
from everyagent.config.schema import Config
from everyagent.gate import file_checks
from everyagent.gate.changes import Version
from everyagent.gate.contents import Content
from everyagent.sessions import brief
from everyagent.support import git, process
from everyagent.support.errors import UserError
from everyagent.support.record import Record

_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Subject(Record, frozen=True):
    root: str  # the project's folder, which has the rules and the documents
    config: Config
    goal: str
    base: str
    head: str
    tree: str  # `head` with the uncommitted changes
    left_out: tuple[str, ...] = ()


def of_checkout(root: str, base: str | None, goal: str | None) -> Subject:
    """Returns the checked-out branch with its uncommitted changes. The project need not be set up."""
    head = project.checkout(root) and _commit(root, "HEAD")
    if not head:
        raise UserError("A review needs a git repository with a commit.")
    config = load(root) if project.is_set_up(root) else Config()
    start = _branch_point(root, base)
    tree, left_out = _tree_on_disk(root, as_table(config.gate.junk, Junk))
    return Subject(root, config, goal or _latest_goal(root), start, head, tree, left_out)


def is_junk(policy: Junk, path: str) -> bool:
    return bool(file_checks.junk(policy, Content(Version(path), 0, b"")))


def _commit(root: str, name: str) -> str:
    return git.text(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", ok=(0, 1))


def _branch_point(root: str, base: str | None) -> str:
    for name in [base] if base else _USUAL_BASES:
        if commit := _commit(root, name):
            if shared := git.text(root, "merge-base", commit, "HEAD", ok=(0, 1)):
                return shared
            raise UserError(f"{name} and this branch have no commit in common. Fetch more, or use --base.")
    raise UserError(
        f"There is no commit {base!r}." if base else "Name the branch to compare with: --base REF."
    )


def _latest_goal(root: str) -> str:
    try:
        return brief.build(root).goal
    except UserError:  # There is no session.
        return ""


def _tree_on_disk(root: str, junk: Junk) -> tuple[str, tuple[str, ...]]:
    """Returns the tree that a commit of everything would have, without new junk such as `.env`, and that."""
    new = git.split(git.run(root, "ls-files", "-z", "--others", "--exclude-standard"))
    left_out = {path for path in new if path.endswith("/") or is_junk(junk, path)}
    modified = git.split(git.run(root, "ls-files", "-z", "--modified"))
    listed = b"".join(os.fsencode(path) + b"\0" for path in modified + new if path not in left_out)
    with TemporaryDirectory() as scratch:
        index = os.path.join(scratch, "index")  # A copy, so that nothing is staged for the user.
        if os.path.exists(real := os.path.join(root, git.text(root, "rev-parse", "--git-path", "index"))):
            shutil.copy2(real, index)
        _git(root, index, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
        return _git(root, index, "write-tree"), tuple(sorted(left_out))


def _git(root: str, index: str, *arguments: str, stdin: bytes = b"") -> str:
    env = os.environ | {"GIT_INDEX_FILE": index}
    result = process.run(["git", *arguments], cwd=root, env=env, timeout=600, stdin=stdin)
    if result.status != 0:
        raise UserError(f"git {arguments[0]} failed: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout.decode().strip()
