"""Reusing the result of a check that found no drift, for as long as nothing that it looked at changes."""

import os
from collections.abc import Callable
from contextlib import suppress

import msgspec

import everyagent
from everyagent import bundled, project
from everyagent.support import files
from everyagent.sync.additions import stage as additions
from everyagent.sync.apply import is_unfinished
from everyagent.sync.drift import Drift
from everyagent.sync.engine import Outcome
from everyagent.sync.history import History
from everyagent.sync.tree.stores import Disk
from everyagent.sync.tree.watched import WatchedDisk


def remembered[T](
    root: str, name: str, kind: type[T], check: Callable[[Disk], tuple[T, bool]], *inputs: object
) -> T:
    """`check` returns its result, and whether that may be reused.

    It may read the project only through the disk that it is given. `inputs` are its other inputs, as JSON.
    """
    if not os.path.exists(os.path.join(root, ".git")) or is_unfinished(root):
        return check(Disk(root))[0]
    disk = WatchedDisk(root)
    disk.start_listing()
    store, key = project.worktree_store(root), [*_other_inputs(root), *inputs]
    last = store.read_cache(name)
    with suppress(LookupError, TypeError, AttributeError, msgspec.ValidationError):  # It may be damaged.
        if last["key"] == key and disk.agrees_with(last["seen"]):
            return msgspec.convert(last["result"], kind)
    result, may_be_reused = check(disk)
    if may_be_reused and (seen := disk.observations()):
        store.write_cache(name, {"key": key, "seen": seen, "result": msgspec.to_builtins(result)})
    return result


def may_reuse(outcome: Outcome, found: list[Drift]) -> bool:
    """Whether a skill can be linked depends on files that a `WatchedDisk` does not see."""
    return not found and not outcome.config.links


def _other_inputs(root: str) -> list[object]:
    """What a plan depends on besides the working tree: our own code, the history, and the clone's state."""
    history, state = History(root), project.worktree_store(root)
    git_folder = os.path.dirname(project.clone_state(root))
    paths = [state.path(name) for name in (project.LOCAL_LOCK, additions.LOCKFILE)]
    paths += [os.path.join(git_folder, name) for name in ("config", "shallow", "info/exclude")]
    for top in (everyagent.__path__[0], bundled.FOLDER):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            paths += [os.path.join(folder, name) for name in names]
    return [history.parents, history.reflog_position, files.stamp(paths, strict=True)]
