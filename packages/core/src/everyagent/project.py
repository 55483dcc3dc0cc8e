"""Finding a project's root, its git folder and its state. Hooks load this module, so it never starts git."""

import os
import sys

from everyagent.support import files
from everyagent.support.errors import UserError
from everyagent.support.state import Store

FOLDER = ".everyagent"
CONFIG = ".everyagent/config.toml"
LOCAL_CONFIG = ".everyagent/config.local.toml"
LOCK = ".everyagent/lock.json"
LOCK_ADDITIONS = ".everyagent/lock.d"  # What was recorded after `init`, in one small file for each run.
DOCS = ".everyagent/docs"
RULES = ".everyagent/rules"
SHOWN_NOTES = "notes-shown"  # In the worktree's state. It is safe to delete.
LOCAL_LOCK = "lock.json"  # In the worktree's state. It lists all that `sync` wrote in this clone.


def find_root(start: str = ".") -> str:
    """Returns the nearest folder, from `start` upwards, that has our config or a `.git`; else `start`."""
    folder = start = os.path.realpath(start)
    while not (is_set_up(folder) or os.path.lexists(os.path.join(folder, ".git"))):
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent
    return folder


def set_up_root(start: str = ".") -> str:
    """Like `find_root`, but raises UserError if that folder has no config."""
    root = find_root(start)
    if not is_set_up(root):
        raise UserError(f"{root} has no {CONFIG}. Run `everyagent init` there first.")
    return root


def is_set_up(root: str) -> bool:
    """Whether the folder has our config."""
    return os.path.lexists(os.path.join(root, CONFIG))


def user_root() -> str:
    """Returns the folder of the user's personal setup, which has the same layout as a project.

    It is under `~/.config` on every system. On macOS and Windows, the usual folder for configuration is also
    the one for state, and people must be able to share their setup without their state.
    """
    configs = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.realpath(os.path.join(configs, "everyagent"))


def user_state(*names: str) -> str:
    """Returns a path in the user's state folder, which belongs to no project."""
    from platformdirs import user_state_dir

    return os.path.join(user_state_dir("everyagent", appauthor=False), *names)


def relative(root: str, path: str) -> str:
    """Returns `path` relative to `root`, with `/` on every system. It starts with `..` if it is outside."""
    try:
        return os.path.relpath(path, root).replace(os.sep, "/")
    except ValueError:  # It is on another drive.
        return ".."


def is_outside(name: str) -> bool:
    """Whether a result of `relative` leads out of the root."""
    return name.partition("/")[0] == ".."


def inside(root: str, paths: tuple[str, ...] | list[str]) -> list[str]:
    """Returns those of the real `paths` that are under `root`, relative to it."""
    names = [relative(root, path) for path in paths]
    return [name for name in names if not is_outside(name)]


def holds(root: str, name: str) -> bool:
    """Whether the project has this file. A symlink out of the project counts only in the personal setup."""
    file = os.path.realpath(os.path.join(root, name))
    if not os.path.isfile(file):
        return False
    return not is_outside(relative(os.path.realpath(root), file)) or root == user_root()


def read(root: str, name: str) -> bytes:
    """Returns no bytes if the file is missing, or is a symlink that leads out of the project."""
    return files.read(os.path.join(root, name)) if holds(root, name) else b""


def checkout(root: str) -> str | None:
    """Returns the top folder of the git worktree that `root` is in, or None outside git."""
    folder = root
    while not os.path.exists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def prefix(root: str) -> str:
    """Returns the project's path within its git worktree: `.`, or a path such as `apps/web`."""
    return relative(checkout(root) or root, root)


def from_top(root: str, name: str) -> str:
    """Returns the path within the git worktree of the project's file `name`."""
    return f"{prefix(root)}/{name}".removeprefix("./")


def git_dir(root: str) -> str | None:
    """Returns what `git rev-parse --absolute-git-dir` would, or None outside git."""
    top = checkout(root)
    if not top:
        return None
    dot_git = os.path.join(top, ".git")
    return dot_git if os.path.isdir(dot_git) else _path_named_in(dot_git, "gitdir: ")


def worktree_state(root: str) -> str:
    """Returns the folder for this project's state in this worktree.

    It is inside git's folder, so it cannot be committed. For a project that is not at the top of a git
    worktree, it is in the user's state folder.
    """
    folder = git_dir(root)
    if folder and os.path.exists(os.path.join(root, ".git")):
        return os.path.join(folder, "everyagent")
    from hashlib import sha256

    return user_state("projects", sha256(os.fsencode(root)).hexdigest()[:16])


def clone_state(root: str) -> str:
    """Returns the folder for the state that all worktrees of a clone, and all projects in them, share."""
    state = worktree_state(checkout(root) or root)
    commondir = os.path.join(os.path.dirname(state), "commondir")
    return os.path.join(_path_named_in(commondir), "everyagent") if os.path.isfile(commondir) else state


def worktree_store(root: str, *subfolder: str) -> Store:
    """Returns the store in `worktree_state`, or in a subfolder of it."""
    return Store(os.path.join(worktree_state(root), *subfolder))


def clone_store(root: str, *subfolder: str) -> Store:
    """Returns the store in `clone_state`, or in a subfolder of it."""
    return Store(os.path.join(clone_state(root), *subfolder))


def environment_store() -> Store | None:
    """Returns the cache in our virtual environment, if there is one that we can write to.

    It is deleted with the environment, and found even by a hook that runs with another HOME.
    """
    # Hooks start Python with `-S`, and `sys.prefix` is then not the virtual environment's.
    environment = os.path.dirname(os.path.dirname(sys.executable))
    folder = os.path.join(environment, "var", "cache", "everyagent")
    is_usable = os.path.isfile(os.path.join(environment, "pyvenv.cfg")) and files.can_write_in(folder)
    return Store(folder) if is_usable else None


def installation_store() -> Store:
    """Returns the cache for what depends only on the release, and takes too long to make at each run.

    Without an `environment_store`, it is in the user's cache folder or, if that is read-only, in git's.
    """
    if store := environment_store():
        return store
    from zlib import crc32

    from platformdirs import user_cache_dir

    name = f"installation-{crc32(os.fsencode(__file__)):08x}"
    in_home = os.path.join(user_cache_dir("everyagent", appauthor=False), name)
    top = checkout(os.getcwd())
    return clone_store(top, name) if top and not files.can_write_in(in_home) else Store(in_home)


def _path_named_in(file: str, label: str = "") -> str:
    """Reads one of git's one-line files that point to a folder."""
    target = os.fsdecode(files.read(file)).rstrip("\r\n").removeprefix(label)
    return os.path.normpath(os.path.join(os.path.dirname(file), target))
