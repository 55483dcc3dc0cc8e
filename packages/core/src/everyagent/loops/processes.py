"""Running a loop's programs, and ending all that they start."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import Thread

import psutil

from everyagent.gate.processes import environment
from everyagent.hosts import catalog
from everyagent.loops.model import Loop
from everyagent.support import files, programs

MARK = "EVERYAGENT_LOOP"
_GLANCE_SECONDS = 0.25
_GRACE_SECONDS = 3


def variables(loop: Loop) -> dict[str, str]:
    """Ours, without those by which a host would take itself for part of the agent that began the loop."""
    theirs = {name.partition("=")[0] for host in catalog.every() for name in host.variables}
    kept = {name: value for name, value in environment([loop.place.root]).items() if name not in theirs}
    return kept | {"PWD": loop.place.root}  # Some hosts trust it over the real folder.


def run(
    loop: Loop,
    argv: Sequence[str],
    log: str,
    seconds: float,
    env: Mapping[str, str] = {},
    give_up: Callable[[], bool] = lambda: False,
) -> int | None:
    """The exit status, or None if we ended it. Nothing that it started is left."""
    deadline = time.monotonic() + seconds
    with open(log, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
        child = subprocess.Popen(
            programs.command(argv[0], list(argv[1:])),
            cwd=loop.place.root,
            env={**variables(loop), **env, MARK: loop.mark},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        waiter = Thread(target=child.wait, daemon=True)  # A timed `wait` polls, and so returns late.
        waiter.start()
        while waiter.is_alive() and time.monotonic() < deadline and not give_up():
            waiter.join(_GLANCE_SECONDS)
        return child.returncode
    finally:
        end_all(loop, session=child.pid)


def end_all(loop: Loop, session: int | None = None) -> None:
    """Asks first, so that a host can save its transcript and a wrapper can stop its container."""
    for end in (psutil.Process.terminate, psutil.Process.kill, psutil.Process.kill):
        if not (found := _members(loop.mark, session)):
            return
        for process in found:
            with suppress(psutil.Error):
                end(process)
        deadline = time.monotonic() + _GRACE_SECONDS
        while any(map(_is_alive, found)) and time.monotonic() < deadline:
            time.sleep(0.02)


def _members(mark: str, session: int | None) -> list[psutil.Process]:
    """The mark finds a daemon, or the host of a killed runner; the session, a child that dropped the mark."""
    sessions, marked = {}, set()
    foreign = (0, _session(os.getpid()))  # the kernel's, and our own
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if (leader := _session(pid)) not in foreign:
                sessions[process := psutil.Process(pid)] = leader
                if process.environ().get(MARK) == mark:
                    marked.add(pid)
    ours = (one for one, leader in sessions.items() if leader == session or {one.pid, leader} & marked)
    return list(filter(_is_alive, ours))


def _session(pid: int) -> int:
    return os.getsid(pid) if os.name == "posix" else pid


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def ask_to_stop(pid: int, lock: str) -> None:
    """Signals a runner. After a reboot its number may be another program's, which has no such lock open."""
    with suppress(psutil.Error):
        runner = psutil.Process(pid)
        if any(file.path == os.path.realpath(lock) for file in runner.open_files()):
            runner.terminate()


def tail(log: str) -> str:
    return files.tail(log, 2**16).decode(errors="replace")
