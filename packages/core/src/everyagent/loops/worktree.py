"""Creating and removing a loop's worktree, and running git in it safely."""

import os
from hashlib import sha256

from msgspec.structs import replace

from everyagent import project
from everyagent.loops.model import Loop, Workspace
from everyagent.support import files, git
from everyagent.support.errors import UserError
from everyagent.support.files import stamp, write_if_changed

# An agent could write a hook or an fsmonitor script in the worktree. We would run it outside the sandbox.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


def run(place: Workspace, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    return git.run(place.worktree, *_NO_HOOKS, *arguments, stdin=stdin, ok=ok)


def text(place: Workspace, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
    return os.fsdecode(run(place, *arguments, ok=ok)).strip()


def read_head(place: Workspace) -> tuple[str, str, str]:
    """Returns the commit at HEAD, its tree, and the full name of the branch that is checked out."""
    head, tree, ref = text(place, "rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD").split()
    return head, tree, ref


def folder_for(checkout: str, name: str) -> str:
    """Returns where to put a new worktree: in the user's state folder.

    Hosts refuse to write inside `.git`, and in a subfolder of the checkout they would read its instructions
    as well as the worktree's.
    """
    clone = f"{os.path.basename(checkout)}-{sha256(os.fsencode(checkout)).hexdigest()[:8]}"
    return os.path.realpath(project.user_state("loops", clone, name))


def ensure_exists(loop: Loop) -> Loop:
    """Creates the worktree, or recreates it from the branch if it was deleted."""
    place = loop.place
    if loop.git_dir and os.path.isdir(loop.git_dir) and os.path.isdir(place.worktree):
        return loop
    if place.has_own_worktree:
        has_branch = git.text(place.checkout, "branch", "--list", place.branch)
        if not has_branch and loop.head not in ("", place.base):
            raise UserError(f"The branch {place.branch} is gone. Its last commit was {loop.head}.")
        if not loop.git_dir:  # An earlier attempt may have been interrupted.
            git.run(place.checkout, "worktree", "remove", "-ff", place.worktree, ok=(0, 128))
        start = [place.branch] if has_branch else ["-b", place.branch, place.base]
        git.run(place.checkout, *_NO_HOOKS, "worktree", "add", "--quiet", "--force", place.worktree, *start)
    head, tree, _ = read_head(place)
    folder = project.git_dir(place.worktree) or ""
    return replace(
        loop,
        git_dir=folder,
        head=head,
        tree=tree,
        setup_has_run=not place.has_own_worktree,
        leftovers=frozenset(),
    )


def restore_git_files(loop: Loop) -> None:
    """Rewrites the worktree's `.git` file, and deletes git's stale locks. No agent may be running.

    An agent could have pointed `.git` at a repository whose config makes git run a command.
    """
    if loop.place.has_own_worktree:
        pointer = os.path.join(loop.place.worktree, ".git")
        if os.path.islink(pointer):
            os.unlink(pointer)
        write_if_changed(pointer, os.fsencode(f"gitdir: {loop.git_dir}\n"))
        for lock in ("index.lock", "HEAD.lock", f"../../refs/heads/{loop.place.branch}.lock"):
            files.delete(os.path.join(loop.git_dir, lock))


def remove_if_unused(loop: Loop) -> Loop:
    """Removes the worktree and the branch if the loop produced nothing."""
    place = loop.place
    if not place.has_own_worktree or unstaged_work(loop) or nested_repositories(place):
        return loop
    if loop.rounds and (loop.state == "done" or _has_files_outside_commits(place)):
        return loop
    tips = text(place, "rev-parse", "HEAD", f"refs/heads/{place.branch}").split()
    if {*tips, loop.head} != {place.base} or text(place, "diff-index", "--cached", "--name-only", "HEAD"):
        return loop
    git.run(place.checkout, "worktree", "remove", "--force", place.worktree)
    git.run(place.checkout, "branch", "--quiet", "-D", place.branch)
    return replace(loop, git_dir="")


def _has_files_outside_commits(place: Workspace) -> bool:
    """Whether there are ignored files, or files in a submodule's folder. Either may be the agent's work."""
    if run(
        place,
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
        "--no-empty-directory",
    ):
        return True
    rows = git.split(run(place, "ls-files", "-z", "--stage"))
    folders = (
        os.path.join(place.worktree, row.partition("\t")[2])
        for row in rows
        if row.startswith(git.SUBMODULE_MODE)
    )
    return any(os.path.isdir(folder) and os.listdir(folder) for folder in folders)


def unstaged_work(loop: Loop) -> list[str]:
    """Returns the files that differ from the index, without the leftovers of our own commands."""
    return [path for path, current in _stamps(loop.place).items() if current not in loop.leftovers]


def nested_repositories(place: Workspace) -> list[str]:
    return [path for path in _stamps(place) if path.endswith("/")]


def record_leftovers(loop: Loop) -> Loop:
    """Call it after the setup command or a check. Whatever is unstaged then is not the agent's work."""
    return replace(loop, leftovers=frozenset(_stamps(loop.place).values()))


def _stamps(place: Workspace) -> dict[str, str]:
    """Returns a stamp for each file that differs from the index."""
    # `git status` is not used, because it would obey the config of a nested repository.
    listed = git.split(run(place, "ls-files", "-z", "--modified", "--others", "--exclude-standard"))
    return {path: f"{path!a} {stamp([os.path.join(place.worktree, path)])}" for path in listed}
