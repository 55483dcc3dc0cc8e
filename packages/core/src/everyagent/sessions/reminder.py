"""Telling an agent that has just started about another session's unfinished work.

This runs at the start of every session, so it must be fast. Each step is cached under a key made of what it
depends on, and imports the slow modules only when that key has changed.
"""

import os
import time

from everyagent import project
from everyagent.sessions import brief_markers, handoff_state, transcript_files
from everyagent.sessions.relative_time import ago
from everyagent.sessions.transcript_files import HostFormat, TranscriptFile
from everyagent.support.files import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_AGE_SECONDS = 3 * 24 * 3600
_JUST_LAUNCHED_SECONDS = 600
_MAX_SESSIONS_READ = 5


def text(root: str, host: str, session: str, new_transcript: str = "") -> str:
    """Returns a few lines if the newest work on this branch is another session's and is unfinished.

    `new_transcript` is the file of a session that has only just started, which is not worth reading.
    """
    formats = transcript_files.cached_host_formats(handoff_state.handoff_store(root))
    since = time.time() - MAX_AGE_SECONDS
    files, session_ids = _project_files(root, formats, since, new_transcript)
    if not files:
        return ""
    own_session = session if session in session_ids else ""
    head_stamp = _git_stamp(root, "HEAD", "logs/HEAD", "reftable")
    key = [[vars(file) for file in files], own_session, head_stamp]
    work = handoff_state.handoff_store(root).cached(
        "newest-work.json", key, lambda: _newest_work(root, formats, files, since, own_session)
    )
    if not work or work["updated"] < since:
        return ""
    if _just_got_a_brief(root, host, work["updated"]):
        return ""
    if work["files"] and not _any_uncommitted(root, work["files"], head_stamp):
        return ""
    safe_id = brief_markers.safe_id(work["session"])
    return (
        f"everyagent: {work['host']} left unfinished work on this branch {ago(work['updated'])}:"
        f" {work['unfinished']}.\nIts last request, quoted: {work['request']}\n"
        f"If the user wants to continue it, run `everyagent handoff --session {safe_id}` for the brief."
    )


def _project_files(
    root: str, formats: dict[str, HostFormat], since: float, skipped: str
) -> tuple[list[TranscriptFile], set[str]]:
    """Returns the recent transcript files with a session that started in the project, and the sessions' ids.

    The cache has two parts. `foreign` lists the files of other projects, which are never looked at again.
    `seen` has the time, the size and the session ids of every other recent file.
    """
    store = handoff_state.handoff_store(root)
    cache = store.read_cache("stores.json")
    if cache.get("root") != root:
        cache = {}
    candidates = transcript_files.candidates(formats, [root])
    foreign = candidates.keys() & cache.get("foreign", ())
    remaining = {path: candidates[path] for path in sorted(candidates.keys() - foreign - {skipped})}
    recent = [file for file in transcript_files.existing(remaining) if file.changed >= since]
    seen: dict[str, list[Any]] = {}
    files, session_ids = [], set()
    for file in recent:
        changed, size, ids = cache.get("seen", {}).get(file.path, (0, 0, []))
        if (changed, size) != (file.changed, file.size):
            ids = _session_ids_in(root, formats[file.host].reader, file, since)
        if ids is None:
            foreign.add(file.path)
            continue
        seen[file.path] = [file.changed, file.size, ids]
        if ids:
            files.append(file)
            session_ids.update(ids)
    if seen != cache.get("seen", {}) or len(foreign) != len(cache.get("foreign", ())):
        store.write_cache("stores.json", {"root": root, "foreign": list(foreign), "seen": seen})
    return files, session_ids


def _session_ids_in(root: str, reader: str, file: TranscriptFile, since: float) -> list[str] | None:
    """Returns None if the file can never hold a session of this project: its only one started elsewhere."""
    from everyagent.sessions import readers
    from everyagent.sessions.transcript import is_below

    try:
        headers = list(readers.get(reader).list_sessions(file.path))
    except OSError:  # `handoff` reports it.
        return []
    ids = [one.id for one in headers if is_below(root, one.cwd) and (one.updated or file.changed) >= since]
    is_single_session_file = len(headers) == 1 and headers[0].cwd and headers[0].updated is None
    return None if is_single_session_file and not ids else ids


def _newest_work(
    root: str, formats: dict[str, HostFormat], files: list[TranscriptFile], since: float, own_session: str
) -> dict[str, object] | None:
    """Returns the `Progress` of this branch's newest work, if another session left it unfinished."""
    from itertools import islice

    from everyagent.sessions import chain, git_state, picking, progress
    from everyagent.sessions.finder import Finder
    from everyagent.sessions.transcript import Window

    finder = Finder(root, formats, Window(recent_bytes=2**15, skimmed_bytes=2**19, recent_messages=20))
    history, branch = git_state.recent_reflog(root), git_state.branch(root)
    recent = (source for source in finder.newest_first_in(files, since) if source.root == root)
    on_branch = (
        found
        for found in islice(chain.read_sessions(finder, recent), _MAX_SESSIONS_READ)
        if progress.branch_of(found, history, branch) == branch
        and (found.source.id != own_session or found.brief or any(turn.steps for turn in found.turns))
    )
    last = picking.among(on_branch).session
    if not last or last.source.id == own_session or last.is_background:
        return None
    # The transcript's end shows that it was cut off. Changed files and steps left may be further back.
    if last.ended or not last.prompts:
        finder.window = Window(recent_bytes=2**20, skimmed_bytes=2**23, recent_messages=400)
        last = next(chain.read_sessions(finder, [last.source]), last)
    work = progress.assess(finder, last, history, branch)
    if not work.unfinished:
        return None
    from everyagent.sessions import redaction

    return work.replace(goal="", request=redaction.one_line(work.request)).as_dict()


def _any_uncommitted(root: str, paths: list[str], head_stamp: str) -> bool:
    def ask_git() -> bool:
        from everyagent.sessions import git_state

        return git_state.any_uncommitted(root, paths)

    key = [paths, stamp([os.path.join(root, path) for path in paths]), _git_stamp(root, "index"), head_stamp]
    return bool(handoff_state.handoff_store(root).cached("uncommitted.json", key, ask_git))


def _just_got_a_brief(root: str, host: str, work_updated: float) -> bool:
    since = max(work_updated, time.time() - _JUST_LAUNCHED_SECONDS)
    return any(launch.time > since for launch in handoff_state.launches_of(root, host))


def _git_stamp(root: str, *names: str) -> str:
    return stamp([os.path.join(project.git_dir(root) or root, name) for name in names])
