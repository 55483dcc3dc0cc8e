"""Running a host's own plugin commands, and keeping the user's settings as they were written."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.gate.processes import output_tail
from everyagent.hosts.schema.places import Setting
from everyagent.hosts.schema.plugin import Command
from everyagent.plugins import changes
from everyagent.plugins.locations import Site
from everyagent.support import files, programs
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.sync.lockfile import Entry
from everyagent.sync.parts import entry_for, open_parts

TIMEOUT = 120


def add(site: Site) -> str:
    """What went wrong, if anything."""
    changes.write(changes.plan(_entries(site, site.plugin.disabled), []).files)
    with _keeping_style(site):
        return next(filter(None, (_run(site, command) for command in site.plugin.install)), "")


def withdraw(site: Site) -> list[str]:
    """Runs every command, since the user may have done a part by hand. Returns what went wrong."""
    with _keeping_style(site):
        return [*filter(None, (_run(site, command) for command in site.plugin.remove))]


def is_enabled(site: Site) -> bool:
    is_on = all(map(changes.is_in_place, _entries(site, site.plugin.enabled)))
    return is_on and not any(map(changes.is_in_place, _entries(site, site.plugin.disabled)))


def settings(site: Site) -> Table | None:
    """What the file that the commands change says now; None if there is none."""
    blob = changes.read(path := _path(site))
    return structured.read(blob.data, path) if blob else None


def made_since(site: Site, before: Table | None) -> list[Entry]:
    """The file, tables and lists that the commands made. They leave them behind, empty."""
    if (after := settings(site)) is None:
        return []
    new = [
        (key,) for key, value in after.items() if isinstance(value, dict | list) and key not in (before or {})
    ]
    return [Entry(_path(site), "made", key) for key in [()] * (before is None) + new]


def tidy(site: Site, entries: Sequence[Entry]) -> None:
    if not site.plugin.enabled or not (blob := changes.read(path := _path(site))):
        return
    target = site.target(site.plugin.enabled)
    made = {entry.key: entry for entry in entries if entry.kind == "made" and entry.path == path}
    parts, entry = open_parts(path, "key", blob, made), entry_for(target)
    # Whether or not the host took the setting out, dropping it takes the empty containers along.
    if parts.get(entry) is None:
        parts.put(target)
    parts.drop(entry)
    if (result := parts.result()) != blob:
        changes.write({path: result})


def _entries(site: Site, setting: Setting | None) -> list[Entry]:
    return [entry_for(site.target(setting))] if setting else []


def _path(site: Site) -> str:
    return site.locate(site.plugin.enabled.path) if site.plugin.enabled else ""


@contextmanager
def _keeping_style(site: Site) -> Iterator[None]:
    """Hosts write their settings anew, in their own layout and without comments."""
    before = files.read(path := _path(site))
    yield
    with suppress(UserError):
        if before and (after := settings(site)) is not None:
            write_atomically(path, structured.write(before, path, after))


def _run(site: Site, command: Command) -> str:
    name, *arguments = words = site.filled(command)
    if not (program := programs.find(name)):
        return f"`{name}` is not on the PATH, so `{shlex.join(words)}` was not run."
    try:
        # Not in a project, whose settings the host would read or change.
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                [program, *arguments],
                cwd=folder,
                env=os.environ | site.plugin.env,
                input=b"",
                capture_output=True,
                timeout=TIMEOUT,
            )
    except subprocess.TimeoutExpired:
        return f"`{shlex.join(words)}` did not end in {TIMEOUT} seconds."
    return (
        f"`{shlex.join(words)}` failed: {output_tail(done.stdout + done.stderr)}" if done.returncode else ""
    )
