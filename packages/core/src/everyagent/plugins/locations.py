"""The hosts that have a plugin, and the plugins' paths on this machine."""

import os
from importlib.util import find_spec

from msgspec.structs import replace

from everyagent.hosts import catalog, user_level
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Setting
from everyagent.hosts.schema.plugin import Command, Plugin
from everyagent.hosts.schema.user import User
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.targets import Target, from_setting


class HostPlugin(Record, frozen=True):
    host: Host
    descriptor: Plugin  # the `[plugin]` table of the host's descriptor
    user: User  # its `[user]` table

    @property
    def folder(self) -> str:
        return self.locate(self.descriptor.folder)

    @property
    def receipt_file(self) -> str:
        return self.locate("{folder}/everyagent-plugin.json")

    @property
    def has_host_package(self) -> bool:
        return find_spec(f"everyagent_{self.host.id}") is not None

    def locate(self, path: str) -> str:
        """Resolves a descriptor's path. One without a leading `~` or `{...}` is in the plugin's folder."""
        if path.startswith(("~", "{")):
            return os.path.normpath(user_level.locate(self.user, path))
        return os.path.normpath(f"{self.folder}/{path}")

    def target(self, setting: Setting) -> Target:
        return from_setting(replace(setting, path=self.locate(setting.path)))

    def fill_in(self, command: Command) -> list[str]:
        return [word.replace("{plugin}", self.folder) for word in command]


def every() -> list[HostPlugin]:
    return [HostPlugin(host, host.plugin, host.user) for host in catalog.every() if host.plugin and host.user]


def find(host_id: str) -> HostPlugin:
    plugins = {plugin.host.id: plugin for plugin in every()}
    if host_id not in plugins:
        raise UserError(f"There is no plugin for {host_id}. These hosts have one: {', '.join(plugins)}.")
    return plugins[host_id]
