"""Installing and removing a plugin. It plans first, and the next run finishes an interrupted one."""

import os
import sys
from contextlib import AbstractContextManager
from importlib.metadata import version

from msgspec.structs import replace

import everyagent
from everyagent import project
from everyagent.plugins import changes, contents, host_commands, receipt
from everyagent.plugins.locations import HostPlugin
from everyagent.plugins.receipt import Receipt
from everyagent.support import mutex
from everyagent.support.errors import UserError
from everyagent.support.record import Record

WAIT_SECONDS = 600  # The hosts' own commands are slow.


class Result(Record, frozen=True, omit_defaults=False):
    host: str
    outcome: str  # installed, updated, unchanged, unfinished, removed or absent
    notes: list[str] = []


def lock() -> AbstractContextManager[None]:
    busy = UserError("Another everyagent has been changing the plugins for too long. Try again.")
    return mutex.held(project.user_state("plugins.lock"), WAIT_SECONDS, busy)


def plan(plugin: HostPlugin, *, force: bool = False) -> changes.Changes:
    """Returns what `install` would write. Raises if a file cannot be parsed or was edited by hand."""
    installed = receipt.load(plugin.receipt_file)
    host_commands.read_settings(plugin)  # Only to raise if the file is broken.
    planned = changes.plan(installed.entries if installed else (), [*contents.targets(plugin)], force=force)
    if planned.edited:
        raise UserError(
            f"{', '.join(planned.edited)} differs from what everyagent wrote. Nothing was changed. "
            "Move it away, or give --force to overwrite it."
        )
    return planned


def install(plugin: HostPlugin, *, force: bool = False, enable: bool = True) -> Result:
    """Installs or updates the plugin. Without `enable`, one that the user switched off stays off."""
    installed = receipt.load(plugin.receipt_file)
    planned = plan(plugin, force=force)
    required_paths = (sys.executable, everyagent.__path__[0])
    wanted = Receipt(
        receipt.VERSION, version("everyagent"), required_paths, tuple(planned.entries), is_finished=True
    )
    was_finished = bool(installed and installed.is_finished)
    is_disabled = was_finished and not host_commands.is_enabled(plugin)
    if installed == wanted and not planned.files and not (is_disabled and enable):
        return Result(plugin.host.id, "unchanged")
    # If we are killed while writing, each file may be old or new. The receipt must recognise both as ours.
    old_and_new = (*(installed.entries if installed else ()), *wanted.entries)
    receipt.save(plugin.receipt_file, replace(wanted, entries=old_and_new, is_finished=False))
    changes.write(planned.files)
    before = host_commands.read_settings(plugin)
    error = ""
    if enable or not is_disabled:
        if installed:
            host_commands.unregister(plugin)  # Some hosts keep a copy, and some refuse to add twice.
        error = host_commands.register(plugin)
    entries = (*wanted.entries, *host_commands.containers_created_since(plugin, before))
    receipt.save(plugin.receipt_file, replace(wanted, entries=entries, is_finished=not error))
    if error:
        return Result(plugin.host.id, "unfinished", [error, "Fix that, and run this command again."])
    steps = plugin.fill_in((plugin.descriptor.manual_step,)) if plugin.descriptor.manual_step else []
    return Result(plugin.host.id, "updated" if was_finished else "installed", steps)


def remove(plugin: HostPlugin, *, force: bool = False) -> Result:
    if not (installed := receipt.load(plugin.receipt_file)):
        return Result(plugin.host.id, "absent")
    changes.plan(installed.entries, [])  # Raises for a broken file, before the host changes anything.
    host_had_it = installed.is_finished and host_commands.is_enabled(plugin)
    errors = host_commands.unregister(plugin)
    planned = changes.plan(installed.entries, [], force=force)
    changes.write(planned.files)
    host_commands.remove_empty_containers(plugin, installed.entries)
    os.unlink(plugin.receipt_file)
    changes.prune(
        [*(entry.path for entry in installed.entries), plugin.receipt_file],
        os.path.dirname(plugin.receipt_file),
    )
    notes = [f"{path} was edited, so it stays." for path in planned.edited]
    if host_had_it:  # Otherwise the host's commands are expected to fail.
        notes = errors + notes
    return Result(plugin.host.id, "removed", notes)
