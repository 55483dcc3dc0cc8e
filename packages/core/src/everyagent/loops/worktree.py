"""Creating and removing a loop's worktree, and running git in it safely."""

import os
from hashlib import sha256
from itertools import count

from msgspec.structs import replace

from everyagent import project
from everyagent.headless.throwaway import NO_HOOKS
from everyagent.loops.model import Loop, Workspace
from everyagent.support import files, git
from everyagent.support.errors import UserError
from everyagent.support.files import stamp, write_if_changed


def run(place: Workspace, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    return git.run(place.worktree, *NO_HOOKS, *arguments, stdin=stdin, ok=ok)


def text(place: Workspace, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
    return os.fsdecode(run(place, *arguments, ok=ok)).strip()


def read_head(place: Workspace) -> tuple[str, str, str]:
    """Returns the commit at HEAD, its tree, and the full name of the branch that is checked out."""
    head, tree, ref = text(place, "rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD").split()
    return head, tree, ref


def folder_for(checkout: str, name: str) -> str:
    """Returns where to put a new worktree. A folder that is already there may hold an earlier loop's work."""
    folders = (state_folder(checkout, name if number == 1 else f"{name}.{number}") for number in count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


def state_folder(checkout: str, name: str) -> str:
    """Returns a path for this checkout's worktrees in the user's state folder.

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
        if loop.git_dir and os.path.isdir(place.worktree):
            raise UserError(f"git no longer knows the worktree {place.worktree}. Move it away, then resume.")
        if not loop.git_dir:  # An earlier attempt may have been interrupted.
            git.run(place.checkout, "worktree", "remove", "-ff", place.worktree, ok=(0, 128))
        start = [place.branch] if has_branch else ["-b", place.branch, place.base]
        git.run(place.checkout, *NO_HOOKS, "worktree", "add", "--quiet", "--force", place.worktree, *start)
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
    if not place.has_own_worktree or loop.left_out or unstaged_work(loop) or nested_repositories(place):
        return loop
    if loop.rounds and (loop.state == "done" or unseen_by_git(place)):
        return loop
    tips = text(place, "rev-parse", "HEAD", f"refs/heads/{place.branch}").split()
    if {*tips, loop.head} != {place.base} or text(place, "diff-index", "--cached", "--name-only", "HEAD"):
        return loop
    git.run(place.checkout, "worktree", "remove", "--force", place.worktree)
    git.run(place.checkout, "branch", "--quiet", "-D", place.branch)
    return replace(loop, git_dir="")


def has_changes(loop: Loop) -> bool:
    """Whether the branch's files differ from those that the loop started with."""
    return bool(run(loop.place, "diff-tree", "--name-only", loop.place.base, loop.head))


def unseen_by_git(place: Workspace) -> list[str]:
    """Returns the paths whose changes git does not show. A folder ends with `/`.

    Those are the ignored files, the submodules that have files, and the files that are marked as unchanged.
    """
    options = ("--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory")
    found = git.split(run(place, "ls-files", "-z", *options))
    for row in git.split(run(place, "ls-files", "-z", "--stage")):
        if row.startswith(git.SUBMODULE_MODE):
            path = row.partition("\t")[2]
            folder = os.path.join(place.worktree, path)
            if os.path.isdir(folder) and os.listdir(folder):
                found.append(f"{path}/")
    return found + marked_as_unchanged(place)


def marked_as_unchanged(place: Workspace, *pathspecs: str) -> list[str]:
    """Returns the files on disk whose edits `assume-unchanged` or `skip-worktree` would hide."""
    entries = git.split(run(place, "ls-files", "-z", "-v", "--", *pathspecs))
    paths = (entry[2:] for entry in entries if entry[0] in "hsS")
    return [path for path in paths if os.path.lexists(os.path.join(place.worktree, path))]


def unstaged_work(loop: Loop) -> list[str]:
    """Returns the files that differ from the index, without the leftovers of our own commands."""
    return [path for path, current in unstaged_stamps(loop.place).items() if current not in loop.leftovers]


def nested_repositories(place: Workspace) -> list[str]:
    return [path for path in unstaged_stamps(place) if path.endswith("/")]


def unstaged_stamps(place: Workspace) -> dict[str, str]:
    """Returns a stamp for each file that differs from the index."""
    # `git status` is not used, because it would obey the config of a nested repository.
    listed = git.split(run(place, "ls-files", "-z", "--modified", "--others", "--exclude-standard"))
    return {path: f"{path!a} {stamp([os.path.join(place.worktree, path)])}" for path in listed}
