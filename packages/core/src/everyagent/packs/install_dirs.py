"""Choosing the fewest user-level folders from which each host reads each skill exactly once."""

import os

from msgspec.structs import replace

from everyagent import project
from everyagent.hosts.schema.host import Host
from everyagent.packs import store
from everyagent.packs.store import InstallDir
from everyagent.support.errors import UserError
from everyagent.sync import placement
from everyagent.sync.context import make_context
from everyagent.sync.levels import effective_config
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree


def choose(extra_hosts: tuple[str, ...]) -> dict[str, InstallDir]:
    """Returns the folders by path, for the hosts on this machine and `extra_hosts`."""
    home = Home(project.user_root())
    tree = Tree(home)
    config = effective_config(tree)
    context = make_context(tree, replace(config, hosts=(*config.hosts, *extra_hosts)), [])
    chosen = placement.place(context, placement.Request("skills", "", ())).choices
    if not chosen:
        raise UserError("No host that takes skills has a config folder here. Name one with --host.")

    def locate(template: str) -> str:
        return os.path.normpath(home.locate(template.removesuffix("/{name}")))

    folders = {}
    for choice in chosen:
        template = choice.place.path
        readers = [host for host in context.hosts("skills") if _reads(host, template)]
        user_levels = [host.user for host in readers if host.user]
        needs_copy = not store.can_link() or any(user.real_skill_folders for user in user_levels)
        read_folders = {locate(place.path) for host in readers for place in host.skills}
        folders[locate(template)] = InstallDir(
            mode="copy" if needs_copy else "link",
            meta_file=max(user.skill_meta for user in user_levels),  # Empty unless a host needs one.
            also_read=tuple(sorted(read_folders - {locate(template)})),
        )
    return folders


def _reads(host: Host, template: str) -> bool:
    return any(place.path == template and place.use != "overhear" for place in host.skills)
