"""Running a loop's programs, and ending every process that they start."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import psutil

from everyagent.headless.launch import MARKER_VARIABLE, environment
from everyagent.loops.model import Loop
from everyagent.support import files, process

_GRACE_SECONDS = 3


def run(
    loop: Loop,
    argv: Sequence[str],
    log: str,
    seconds: float,
    extra_env: Mapping[str, str] | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> int | None:
    """Runs a program in the loop's worktree, and then ends every process that it left behind.

    Returns the exit status, or None if the program timed out or was cancelled.
    """
    root = loop.place.root
    with open(log, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
        result = process.run(
            argv,
            cwd=root,
            env={**environment(root, [root]), **(extra_env or {}), MARKER_VARIABLE: loop.marker},
            timeout=seconds,
            log=output,
            is_cancelled=is_cancelled,
            cleanup=lambda pid: end_all(loop, session=pid),
        )
    return result.status


def end_all(loop: Loop, session: int | None = None) -> None:
    """Ends every process of the loop, and every process in `session`.

    SIGTERM comes first, so that a host can save its transcript and a wrapper can stop its container.
    """
    for end in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
        if not (found := _find_processes(loop.marker, session)):
            return
        for one in found:
            with suppress(psutil.Error):
                end(one)
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(map(_is_alive, found)) and time.monotonic() < deadline:
            time.sleep(0.02)


def _find_processes(marker: str, session: int | None) -> list[psutil.Process]:
    """Returns the processes that have the marker, whose session leader has it, or that are in `session`.

    The marker finds daemons, and the host of a killed runner. The session finds a child with a clean
    environment.
    """
    leaders, marked = {}, set()
    skipped_sessions = (0, _session_of(os.getpid()))  # the kernel's, and our own
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            leader = _session_of(pid)
            if leader not in skipped_sessions:
                candidate = psutil.Process(pid)
                leaders[candidate] = leader
                if candidate.environ().get(MARKER_VARIABLE) == marker:
                    marked.add(pid)
    return [
        candidate
        for candidate, leader in leaders.items()
        if (candidate.pid in marked or leader in marked or leader == session) and _is_alive(candidate)
    ]


def _session_of(pid: int) -> int:
    return os.getsid(pid) if os.name == "posix" else pid


def _is_alive(candidate: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return candidate.status() != psutil.STATUS_ZOMBIE
    return False


def ask_to_stop(pid: int, lock: str) -> None:
    """Signals a runner. After a reboot the pid may be another program's, so it must have the lock open."""
    with suppress(psutil.Error):
        runner = psutil.Process(pid)
        if any(file.path == os.path.realpath(lock) for file in runner.open_files()):
            runner.terminate()


def log_tail(log: str) -> str:
    return files.tail(log, 2**16).decode(errors="replace")
