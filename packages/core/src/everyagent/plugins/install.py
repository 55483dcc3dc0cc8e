"""Installing and removing a plugin. Everything is planned first, and a killed run is finished by the next."""

import os
import sys
from contextlib import AbstractContextManager
from importlib.metadata import version

from msgspec.structs import replace

import everyagent
from everyagent import project
from everyagent.plugins import changes, contents, host_commands, receipt
from everyagent.plugins.locations import Site
from everyagent.plugins.receipt import Receipt
from everyagent.support import mutex
from everyagent.support.errors import UserError
from everyagent.support.record import Record

WAIT_SECONDS = 600  # hosts' own commands are slow


class Result(Record, frozen=True, omit_defaults=False):
    host: str
    outcome: str  # installed, updated, unchanged, unfinished, removed or absent
    notes: list[str] = []


def exclusively() -> AbstractContextManager[None]:
    busy = UserError("Another everyagent has been changing the plugins for too long. Try again.")
    return mutex.held(project.user_state("plugins.lock"), WAIT_SECONDS, busy)


def plan(site: Site, *, force: bool = False) -> changes.Changes:
    """Raises for a bad file or a hand edit."""
    had = receipt.load(site.receipt)
    host_commands.settings(site)
    planned = changes.plan(had.entries if had else (), [*contents.targets(site)], force=force)
    if planned.edited:
        raise UserError(
            f"everyagent did not write {', '.join(planned.edited)} like this. Nothing was changed. "
            "Move it away, or give --force to overwrite it."
        )
    return planned


def install(site: Site, *, force: bool = False, switch_on: bool = True) -> Result:
    """Without `switch_on`, a plugin that the user switched off stays so."""
    had, planned = receipt.load(site.receipt), plan(site, force=force)
    needs = (sys.executable, everyagent.__path__[0])
    wanted = Receipt(receipt.VERSION, version("everyagent"), needs, (*planned.entries,), is_finished=True)
    was_finished = bool(had and had.is_finished)
    is_off = was_finished and not host_commands.is_enabled(site)
    if had == wanted and not planned.files and not (is_off and switch_on):
        return Result(site.host.id, "unchanged")
    # While we write, a file may be as it was or as it will be.
    either = (*(had.entries if had else ()), *wanted.entries)
    receipt.save(site.receipt, replace(wanted, entries=either, is_finished=False))
    changes.write(planned.files)
    before, fault = host_commands.settings(site), ""
    if switch_on or not is_off:
        if had:
            host_commands.withdraw(site)  # Some hosts run a copy, and some refuse to add twice.
        fault = host_commands.add(site)
    entries = (*wanted.entries, *host_commands.made_since(site, before))
    receipt.save(site.receipt, replace(wanted, entries=entries, is_finished=not fault))
    if fault:
        return Result(site.host.id, "unfinished", [fault, "Mend that, and run this command again."])
    steps = site.filled((site.plugin.step,)) if site.plugin.step else []
    return Result(site.host.id, "updated" if was_finished else "installed", steps)


def remove(site: Site, *, force: bool = False) -> Result:
    if not (had := receipt.load(site.receipt)):
        return Result(site.host.id, "absent")
    changes.plan(had.entries, [])  # A bad file stops us before the host changes anything.
    is_known = had.is_finished and host_commands.is_enabled(site)
    faults = host_commands.withdraw(site)
    planned = changes.plan(had.entries, [], force=force)
    changes.write(planned.files)
    host_commands.tidy(site, had.entries)
    os.unlink(site.receipt)
    changes.prune([*(entry.path for entry in had.entries), site.receipt], os.path.dirname(site.receipt))
    kept = [f"{path} was edited, so it stays." for path in planned.edited]
    return Result(site.host.id, "removed", faults * is_known + kept)
