"""Where a project and its state are. Hooks load this, so it imports only `os` and starts no git."""

import os

from everyagent.support import files
from everyagent.support.errors import UserError

CONFIG = ".everyagent/config.toml"
LOCK = ".everyagent/lock.json"
DOCS = ".everyagent/docs"
RULES = ".everyagent/rules"
LOCAL_LOCK = "lock.json"  # in the checkout's state: the entries for files that git ignores


def find_root(start: str = ".") -> str:
    """The nearest folder with our config or a git checkout of its own; else `start` itself."""
    folder = start = os.path.realpath(start)
    while not (is_set_up(folder) or os.path.lexists(os.path.join(folder, ".git"))):
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return start
    return folder


def set_up_root(start: str = ".") -> str:
    """The same, for a command that needs the config."""
    if not is_set_up(root := find_root(start)):
        raise UserError(f"{root} has no {CONFIG}. Run `everyagent init` there first.")
    return root


def is_set_up(root: str) -> bool:
    return os.path.lexists(os.path.join(root, CONFIG))


def user_root() -> str:
    """A person's own setup, which has the layout of a project.

    Not the config folder of macOS or Windows: that is also the one for state, which must not be shared.
    """
    configs = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.realpath(os.path.join(configs, "everyagent"))


def user_state(*names: str) -> str:
    from platformdirs import user_state_dir

    return os.path.join(user_state_dir("everyagent", appauthor=False), *names)


def relative(root: str, path: str) -> str:
    """With `/` on every system. It starts with `..` if it is outside."""
    try:
        return os.path.relpath(path, root).replace(os.sep, "/")
    except ValueError:  # on another drive
        return ".."


def is_outside(name: str) -> bool:
    return name.partition("/")[0] == ".."


def inside(root: str, paths: tuple[str, ...] | list[str]) -> list[str]:
    """The names, from the root, of those real paths that are below it."""
    return [name for path in paths if not is_outside(name := relative(root, path))]


def holds(root: str, name: str) -> bool:
    """Whether it is a file, and no link out of a clone. A person's own links may lead anywhere."""
    file = os.path.realpath(os.path.join(root, name))
    return os.path.isfile(file) and (bool(inside(os.path.realpath(root), [file])) or root == user_root())


def read(root: str, name: str) -> bytes:
    return files.read(os.path.join(root, name)) if holds(root, name) else b""


def locks(root: str) -> bytes:
    """The text of both locks, for a search that has no time to parse them. Each entry has one line."""
    return read(root, LOCK) + files.read(os.path.join(worktree_state(root), LOCAL_LOCK))


def checkout(root: str) -> str | None:
    """The top of the git checkout that holds `root`."""
    while not os.path.exists(os.path.join(root, ".git")):
        root, child = os.path.dirname(root), root
        if root == child:
            return None
    return root


def prefix(root: str) -> str:
    """The project's place in its checkout: `.` or a path such as `apps/web`."""
    return relative(checkout(root) or root, root)


def git_dir(root: str) -> str | None:
    """Git's folder for the worktree that holds `root`."""
    if not (top := checkout(root)):
        return None
    dot_git = os.path.join(top, ".git")
    return dot_git if os.path.isdir(dot_git) else _follow(dot_git, "gitdir: ")


def worktree_state(root: str) -> str:
    """State of this checkout alone. It lives in git's folder, so it cannot be committed."""
    folder = git_dir(root)
    if folder and os.path.exists(os.path.join(root, ".git")):
        return os.path.join(folder, "everyagent")
    return _state_elsewhere(root)


def clone_state(root: str) -> str:
    """State that all worktrees of a clone share."""
    state = worktree_state(root)
    pointer = os.path.join(os.path.dirname(state), "commondir")
    return os.path.join(_follow(pointer), "everyagent") if os.path.isfile(pointer) else state


def _follow(pointer: str, prefix: str = "") -> str:
    target = os.fsdecode(files.read(pointer)).rstrip("\r\n").removeprefix(prefix)
    return os.path.normpath(os.path.join(os.path.dirname(pointer), target))


def _state_elsewhere(root: str) -> str:
    """For a project that is not the top of a git checkout."""
    from hashlib import sha256

    return user_state("projects", sha256(os.fsencode(root)).hexdigest()[:16])
