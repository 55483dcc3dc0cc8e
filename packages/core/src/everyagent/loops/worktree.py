"""A loop's worktree, and git as the runner uses it there."""

import os
from hashlib import sha256

from msgspec.structs import replace

from everyagent import project
from everyagent.loops.model import Loop, Place
from everyagent.support import files, git
from everyagent.support.errors import UserError
from everyagent.support.files import stamp, write_if_changed

# Hooks and monitors can be files of the worktree, which an agent must not get run outside its sandbox.
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


def run(place: Place, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
    return git.run(place.worktree, *_NO_HOOKS, *arguments, stdin=stdin, ok=ok)


def text(place: Place, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
    return os.fsdecode(run(place, *arguments, ok=ok)).strip()


def folder_for(checkout: str, name: str) -> str:
    """Hosts refuse to write inside `.git`, and below the checkout they would read its instructions too."""
    clone = f"{os.path.basename(checkout)}-{sha256(os.fsencode(checkout)).hexdigest()[:8]}"
    return os.path.realpath(project.user_state("loops", clone, name))


def provide(loop: Loop) -> Loop:
    """Makes the worktree, or makes it again from the branch if it was deleted."""
    place = loop.place
    if loop.git_dir and os.path.isdir(loop.git_dir) and os.path.isdir(place.worktree):
        return loop
    if place.is_own:
        has_branch = git.text(place.checkout, "branch", "--list", place.branch)
        if not has_branch and loop.head not in ("", place.base):
            raise UserError(f"The branch {place.branch} is gone. Its last commit was {loop.head}.")
        if not loop.git_dir:  # An earlier attempt may have been cut short.
            git.run(place.checkout, "worktree", "remove", "-ff", place.worktree, ok=(0, 128))
        start = [place.branch] if has_branch else ["-b", place.branch, place.base]
        git.run(place.checkout, *_NO_HOOKS, "worktree", "add", "--quiet", "--force", place.worktree, *start)
    head, tree = text(place, "rev-parse", "HEAD", "HEAD^{tree}").split()
    folder = project.git_dir(place.worktree) or ""
    return replace(
        loop, git_dir=folder, head=head, tree=tree, is_prepared=not place.is_own, litter=frozenset()
    )


def reclaim(loop: Loop) -> None:
    """Undoes what an agent, now ended, may have left in the way of the runner's git."""
    if loop.place.is_own:
        pointer = os.path.join(loop.place.worktree, ".git")
        if os.path.islink(pointer):
            os.unlink(pointer)
        write_if_changed(pointer, os.fsencode(f"gitdir: {loop.git_dir}\n"))
        for lock in ("index.lock", "HEAD.lock", f"../../refs/heads/{loop.place.branch}.lock"):
            files.delete(os.path.join(loop.git_dir, lock))


def remove_if_unused(loop: Loop) -> Loop:
    """A round that got the checks to pass has done something, if only to files that git ignores."""
    place = loop.place
    if (
        not place.is_own
        or (loop.rounds and loop.state == "done")
        or unstaged(loop)
        or nested_repositories(place)
    ):
        return loop
    tips = text(place, "rev-parse", "HEAD", f"refs/heads/{place.branch}").split()
    if {*tips, loop.head} != {place.base} or text(place, "diff-index", "--cached", "--name-only", "HEAD"):
        return loop
    git.run(place.checkout, "worktree", "remove", "--force", place.worktree)
    git.run(place.checkout, "branch", "--quiet", "-D", place.branch)
    return replace(loop, git_dir="")


def unstaged(loop: Loop) -> list[str]:
    """The files that differ from the index, apart from litter."""
    return [path for path, stamp in _stamps(loop.place).items() if stamp not in loop.litter]


def nested_repositories(place: Place) -> list[str]:
    return [path for path in _stamps(place) if path.endswith("/")]


def with_litter(loop: Loop) -> Loop:
    """Takes all that is not staged for the leavings of our own commands."""
    return replace(loop, litter=frozenset(_stamps(loop.place).values()))


def _stamps(place: Place) -> dict[str, str]:
    """Of the files that differ from the index. `git status` would obey the config of a nested repository."""
    listed = git.split(run(place, "ls-files", "-z", "--modified", "--others", "--exclude-standard"))
    return {path: f"{path!a} {stamp([os.path.join(place.worktree, path)])}" for path in listed}
