"""A checkout's small records. Each is a file of its own, so that writers need no lock and lose nothing."""

import json
import os
import time

from everyagent import project
from everyagent.support import files, versioned
from everyagent.support.errors import UserError

TYPE_CHECKING = False  # Hooks have no time for `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

VERSION = 1


def path(root: str, *names: str) -> str:
    return os.path.join(project.worktree_state(root), "handoff", *names)


def add(root: str, kind: str, facts: dict[str, object]) -> dict[str, object]:
    record = {"version": VERSION, "time": time.time(), **facts}
    name = f"{time.time_ns()}-{os.urandom(4).hex()}.json"
    files.write_atomically(path(root, kind, name), json.dumps(record).encode(), mode=0o600)
    return record


def read(root: str, kind: str, *texts: str) -> "list[dict[str, Any]]":
    """Oldest first, without those that are of a newer version or lack one of the fields `texts`."""
    found = []
    for name in _names(root, kind):
        try:
            with open(path(root, kind, name), "rb") as file:
                record = versioned.upgrade(json.load(file), name, VERSION)
            whole = isinstance(record["time"], float) and all(isinstance(record[key], str) for key in texts)
            found += [record] if whole else []
        except (OSError, ValueError, LookupError, TypeError, AttributeError, UserError):
            continue
    return found


def prune(root: str, kind: str, keep: int) -> None:
    for name in _names(root, kind)[:-keep]:
        try:
            os.unlink(path(root, kind, name))
        except FileNotFoundError:  # another agent was quicker
            continue


def remembered(root: str, name: str, key: object, work_out: "Callable[[], Any]") -> "Any":
    """The last result, for as long as `key` stays the same. Both are what JSON would give back."""
    kept = recall(root, name)
    if kept.get("key") != key:
        keep(root, name, kept := {"key": key, "value": work_out()})
    return kept["value"]


def recall(root: str, name: str) -> "dict[str, Any]":
    try:
        kept = json.loads(files.read(path(root, f"{name}.json")))
        return dict(kept["kept"]) if kept["version"] == VERSION else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def keep(root: str, name: str, kept: "dict[str, Any]") -> None:
    """For what can be worked out again, so a read-only checkout does without."""
    try:
        data = json.dumps({"version": VERSION, "kept": kept}).encode()
        files.write_atomically(path(root, f"{name}.json"), data, mode=0o600)
    except OSError:
        return


def _names(root: str, kind: str) -> list[str]:
    folder = path(root, kind)
    return sorted(name for name in os.listdir(folder) if name[0] != ".") if os.path.isdir(folder) else []
