"""One run of a host beside its model. It has a process of its own, so that both can enter a namespace."""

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

NETWORK = ("unshare", "--map-root-user", "--net")
PROCESSES = ("--pid", "--fork", "--kill-child", "--mount-proc")  # daemons then end with the run


class Job(Record, frozen=True):
    argv: list[str]
    cwd: str
    env: dict[str, str]
    port: int
    replies: list[Reply]
    uses_tools: bool
    timeout: float


class Request(Record, frozen=True):
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict[str, Any]
    turn: bool  # it took a step; requests for a title or a summary do not

    @property
    def text(self) -> str:
        return model_protocols.words(self.body)

    @property
    def tools(self) -> list[str]:
        return model_protocols.tool_names(self.body)

    @property
    def results(self) -> list[str]:
        return model_protocols.tool_results(self.body)


class Outcome(Record, frozen=True):
    status: int | None  # None when the time ran out
    output: str  # stdout and stderr
    requests: list[Request]
    unused: int  # steps that the host never asked for
    seconds: float  # the host's own time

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
    """The process starts at once, loads while the caller prepares its job, and ends with the caller."""

    def __init__(self) -> None:
        argv = [
            *walls(),
            sys.executable,
            "-P",
            "-m",
            "everyagent.verify.session_process",
            *["walled"] * bool(walls()),
        ]
        self._errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._child = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
        )

    def perform(self, job: Job) -> Outcome:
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
def walls() -> tuple[str, ...]:
    """The command prefix of the best isolation that this system allows; empty if there is none."""
    for prefix in (NETWORK + PROCESSES, NETWORK):
        with suppress(FileNotFoundError):
            if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
                return prefix
    return ()
