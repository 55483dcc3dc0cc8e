"""What a check may look at: the project as it is, its plan, and the user's own files. It only reads."""

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from everyagent.config.schema import Config
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.hosts import user_level
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place, Setting
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.sync import engine
from everyagent.sync.engine import Outcome
from everyagent.sync.inventory.collect import take_inventory
from everyagent.sync.inventory.model import Inventory
from everyagent.sync.targets import File
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


class Setup:
    def __init__(self, root: str, folder: str = ".") -> None:
        """`folder` is where hosts are started, from the root."""
        self.root, self.folder = root, folder
        self.disk = Disk(root)
        self.tree = Tree(self.disk)
        # No host runs there, so git's hooks, trust, and the machine's programs and variables do not matter.
        self.in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")

    @cached_property
    def config(self) -> Config:
        return engine.read_config(self.tree)

    @cached_property
    def outcome(self) -> Outcome:
        return engine.stage(Tree(self.disk), checking=True)

    @cached_property
    def inventory(self) -> Inventory:
        return take_inventory(self.outcome)

    @cached_property
    def planned_files(self) -> set[str]:
        return {target.path for target in self.outcome.plan.targets if isinstance(target, File)}

    @property
    def hosts(self) -> list[Host]:
        return [self.tree.catalog.find(host_id) for host_id in self.config.hosts]

    def delivered(self, host: Host, feature: str) -> list[str]:
        """The names of what the plan sends to the host."""
        return self._deliveries.get((host.id, feature), [])

    def in_use(self, host: Host, features: Iterable[str]) -> tuple[str, ...]:
        return tuple(feature for feature in features if self.delivered(host, feature))

    def data(self, host: Host, path: str) -> bytes:
        if not is_own(path):
            return self.tree.data(path)
        file = Path(locate(host, path))
        return file.read_bytes() if file.is_file() else b""

    def table(self, host: Host, path: str) -> Table:
        """A project's file that does not parse counts as empty, because one check reports all those."""
        if is_own(path):
            return structured.read(self.data(host, path), locate(host, path))
        with suppress(UserError):
            return structured.read(self.data(host, path), path)
        return {}

    def setting(self, host: Host, paths: Iterable[str], key: tuple[str, ...]) -> tuple[str, Any]:
        """The first of `paths` that sets `key`, and the value there."""
        values = ((path, structured.lookup(self.table(host, path), key)) for path in paths)
        return next(((locate(host, path), value) for path, value in values if value is not None), ("", None))

    def holds(self, host: Host, setting: Setting) -> bool:
        return bool(self.setting(host, [setting.path], setting.key)[1] == setting.value)

    def listed(self, host: Host, path: str, key: tuple[str, ...]) -> list[str]:
        """The texts at a key that has one or a list of them."""
        value = self.setting(host, [path], key)[1]
        return [part for part in (value if isinstance(value, list) else [value]) if isinstance(part, str)]

    def matching(self, host: Host, pattern: str) -> list[str]:
        """The paths for a glob. The host's folder, whatever its name holds, is taken as it is."""
        top, slash, rest = pattern.partition("/") if is_own(pattern) else ("", "", pattern)
        folder = locate(host, top) + slash
        names = glob.glob(rest, root_dir=os.path.join(self.root, folder), include_hidden=True)
        return sorted(folder + name.replace(os.sep, "/") for name in names)

    def files(self, place: Place) -> list[str]:
        """The project's files in a place, also those that git ignores. For a skill, its main file."""
        folder, templated, ending = place.path.partition("/{name}")
        real = self.tree.real(folder)
        if not templated or not real or self.disk.kind(real) != "folder":
            return [place.path] if self.tree.read(place.path) else []
        paths = {*self.tree.under(folder), *(folder + path[len(real) :] for path in self.disk.walk(real))}
        return sorted(path for path in paths if path.endswith(ending or "/SKILL.md") and self.tree.read(path))

    @cached_property
    def _deliveries(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], list[str]] = {}
        blocked = {
            (host_id, item.feature, item.name)
            for item in self.inventory.items
            for host_id, state in item.hosts.items()
            if item.is_source and state.code in ("own-version", "unreadable", "link-outside")
        }
        for delivery in self.outcome.plan.deliveries:
            # Instruction text that goes to a host as a rule is checked as that.
            is_derived = delivery.feature == "instructions" and delivery.places
            if not is_derived and (delivery.host, delivery.feature, delivery.name) not in blocked:
                found.setdefault((delivery.host, delivery.feature), []).append(delivery.name)
        return found


def is_own(path: str) -> bool:
    return path.startswith(("~", "{folder}", "{config}")) or os.path.isabs(path)


def locate(host: Host, path: str) -> str:
    """A user's file gets its absolute path."""
    if not is_own(path):
        return path
    return user_level.locate(host.user, path) if host.user else os.path.expanduser(path)


def program_of(host: Host) -> str | None:
    """Never one from a relative folder of the PATH, where a clone could have put it."""
    found = programs.find(host.run.program) if host.run else None
    return found if found and os.path.isabs(found) else None


def is_on_this_machine(host: Host) -> bool:
    return user_level.is_installed(host) or bool(program_of(host))


def missing_program_level(setup: Setup, program: str) -> Literal["problem", "note"]:
    """A program that is not installed is a loss only on a machine where a host would start it."""
    is_in_project = "/" in program and not os.path.isabs(program)
    hosts_run_here = not setup.in_ci and any(map(is_on_this_machine, setup.hosts))
    return "problem" if is_in_project or hosts_run_here else "note"
