"""Running another program with a time limit."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from io import BufferedIOBase
from tempfile import TemporaryFile
from threading import Thread

from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.support.light_record import LightRecord

_POLL_SECONDS = 0.25  # How often `run` asks whether it was cancelled.


class CannotStart(UserError):
    """The program is missing, or the system refused to start it."""


class Result(LightRecord):
    status: int | None  # None if the program timed out or was cancelled.
    stdout: bytes = b""
    stderr: bytes = b""


def run(
    arguments: Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str],
    timeout: float,
    stdin: bytes | None = None,
    log: BufferedIOBase | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
    cleanup: Callable[[int], None] | None = None,
) -> Result:
    """Runs a program in a new session and waits for it. The program is looked up on the PATH in `env`.

    If it is still running after `timeout` seconds, when `is_cancelled()` returns true, or when we are
    interrupted, its process group is killed. Processes that it leaves behind after a normal exit, such as a
    build daemon, keep running unless `cleanup` ends them.

    stdin: the program's input. Without it, the program reads from the null device.
    log: an open file that receives both stdout and stderr. The result then holds no output.
    cleanup: called with the program's pid however the run ends, before anything is killed.
    """
    command = _command_line(arguments, cwd, env)
    with ExitStack() as stack:
        # Output goes to files, because a daemon that the program leaves behind would keep a pipe open.
        stdout = log or stack.enter_context(TemporaryFile())
        stderr = log or stack.enter_context(TemporaryFile())
        try:
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
                stdout=stdout.fileno(),
                stderr=stderr.fileno(),
                start_new_session=True,
            )
        except OSError as error:
            raise CannotStart(f"`{arguments[0]}` cannot be started: {error.strerror}.") from None
        try:
            status = _wait(child, stdin, timeout, is_cancelled)
        finally:
            _end(child, cleanup)
        if log:
            return Result(status)
        stdout.seek(0)
        stderr.seek(0)
        return Result(status, stdout.read(), stderr.read())


def kill_group(pid: int) -> None:
    """Kills what is left of the process group that `run` started. It can be passed as `cleanup`."""
    if os.name != "nt":  # Windows has no process groups.
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the second for zombies.
            os.killpg(pid, signal.SIGKILL)


def _command_line(arguments: Sequence[str], cwd: str, env: Mapping[str, str]) -> list[str]:
    name = arguments[0]
    program = programs.find(os.path.join(cwd, name) if "/" in name else name, env.get("PATH", os.defpath))
    if not program:
        raise CannotStart(f"`{name}` is not installed. Install it in the project, or on the PATH.")
    try:
        return programs.command(program, list(arguments[1:]))
    except UserError as error:
        raise CannotStart(str(error)) from None


def _wait(
    child: subprocess.Popen[bytes], stdin: bytes | None, timeout: float, is_cancelled: Callable[[], bool]
) -> int | None:
    # With a timeout, Popen polls and so notices the exit late. A thread can wait without polling.
    deadline = time.monotonic() + timeout
    waiter = Thread(target=child.communicate, args=[stdin], daemon=True)
    waiter.start()
    while waiter.is_alive() and time.monotonic() < deadline and not is_cancelled():
        waiter.join(min(_POLL_SECONDS, deadline - time.monotonic()))
    return child.poll()


def _end(child: subprocess.Popen[bytes], cleanup: Callable[[int], None] | None) -> None:
    try:
        if cleanup:
            cleanup(child.pid)
    finally:
        if child.poll() is None:
            kill_group(child.pid)
            child.kill()
            child.wait()
