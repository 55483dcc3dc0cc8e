"""Sending the agent from a generated file to its source, and from a changed source to `sync`."""

import os
from contextlib import suppress

from everyagent import project
from everyagent.hook_protocol.event import Event, Reply
from everyagent.support.errors import UserError
from everyagent.sync.lockfile import light_reader

_SOURCE_FOLDERS = (
    ".agents/skills/",
    *(f"{project.FOLDER}/{name}/" for name in ("rules", "commands", "agents", "skills")),
)


def refuse_write(event: Event) -> Reply | None:
    names = project.inside(event.root, event.paths)
    if not names:
        return None
    sources = _sources_of_copies(event.root, names)
    for name in names:
        if name in sources:
            source = sources[name] or project.CONFIG
            return Reply(
                deny=f"everyagent: {name} is generated, so a change there would count as drift."
                f" Nothing was written. Edit {source} instead, then run `everyagent sync`."
            )
    return None


def _sources_of_copies(root: str, names: list[str]) -> dict[str, str]:
    """By generated file: its source. The team's own files are left out, since they stay open to edits."""
    hidden = [name for name in names if name.startswith(".") and not name.startswith(_SOURCE_FOLDERS)]
    has_list = project.worktree_store(root).exists(project.LOCAL_LOCK)
    if not has_list and any(os.path.exists(os.path.join(root, name)) for name in hidden):
        with suppress(UserError):
            return _from_history(root)
    entries = light_reader.generated_files(root)
    return {path: entry.get("source", "") for path, entry in entries.items() if not entry.get("adopted")}


def _from_history(root: str) -> dict[str, str]:
    """This is slow, and needed only in a clone in which `sync` has not run yet."""
    from everyagent.sync.baseline import read_baseline
    from everyagent.sync.lockfile.entries import FileEntry
    from everyagent.sync.tree.staging import Tree
    from everyagent.sync.tree.stores import Disk

    files = (entry for entry in read_baseline(Tree(Disk(root))).entries if isinstance(entry, FileEntry))
    return {file.path: file.source for file in files if not file.adopted_from}


def ask_for_sync(event: Event) -> Reply | None:
    names = project.inside(event.root, event.paths)
    if not any(name.startswith(".") or name.endswith(".md") for name in names):
        return None  # An ordinary write does not wait for the lockfiles to be read.
    generated = light_reader.generated_files(event.root)
    copied = {entry.get("source") for entry in generated.values()}
    for name in names:
        if name.startswith(_SOURCE_FOLDERS) or name == project.CONFIG or name in copied or name in generated:
            return Reply(
                message=f"everyagent: other agents get {name} through copies."
                " When you have finished editing it, run `everyagent sync`."
            )
    return None
