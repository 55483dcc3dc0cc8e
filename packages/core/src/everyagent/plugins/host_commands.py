"""Running a host's own commands, such as `claude plugin install`, without reformatting its settings."""

import os
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.gate.processes import output_tail
from everyagent.hosts.schema.places import Setting
from everyagent.hosts.schema.plugin import Command
from everyagent.plugins import changes
from everyagent.plugins.locations import HostPlugin
from everyagent.support import files, process, programs
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.sync.lockfile.entries import CreatedContainer, Entry, PartEntry
from everyagent.sync.parts import entry_for, open_parts

TIMEOUT_SECONDS = 120


def register(plugin: HostPlugin) -> str:
    """Has the host load and enable the plugin. Returns the first error, or an empty string."""
    changes.write(changes.plan(_entries(plugin, plugin.descriptor.disabled), []).files)
    with _preserving_format(plugin):
        for command in plugin.descriptor.install:
            if error := _run(plugin, command):
                return error
    return ""


def unregister(plugin: HostPlugin) -> list[str]:
    """Returns the errors. It runs every command, because the user may have done some of the steps by hand."""
    with _preserving_format(plugin):
        results = [_run(plugin, command) for command in plugin.descriptor.remove]
    return [error for error in results if error]


def is_enabled(plugin: HostPlugin) -> bool:
    is_on = all(map(changes.is_in_place, _entries(plugin, plugin.descriptor.enabled)))
    return is_on and not any(map(changes.is_in_place, _entries(plugin, plugin.descriptor.disabled)))


def read_settings(plugin: HostPlugin) -> Table | None:
    """Parses the settings file that the host's commands change. Returns None if it does not exist."""
    blob = changes.read(path := _settings_file(plugin))
    return structured.read(blob.data, path) if blob else None


def containers_created_since(plugin: HostPlugin, before: Table | None) -> list[Entry]:
    """Returns entries for the file, tables and lists that the host's commands created.

    Hosts leave those behind, empty, when they uninstall a plugin, so `remove_empty_containers` deletes them.
    """
    if (after := read_settings(plugin)) is None:
        return []
    new: list[tuple[str, ...]] = [
        (key,) for key, value in after.items() if isinstance(value, dict | list) and key not in (before or {})
    ]
    if before is None:
        new.insert(0, ())  # The empty key stands for the file itself.
    return [CreatedContainer(_settings_file(plugin), key) for key in new]


def remove_empty_containers(plugin: HostPlugin, entries: Sequence[Entry]) -> None:
    """Deletes the empty tables that uninstalling has left in the host's settings."""
    if not plugin.descriptor.enabled:
        return
    path = _settings_file(plugin)
    if not (blob := changes.read(path)):
        return
    target = plugin.target(plugin.descriptor.enabled)
    containers = {
        entry.key: entry for entry in entries if isinstance(entry, CreatedContainer) and entry.path == path
    }
    entry = entry_for(target)
    parts = open_parts(entry, blob, containers)
    # Dropping a setting also drops its empty containers. If the host has removed it, it is put back first.
    if parts.get(entry) is None:
        parts.put(target)
    parts.drop(entry)
    if (result := parts.result()) != blob:
        changes.write({path: result})


def _entries(plugin: HostPlugin, setting: Setting | None) -> list[PartEntry]:
    return [entry_for(plugin.target(setting))] if setting else []


def _settings_file(plugin: HostPlugin) -> str:
    return plugin.locate(plugin.descriptor.enabled.path) if plugin.descriptor.enabled else ""


@contextmanager
def _preserving_format(plugin: HostPlugin) -> Iterator[None]:
    """Hosts rewrite their settings without the user's layout and comments. This puts those back."""
    before = files.read(path := _settings_file(plugin))
    yield
    with suppress(UserError):
        if before and (after := read_settings(plugin)) is not None:
            write_atomically(path, structured.write(before, path, after))


def _run(plugin: HostPlugin, command: Command) -> str:
    """Returns an error message, or an empty string."""
    words = plugin.fill_in(command)
    shown = shlex.join(words)
    if not (program := programs.find(words[0])):
        return f"`{words[0]}` is not on the PATH, so `{shown}` was not run."
    # It runs in an empty folder, because in a project the host would read or change that project's settings.
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | plugin.descriptor.env
        result = process.run(
            [os.path.abspath(program), *words[1:]], cwd=folder, env=env, timeout=TIMEOUT_SECONDS
        )
    if result.status is None:
        return f"`{shown}` did not finish in {TIMEOUT_SECONDS} seconds."
    if result.status != 0:
        return f"`{shown}` failed: {output_tail(result.stdout + result.stderr)}"
    return ""
