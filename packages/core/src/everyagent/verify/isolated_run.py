"""Running a host and the scripted model in a child process, so that both can share a network namespace."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from typing import Any

import msgspec

from everyagent.support.record import Record
from everyagent.verify import model_protocols
from everyagent.verify.steps import Reply

_OWN_NETWORK = ("unshare", "--map-root-user", "--net")
_OWN_PROCESSES = ("--pid", "--fork", "--kill-child", "--mount-proc")  # The host's daemons end with the run.
IN_NAMESPACE = "--in-namespace"  # The argument that tells the child process that it has its own network.


class Job(Record, frozen=True):
    """What the child process is to run."""

    argv: list[str]
    cwd: str
    env: dict[str, str]
    port: int
    replies: list[Reply]
    uses_tools: bool
    timeout: float


class Request(Record, frozen=True):
    """One HTTP request that the host sent to the scripted model or to the mock MCP server."""

    path: str
    headers: dict[str, str]  # The names are in lower case.
    body: dict[str, Any]
    turn: bool  # Whether it used up a step of the script. A request for a title or a summary does not.

    @property
    def text(self) -> str:
        return model_protocols.all_text(self.body)

    @property
    def tools(self) -> list[str]:
        return model_protocols.tool_names(self.body)

    @property
    def results(self) -> list[str]:
        return model_protocols.tool_results(self.body)


class Outcome(Record, frozen=True):
    status: int | None  # None if the host timed out.
    output: str  # Both stdout and stderr.
    requests: list[Request]
    unused: int  # The number of steps that the host never asked for.
    seconds: float  # The time that the host itself took.

    @property
    def turns(self) -> list[Request]:
        return [request for request in self.requests if request.turn]

    @property
    def heard(self) -> str:
        """The text of the last turn, which holds the whole conversation."""
        return self.turns[-1].text

    @property
    def results(self) -> list[str]:
        """What each tool call returned to the model."""
        return self.turns[-1].results


class Session:
    """The child process for one job.

    It starts up while the caller prepares the job, and it never outlives the caller.
    """

    def __init__(self) -> None:
        argv = [sys.executable, "-P", "-m", "everyagent.verify.session_process"]
        if prefix := namespace_command():
            argv = [*prefix, *argv, IN_NAMESPACE]
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._child = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
        )

    def run(self, job: Job) -> Outcome:
        with self._errors as errors, self._child as child:
            assert child.stdin and child.stdout
            child.stdin.write(msgspec.json.encode(job) + b"\n")
            child.stdin.flush()
            answer = child.stdout.read()
            if child.wait():
                errors.seek(0)
                raise RuntimeError(f"The scripted model failed:\n{errors.read()}")
        return msgspec.json.decode(answer, type=Outcome)


@cache
def namespace_command() -> tuple[str, ...]:
    """Returns the command prefix for the best isolation that this system allows. It may be empty."""
    for prefix in (_OWN_NETWORK + _OWN_PROCESSES, _OWN_NETWORK):
        with suppress(FileNotFoundError):
            if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
                return prefix
    return ()
