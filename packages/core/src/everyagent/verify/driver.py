"""Starting a real host as its descriptor says, with a scratch HOME and none of the caller's variables."""

import json
import os
import socket
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.run import Grant, Run
from everyagent.support.record import Record
from everyagent.verify import home_settings
from everyagent.verify.isolated_run import Job, Outcome, Session
from everyagent.verify.model_protocols import LOOPBACK
from everyagent.verify.steps import Step, translate

_PLAIN_OUTPUT = {"LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "DO_NOT_TRACK": "1"}


class Launch(Record, frozen=True):
    """How to start a host."""

    program: Path
    project: Path
    home: Path  # A scratch folder. Pass the same one again to resume a session.
    prompt: str = "Carry on, please."
    cwd: str = "."  # Relative to the project.
    path: tuple[str, ...] = ()  # These folders go in front of the system's default PATH.
    env: dict[str, str] = {}
    args: tuple[str, ...] = ()  # More options for the host.
    argv: tuple[str, ...] | None = None  # Replaces all arguments, to run one of the host's other commands.
    trust: bool = True  # Whether the host trusts the project.
    approve: bool = True  # Whether the host runs tools without asking.
    timeout: float = 120
    port: int = 0  # Set it if the project's files name the mock MCP server's address.


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def drive(run: Run, launch: Launch, steps: Iterable[Step] = (), session: Session | None = None) -> Outcome:
    """Runs the host until it exits. Several threads may call this at once, each with its own home."""
    port = launch.port or free_port()
    values = {
        "url": f"http://{LOOPBACK}:{port}",
        "project": str(launch.project),
        "prompt": launch.prompt,
        "cache": str(platformdirs.user_cache_path("everyagent") / "unpacked" / run.program),
    }
    grants = []
    if launch.trust:
        grants.append(run.trust)
    if launch.approve:
        grants.append(run.approve)
    _write_home(run, launch, grants, values)
    job = Job(
        argv=[str(launch.program), *_arguments(run, launch, grants, values)],
        cwd=str(launch.project / launch.cwd),
        env=_environment(run, launch, grants, values),
        port=port,
        replies=[translate(step, run, launch.project) for step in steps],
        uses_tools=any(tool.name for tool in run.tools.values()),
        timeout=launch.timeout,
    )
    return (session or Session()).run(job)


def _write_home(run: Run, launch: Launch, grants: list[Grant], values: dict[str, str]) -> None:
    (launch.home / "tmp").mkdir(parents=True, exist_ok=True)
    for files in (run.home, *(grant.home for grant in grants)):
        for name, settings in files.items():
            home_settings.merge(launch.home / name, fill(settings, values))
    for grant in grants:
        if grant.acknowledge:
            home_settings.acknowledge(grant.acknowledge, launch.project, launch.home)


def _arguments(run: Run, launch: Launch, grants: list[Grant], values: dict[str, str]) -> list[str]:
    if launch.argv is not None:
        return list(launch.argv)
    granted = [word for grant in grants for word in grant.args]
    return [*fill(run.args, values), *granted, *launch.args, *fill(run.prompt, values)]


def _environment(run: Run, launch: Launch, grants: list[Grant], values: dict[str, str]) -> dict[str, str]:
    env = _PLAIN_OUTPUT | {
        "HOME": str(launch.home),
        "GIT_OPTIONAL_LOCKS": "0",  # Or else the host's own `git status` may block the model's commit.
        "TMPDIR": str(launch.home / "tmp"),
        "PWD": str(launch.project / launch.cwd),
        "PATH": os.pathsep.join([*launch.path, os.defpath]),
    }
    for name, value in fill(run.env, values).items():
        env[name] = value if isinstance(value, str) else json.dumps(value)
    for grant in grants:
        env |= grant.env
    return env | launch.env
