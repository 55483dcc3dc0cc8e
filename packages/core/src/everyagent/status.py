"""`everyagent status`: the state of a project's setup, its gate and its latest work."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from everyagent import project
from everyagent.config.load import load
from everyagent.config.schema import Config
from everyagent.gate.git_hooks import hooks
from everyagent.hooks import not_in_force
from everyagent.hooks.not_in_force import NotInForce
from everyagent.sessions import checkpoints, git_state, summary
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync import drift, engine, last_check
from everyagent.sync.drift import Drift
from everyagent.sync.inventory.collect import take_inventory
from everyagent.sync.inventory.model import Inventory
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

Gate = Literal["wired", "commits only", "not wired", "off", "no repository", "not checked"]


class Status(Record, frozen=True):
    root: str
    set_up: bool
    hosts: tuple[str, ...]
    drift: list[Drift] | None  # None if it could not be checked.
    problem: str  # Why it could not be checked.
    gate: Gate
    branch: str
    uncommitted: int  # The number of changed paths.
    work: summary.SessionSummary | None
    checkpoint: float | None  # The time of the latest checkpoint.
    # How many pieces of setup there are, how many some selected host does not get, and how many files and
    # keys are not understood. None if that was not checked.
    setup: dict[str, int] | None = None
    not_in_force: list[NotInForce] | None = None  # None if that was not checked.


class _Setup(Record, frozen=True):
    drift: list[Drift] | None = None
    counts: dict[str, int] | None = None
    not_in_force: list[NotInForce] | None = None


def of(root: str) -> Status:
    config, setup, problem = None, _Setup(), ""
    with ThreadPoolExecutor() as pool:
        git_status = pool.submit(git_state.status, root)  # Git works while we make the plan.
        try:
            if project.is_set_up(root):
                config = load(root)
                setup = last_check.remembered(
                    root, "last-status.json", _Setup, _check_setup, not_in_force.inputs(root)
                )
        except UserError as error:
            problem = str(error)
    working_tree = git_status.result()
    saved = checkpoints.read(root)
    return Status(
        root=root,
        set_up=project.is_set_up(root),
        hosts=config.hosts if config else (),
        drift=setup.drift,
        problem=problem,
        gate=_gate(root, config) if config else "not checked",
        branch=working_tree.branch,
        uncommitted=len(working_tree.changed),
        work=summary.latest(root),
        checkpoint=saved[-1]["time"] if saved else None,
        setup=setup.counts,
        not_in_force=setup.not_in_force,
    )


def _check_setup(disk: Disk) -> tuple[_Setup, bool]:
    outcome = engine.stage(Tree(disk), checking=True)
    drifted, inventory = drift.of(outcome), take_inventory(outcome)
    found = _Setup(drifted, _counts(inventory), not_in_force.find(outcome, inventory))
    return found, last_check.may_reuse(outcome, drifted)


def _counts(inventory: Inventory) -> dict[str, int]:
    missing = len(list(inventory.not_delivered()))
    return {
        "pieces": len(inventory.items),
        "not_delivered": missing,
        "not_understood": len(inventory.unknown),
    }


def _gate(root: str, config: Config) -> Gate:
    if not config.has("gate"):
        return "off"
    if not project.git_dir(root):
        return "no repository"
    unchecked = [gap.subject for gap in hooks.unchecked(root)]
    if "commits" in unchecked:
        return "not wired"
    return "commits only" if unchecked else "wired"
