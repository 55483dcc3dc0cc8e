"""The state of each plugin. It is read from files, without running the host."""

import os
import re
from importlib.metadata import version
from typing import Literal

from everyagent.plugins import changes, host_commands, receipt
from everyagent.plugins.locations import HostPlugin
from everyagent.plugins.receipt import Receipt
from everyagent.support.record import Record
from everyagent.sync.lockfile.entries import FileEntry, ItemEntry

State = Literal["absent", "current", "unfinished", "gone", "older", "changed", "off"]

# For each state: what is wrong, and the `plugin` command that fixes it.
_PROBLEMS: dict[State, tuple[str, str]] = {
    "unfinished": ("the host has not registered it", "install"),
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


def of(plugin: HostPlugin) -> Status:
    if not (installed := receipt.load(plugin.receipt_file)):
        return Status(plugin.host.id, "absent")
    if (state := _state(plugin, installed)) == "current":
        return Status(plugin.host.id, state, installed.release)
    problem, verb = _PROBLEMS[state]
    return Status(
        plugin.host.id, state, installed.release, problem, f"everyagent plugin {verb} --host {plugin.host.id}"
    )


def _state(plugin: HostPlugin, installed: Receipt) -> State:
    if not installed.is_finished:
        return "unfinished"
    if not all(map(os.path.exists, installed.needs)):
        return "gone"
    if _release_order(installed.release) < _release_order(version("everyagent")):
        return "older"
    if not host_commands.is_enabled(plugin):
        return "off"
    # Keys are not checked, because they are defaults that the user may override.
    is_intact = all(
        changes.is_in_place(entry) for entry in installed.entries if isinstance(entry, FileEntry | ItemEntry)
    )
    return "current" if is_intact else "changed"


def _release_order(release: str) -> tuple[list[int], bool]:
    """Returns a sort key for a version. A pre-release sorts before its release."""
    numbers = re.findall(r"\d+", release)
    is_final = not re.search("[a-z]", release)
    return [int(number) for number in numbers[:3]], is_final
