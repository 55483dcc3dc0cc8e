"""Where a host's plugin comes from and goes to, on this machine."""

import os
from importlib.util import find_spec

from msgspec.structs import replace

from everyagent.hosts import catalog, user_level
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Setting
from everyagent.hosts.schema.plugin import FOLDER, Command, Plugin
from everyagent.hosts.schema.user import User
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.targets import Target, from_setting


class Site(Record, frozen=True):
    host: Host
    plugin: Plugin
    user: User

    @property
    def is_in_process(self) -> bool:
        """Whether the host shares our Python, where it finds the package by itself."""
        return bool(self.plugin.module and find_spec(self.plugin.module))

    @property
    def folder(self) -> str:
        return self.locate(FOLDER if self.is_in_process else self.plugin.folder)

    @property
    def receipt(self) -> str:
        return self.locate("{folder}/everyagent-plugin.json")

    @property
    def package(self) -> str | None:
        """The folder of the host's package, if that is installed."""
        spec = find_spec(f"everyagent_{self.host.id}")
        return os.path.dirname(spec.origin) if spec and spec.origin else None

    @property
    def is_available(self) -> bool:
        return bool(self.package or not self.plugin.manifests)

    def locate(self, path: str) -> str:
        is_outside = path.startswith(("~", "{"))
        return os.path.normpath(user_level.locate(self.user, path) if is_outside else f"{self.folder}/{path}")

    def target(self, setting: Setting) -> Target:
        return from_setting(replace(setting, path=self.locate(setting.path)))

    def filled(self, command: Command) -> list[str]:
        return [word.replace("{plugin}", self.folder) for word in command]


def every() -> list[Site]:
    return [Site(host, host.plugin, host.user) for host in catalog.every() if host.plugin and host.user]


def find(host_id: str) -> Site:
    sites = {site.host.id: site for site in every()}
    if host_id not in sites:
        raise UserError(f"There is no plugin for {host_id}. These hosts have one: {', '.join(sites)}.")
    return sites[host_id]
