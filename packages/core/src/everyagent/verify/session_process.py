"""The child process of a `Session`. It reads a job, runs the host and the model, and prints the outcome."""

import io
import os
import signal
import socket
import struct
import sys
import tempfile
import threading
import time

import msgspec

from everyagent.support import process
from everyagent.verify.isolated_run import IN_NAMESPACE, Job, Outcome
from everyagent.verify.mock_model import Model


def enable_loopback() -> None:
    """Does what `ip link set lo up` does. In a new network namespace, the loopback interface is down."""
    import fcntl

    set_flags, up = 0x8914, 0x1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def _exit_with_caller() -> None:
    """Waits for the end of stdin, which comes when the caller exits, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _run_host(job: Job) -> tuple[int | None, str]:
    """Returns the host's exit status, which is None if it timed out, and all that it printed."""
    with tempfile.TemporaryFile() as log:
        result = process.run(
            job.argv, cwd=job.cwd, env=job.env, timeout=job.timeout, log=log, cleanup=process.kill_group
        )
        log.seek(0)
        return result.status, io.TextIOWrapper(log, errors="replace").read()


def _main() -> None:
    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_exit_with_caller, daemon=True).start()
    if IN_NAMESPACE in sys.argv:
        enable_loopback()
    model = Model(job.port, job.replies, job.uses_tools)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    start = time.monotonic()
    status, output = _run_host(job)
    outcome = Outcome(status, output, model.requests, len(model.replies), time.monotonic() - start)
    sys.stdout.buffer.write(msgspec.json.encode(outcome))
    sys.stdout.flush()
    os._exit(0)  # The caller is waiting, and there is nothing to tear down.


if __name__ == "__main__":
    _main()
