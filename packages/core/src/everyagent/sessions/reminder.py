"""Telling an agent that has just started of unfinished work.

Every session's start runs this. So each step is remembered with what it depends on, and imports what it
needs only when that has changed.
"""

import os
import time

from everyagent import project
from everyagent.sessions import brief_markers, record_store, transcript_files
from everyagent.sessions.clock import ago
from everyagent.sessions.transcript_files import Format, Store
from everyagent.support.files import stamp

TYPE_CHECKING = False  # Hooks have no time for `typing`.
if TYPE_CHECKING:
    from typing import Any

RECENT_SECONDS = 3 * 24 * 3600
_JUST_LAUNCHED_SECONDS = 600
_MOST_LOOKED_AT = 5


def text(root: str, host: str, session: str, empty: str = "") -> str:
    """A few lines if the newest work on this branch is another session's, and unfinished; else nothing.

    `empty` is a transcript that has only just begun.
    """
    formats, since = transcript_files.remembered_formats(root), time.time() - RECENT_SECONDS
    ours, ids = _our_stores(root, formats, since, empty)
    if not ours:
        return ""
    own = session if session in ids else ""
    key = [[vars(store) for store in ours], own, _git_stamp(root, "HEAD", "logs/HEAD", "reftable")]
    work = record_store.remembered(root, "work", key, lambda: _newest_work(root, formats, ours, since, own))
    if not (work and work["unfinished"] and work["updated"] >= since) or _was_handed_to(root, host, work):
        return ""
    if files := work["files"]:
        key = [files, stamp([os.path.join(root, file) for file in files]), _git_stamp(root, "index"), key[-1]]
        if not record_store.remembered(root, "uncommitted", key, lambda: _any_uncommitted(root, files)):
            return ""
    name = brief_markers.key(work["host"], work["session"]).partition(":")[2]
    return (
        f"everyagent: {work['host']} left unfinished work on this branch {ago(work['updated'])}:"
        f" {work['unfinished']}.\nIts goal, quoted: {work['goal']}\n"
        f"If the user wants to go on with it, run `everyagent handoff --session {name}` for the brief."
    )


def _our_stores(
    root: str, formats: dict[str, Format], since: float, empty: str
) -> tuple[list[Store], set[str]]:
    """The recent stores with a session that began in the project's folder, and those sessions' ids."""
    before = record_store.recall(root, "stores")
    before = before if before.get("root") == root else {}
    paths = transcript_files.paths(formats, [root])
    foreign = paths.keys() & before.get("foreign", ())
    others = {path: paths[path] for path in sorted(paths.keys() - foreign - {empty})}
    recent = [store for store in transcript_files.existing(others) if store.changed >= since]
    seen: dict[str, list[Any]] = {}
    for store in recent:
        changed, size, ids = before.get("seen", {}).get(store.path, (0, 0, []))
        if (changed, size) != (store.changed, store.size):
            ids = _ids_in(root, formats[store.host].reader, store, since)
        if ids is None:
            foreign.add(store.path)
        else:
            seen[store.path] = [store.changed, store.size, ids]
    if seen != before.get("seen", {}) or len(foreign) != len(before.get("foreign", ())):
        record_store.keep(root, "stores", {"root": root, "foreign": list(foreign), "seen": seen})
    ours = [store for store in recent if store.path in seen and seen[store.path][2]]
    return ours, {name for store in ours for name in seen[store.path][2]}


def _ids_in(root: str, reader: str, store: Store, since: float) -> list[str] | None:
    """None if it can never hold a session of ours, because its only one began elsewhere."""
    from everyagent.sessions import readers
    from everyagent.sessions.transcript import is_below

    try:
        headers = list(readers.named(reader).find(store.path))
    except OSError:  # `handoff` names it
        return []
    ids = [one.id for one in headers if is_below(root, one.cwd) and (one.updated or store.changed) >= since]
    is_one_session = len(headers) == 1 and headers[0].cwd and headers[0].updated is None
    return None if is_one_session and not ids else ids


def _newest_work(
    root: str, formats: dict[str, Format], ours: list[Store], since: float, own: str
) -> "dict[str, Any] | None":
    from itertools import islice

    from everyagent.sessions import chain, git_state, work
    from everyagent.sessions.finder import Finder

    finder, history, branch = Finder(root, formats), git_state.moves(root), git_state.branch(root)
    recent = (source for source in finder.among(ours, since) if source.root == root)
    for found in islice(chain.sessions(finder, recent), _MOST_LOOKED_AT):
        if found.source.id == own:
            if found.brief or found.reply or found.files or found.outcomes:
                return None
        elif work.branch(found, history, branch) == branch:
            return work.gist(finder, found, history, branch)._asdict()
    return None


def _any_uncommitted(root: str, files: list[str]) -> bool:
    from everyagent.sessions import git_state

    return git_state.any_uncommitted(root, files)


def _was_handed_to(root: str, host: str, work: "dict[str, Any]") -> bool:
    since = max(work["updated"], time.time() - _JUST_LAUNCHED_SECONDS)
    return any(
        one["host"] == host and one["time"] > since for one in record_store.read(root, "launches", "host")
    )


def _git_stamp(root: str, *names: str) -> str:
    return stamp([os.path.join(project.git_dir(root) or root, name) for name in names])
