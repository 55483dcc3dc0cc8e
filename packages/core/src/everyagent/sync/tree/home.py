"""A person's own setup: sources in our config folder, and targets wherever the hosts keep theirs."""

import os
from functools import cached_property

from everyagent import project
from everyagent.hosts import catalog, user_level
from everyagent.hosts.schema.host import Host
from everyagent.sync.tree.stores import Disk

# The top folders under which a tree sees the home folder, and the rest of the machine.
HOME, ELSEWHERE = "~", "~root"


class Home(Disk):
    """Links are followed anywhere, because dotfiles are usually links."""

    is_repository = False

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._home = os.path.realpath(os.path.expanduser("~"))

    def locate(self, path: str) -> str:
        top, _, rest = path.partition("/")
        mounts = {HOME: self._home, ELSEWHERE: os.path.splitdrive(self._home)[0]}
        return f"{mounts[top]}/{rest}" if top in mounts else super().locate(path)

    def link_target(self, path: str) -> str:
        return self._shortened(self.locate(path))

    def listing(self) -> list[str]:
        found = self.walk("") if os.path.isdir(self.root) else []
        for path in self._fixed_parts:
            found += self.walk(path) if self.kind(path) == "folder" else [path] * bool(self.kind(path))
        return found

    def ignored(self, paths: list[str]) -> set[str]:
        """The hosts' folders are this machine's, even where the sources are shared between machines."""
        return {path for path in paths if path.startswith(HOME)}

    def keeps_when_empty(self, folder: str) -> bool:
        """A host counts as installed by its folder, so that stays even when empty."""
        return not folder or any(f"{kept}/".startswith(f"{folder}/") for kept in self._host_folders)

    def start_listing(self) -> None:
        """No git is involved."""

    def adapt_host(self, host: Host) -> Host:
        return user_level.at_user_level(host, self._shortened)

    def _shortened(self, absolute: str) -> str:
        real = os.path.realpath(absolute)
        for top, name in (
            (self.root, ""),
            (self._home, f"{HOME}/"),
            (self.locate(ELSEWHERE), f"{ELSEWHERE}/"),
        ):
            if (below := project.inside(top, [real])) and real != top:
                return name + below[0]
        return ".."  # on another drive

    @cached_property
    def _fixed_parts(self) -> set[str]:
        hosts = [self.adapt_host(host) for host in catalog.every()]
        places = (spot for host in hosts for feature in user_level.FEATURES for spot in host.places(feature))
        hook_files = [path for host in hosts if host.events for path in host.events.files]
        return {
            path.partition("/{name}")[0] for path in [*(place.path for place in places), *hook_files] if path
        }

    @cached_property
    def _host_folders(self) -> list[str]:
        return [
            HOME,
            *(self._shortened(user_level.folder_of(host.user)) for host in catalog.every() if host.user),
        ]
