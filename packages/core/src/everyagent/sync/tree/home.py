"""The files of a personal setup: the sources in our config folder, and the hosts' user-level files."""

import os
from functools import cached_property

from everyagent import project
from everyagent.hosts import catalog, user_level
from everyagent.hosts.schema.host import Host
from everyagent.sync.tree.stores import Disk

# A path in this store starts with one of these if it is not in our config folder.
HOME = "~"
ELSEWHERE = "~root"  # The root of the file system, for a host's folder that is outside the home folder.


class Home(Disk):
    """Unlike in a project, a symlink may lead anywhere, because dotfiles are often links."""

    is_repository = False

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._home = os.path.realpath(os.path.expanduser("~"))

    def locate(self, path: str) -> str:
        top, _, rest = path.partition("/")
        mounts = {HOME: self._home, ELSEWHERE: os.path.splitdrive(self._home)[0]}
        return f"{mounts[top]}/{rest}" if top in mounts else super().locate(path)

    def link_target(self, path: str) -> str:
        return self._store_path(self.locate(path))

    def link_text(self, path: str) -> bytes:
        return b""

    def listing(self) -> list[str]:
        found = self.walk("") if os.path.isdir(self.root) else []
        for path in self._host_paths:
            kind = self.kind(path)
            if kind == "folder":
                found += self.walk(path)
            elif kind:
                found.append(path)
        return found

    def ignored(self, paths: list[str]) -> set[str]:
        """The hosts' files belong to this machine, even if the sources are shared between machines."""
        return {path for path in paths if path.startswith(HOME)}

    def keeps_when_empty(self, folder: str) -> bool:
        """A host counts as installed if its folder exists, so that folder is never deleted."""
        return not folder or any(f"{kept}/".startswith(f"{folder}/") for kept in self._host_folders)

    def start_listing(self) -> None:
        """There is nothing to start, because git does not list a home folder."""

    def adapt_host(self, host: Host) -> Host:
        return user_level.at_user_level(host, self._store_path)

    def _store_path(self, absolute: str) -> str:
        """Converts an absolute path to a path in this store. This is the reverse of `locate`."""
        real = os.path.realpath(absolute)
        for top, name in (
            (self.root, ""),
            (self._home, f"{HOME}/"),
            (self.locate(ELSEWHERE), f"{ELSEWHERE}/"),
        ):
            if (below := project.inside(top, [real])) and real != top:
                return name + below[0]
        return ".."  # It is on another drive.

    @cached_property
    def _host_paths(self) -> set[str]:
        """The files and folders in which any host looks for user-level setup."""
        paths = []
        for host in map(self.adapt_host, catalog.every()):
            for feature in user_level.FEATURES:
                paths += [place.path for place in host.places(feature)]
            if host.events:
                paths += host.events.files
        return {path.partition("/{name}")[0] for path in paths if path}

    @cached_property
    def _host_folders(self) -> list[str]:
        return [
            HOME,
            *(self._store_path(user_level.folder_of(host.user)) for host in catalog.every() if host.user),
        ]
