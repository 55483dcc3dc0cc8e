"""How each plugin stands, read from files alone."""

import os
import re
from importlib.metadata import version
from typing import Literal

from everyagent.plugins import changes, host_commands, receipt
from everyagent.plugins.locations import Site
from everyagent.plugins.receipt import Receipt
from everyagent.support.record import Record

State = Literal["absent", "current", "unfinished", "gone", "older", "changed", "off"]

_PROBLEMS: dict[State, tuple[str, str]] = {
    "unfinished": ("the host has not taken it in", "install"),
    "gone": ("its Python environment is gone, so it does nothing", "update"),
    "older": ("it is older than everyagent", "update"),
    "changed": ("a part of it is missing or was edited", "update"),
    "off": ("it is switched off in the host", "install"),
}


class Status(Record, frozen=True, omit_defaults=False):
    host: str
    state: State
    release: str = ""
    problem: str = ""
    remedy: str = ""


def of(site: Site) -> Status:
    if not (had := receipt.load(site.receipt)):
        return Status(site.host.id, "absent")
    if (state := _state(site, had)) == "current":
        return Status(site.host.id, state, had.release)
    problem, verb = _PROBLEMS[state]
    return Status(
        site.host.id, state, had.release, problem, f"everyagent plugin {verb} --host {site.host.id}"
    )


def _state(site: Site, had: Receipt) -> State:
    if not had.is_finished:
        return "unfinished"
    if not all(map(os.path.exists, had.needs)):
        return "gone"
    if _numbers(had.release) < _numbers(version("everyagent")):
        return "older"
    if not host_commands.is_enabled(site):
        return "off"
    # Our keys are defaults, which the user is free to replace.
    is_whole = all(changes.is_in_place(entry) for entry in had.entries if entry.kind in ("file", "item"))
    return "current" if is_whole else "changed"


def _numbers(release: str) -> tuple[list[int], bool]:
    """A pre-release comes before its release."""
    numbers = re.findall(r"\d+", release)
    return [*map(int, numbers[:3])], not re.search("[a-z]", release)
