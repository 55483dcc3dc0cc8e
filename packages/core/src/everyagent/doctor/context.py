"""What a check may look at: the project as it is, its plan, and the user's own files."""

import glob
import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from everyagent.config.schema import Config
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.hosts import user_level
from everyagent.hosts.schema.doctor import Approval
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place, Setting
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.sync import engine
from everyagent.sync.engine import Outcome
from everyagent.sync.inventory.collect import take_inventory
from everyagent.sync.inventory.model import Inventory
from everyagent.sync.levels import read_config
from everyagent.sync.lockfile.entries import PartEntry
from everyagent.sync.paths import SKILL_FILE
from everyagent.sync.targets import File
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

# With one of these codes, the inventory says that a planned file could not be written.
_NOT_WRITTEN = ("own-version", "unreadable", "link-outside")


class Setup:
    """A read-only view of the agent setup. It caches what it reads, so it is for one thread only.

    `folder` is the folder in which the hosts are started, relative to `root`. With `in_ci`, no host runs
    on this machine, so the files in the user's home count as absent.
    """

    def __init__(self, root: str, folder: str = ".", *, in_ci: bool = False) -> None:
        self.root = root
        self.folder = folder
        self.in_ci = in_ci
        self.disk = Disk(root)
        self.tree = Tree(self.disk)

    @cached_property
    def config(self) -> Config:
        return read_config(self.tree)

    @cached_property
    def outcome(self) -> Outcome:
        """What `sync` would do. Its `tree` is the project as it would be afterwards."""
        return engine.stage(Tree(self.disk), checking=True)

    @cached_property
    def inventory(self) -> Inventory:
        return take_inventory(self.outcome)

    @cached_property
    def planned_files(self) -> set[str]:
        return {target.path for target in self.outcome.plan.targets if isinstance(target, File)}

    @property
    def hosts(self) -> list[Host]:
        """The selected hosts."""
        return [self.tree.catalog.find(host_id) for host_id in self.config.hosts]

    def runs_here(self, host: Host) -> bool:
        """Whether somebody seems to use the host on this machine."""
        return not self.in_ci and (user_level.is_installed(host) or bool(find_program(host)))

    def delivered(self, host: Host, feature: str) -> list[str]:
        """Returns the names of the pieces of one feature that the plan gives to the host."""
        return self._deliveries.get((host.id, feature), [])

    def in_use(self, host: Host, features: Iterable[str]) -> tuple[str, ...]:
        """Returns those of `features` of which the host gets anything."""
        return tuple(feature for feature in features if self.delivered(host, feature))

    def data(self, host: Host, path: str) -> bytes:
        """Reads a file in the project or in the user's home. A missing file is empty."""
        if not is_user_path(path):
            return self.tree.data(path)
        file = Path(locate(host, path))
        return file.read_bytes() if not self.in_ci and file.is_file() else b""

    def table(self, host: Host, path: str) -> Table:
        """Parses a config file.

        A project's file that does not parse counts as empty, because the check `config` reports it.
        """
        if is_user_path(path):
            return structured.read(self.data(host, path), locate(host, path))
        with suppress(UserError):
            return structured.read(self.data(host, path), path)
        return {}

    def value(self, host: Host, path: str, key: tuple[str, ...]) -> Any:
        """Returns the value of a key in a config file, or None if it is not set."""
        return structured.lookup(self.table(host, path), key)

    def first_value(self, host: Host, paths: Iterable[str], key: tuple[str, ...]) -> tuple[str, Any]:
        """Returns the first of `paths` that sets `key`, and the value there."""
        for path in paths:
            if (value := self.value(host, path, key)) is not None:
                return locate(host, path), value
        return "", None

    def strings(self, host: Host, path: str, key: tuple[str, ...]) -> list[str]:
        """Returns the strings at a key that holds either one string or a list."""
        return [item for item in as_list(self.value(host, path, key)) if isinstance(item, str)]

    def has_setting(self, host: Host, setting: Setting) -> bool:
        return bool(self.value(host, setting.path, setting.key) == setting.value)

    def is_waived(self, host: Host, approval: Approval) -> bool:
        """Whether the user has told the host not to ask for this approval."""
        if any(os.environ.get(name) == value for name, value in approval.variables.items()):
            return True
        return any(self.has_setting(host, setting) for setting in approval.waived_by)

    def glob(self, host: Host, *patterns: str) -> list[str]:
        """Returns the paths that match. The name of the host's own folder is never taken for a pattern."""
        paths = []
        for pattern in patterns:
            folder = ""
            if is_user_path(pattern):
                top, _, pattern = pattern.partition("/")
                folder = f"{locate(host, top)}/"
            names = glob.glob(pattern, root_dir=os.path.join(self.root, folder), include_hidden=True)
            paths += sorted(folder + name.replace(os.sep, "/") for name in names)
        return paths

    def files(self, place: Place) -> list[str]:
        """Returns the project's files in a place, including ignored ones. For a skill, only its SKILL.md."""
        folder, has_name, ending = place.path.partition("/{name}")
        real = self.tree.real(folder)
        if not has_name or not real or self.disk.kind(real) != "folder":
            return [place.path] if self.tree.read(place.path) else []
        paths = set(self.tree.under(folder))
        paths.update(folder + path.removeprefix(real) for path in self.disk.walk(real))
        ending = ending or f"/{SKILL_FILE}"
        return sorted(path for path in paths if path.endswith(ending) and self.tree.read(path))

    def source_of(self, path: str) -> str:
        """Returns the source that a host's file is kept in step with, or the path itself if it has none."""
        for entry in self.outcome.entries:
            if isinstance(entry, PartEntry) and entry.path == path and entry.source:
                return entry.source
        return path

    def missing_program_level(self, program: str) -> Literal["problem", "note"]:
        """A missing program is a loss if it should have been committed, or if a host here would start it."""
        if "/" in program and not os.path.isabs(program):
            path = posixpath.normpath(program)
            if self.tree.real(path) and not self.tree.ignored({path}):
                return "problem"
        return "problem" if any(map(self.runs_here, self.hosts)) else "note"

    @cached_property
    def _deliveries(self) -> dict[tuple[str, str], list[str]]:
        not_written = {
            (host_id, item.feature, item.name)
            for item in self.inventory.items
            for host_id, state in item.hosts.items()
            if item.is_source and state.code in _NOT_WRITTEN
        }
        names: dict[tuple[str, str], list[str]] = {}
        for delivery in self.outcome.plan.deliveries:
            if delivery.feature == "instructions" and delivery.places:
                continue  # This is imported text, which reaches the host as a rule.
            if (delivery.host, delivery.feature, delivery.name) not in not_written:
                names.setdefault((delivery.host, delivery.feature), []).append(delivery.name)
        return names


def is_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def is_user_path(path: str) -> bool:
    """Whether a path is outside the project, in the user's own setup."""
    return path.startswith(("~", "{folder}", "{config}")) or os.path.isabs(path)


def locate(host: Host, path: str) -> str:
    """Makes a path in the user's setup absolute. A path in the project stays as it is."""
    if not is_user_path(path):
        return path
    return user_level.locate(host.user, path) if host.user else os.path.expanduser(path)


def find_program(host: Host) -> str | None:
    """Finds the host on the PATH, but not in a relative folder, where a cloned repository could put it."""
    found = programs.find(host.run.program) if host.run else None
    return found if found and os.path.isabs(found) else None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
