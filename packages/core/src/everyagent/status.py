"""Where a project stands: its setup, its gate and its latest work."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from everyagent import project
from everyagent.config.load import load
from everyagent.config.schema import Config
from everyagent.gate.git_hooks import hooks
from everyagent.sessions import checkpoints, git_state, summary
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.drift import Drift, on_disk

Gate = Literal["wired", "not wired", "off", "no repository", "not checked"]


class Status(Record, frozen=True):
    root: str
    set_up: bool
    hosts: tuple[str, ...]
    drift: list[Drift] | None  # None if it was not checked
    problem: str  # why not
    gate: Gate
    branch: str
    uncommitted: int
    work: summary.SessionSummary | None
    checkpoint: float | None  # the time of the last


def of(root: str) -> Status:
    config, found, problem = None, None, ""
    with ThreadPoolExecutor() as pool:
        asking_git = pool.submit(git_state.status, root)
        try:
            if project.is_set_up(root):
                config = load(root)
                found = on_disk(root)
        except UserError as error:
            problem = str(error)
    now, points = asking_git.result(), checkpoints.read(root)
    return Status(
        root=root,
        set_up=project.is_set_up(root),
        hosts=config.hosts if config else (),
        drift=found,
        problem=problem,
        gate=_gate(root, config) if config else "not checked",
        branch=now.branch,
        uncommitted=len(now.changed),
        work=summary.latest(root),
        checkpoint=points[-1]["time"] if points else None,
    )


def _gate(root: str, config: Config) -> Gate:
    if not config.has("gate"):
        return "off"
    if not project.git_dir(root):
        return "no repository"
    return "wired" if hooks.is_installed(root) else "not wired"
