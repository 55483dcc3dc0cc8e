"""The fewest user-level skill folders that give each host each skill once."""

import os

from msgspec.structs import replace

from everyagent import project
from everyagent.hosts.schema.host import Host
from everyagent.packs import store
from everyagent.packs.store import Spot
from everyagent.support.errors import UserError
from everyagent.sync import engine, level, placement
from everyagent.sync.context import Context
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree


def choose(named: tuple[str, ...]) -> dict[str, Spot]:
    home = Home(project.user_root())
    tree = Tree(home)
    config = engine.read_config(tree)
    config = level.with_installed_hosts(tree, replace(config, hosts=(*config.hosts, *named)))
    context = Context(tree, config, tuple(map(home.host, config.hosts)), frozenset(), {})
    chosen = placement.place(context, placement.Request("skills", ())).choices
    if not chosen:
        raise UserError("No host that takes skills has a config folder here. Name one with --host.")

    def folder(template: str) -> str:
        return os.path.normpath(home.locate(template.removesuffix("/{name}")))

    spots = {}
    for template in (choice.place.path for choice in chosen):
        readers = [host for host in context.hosts("skills") if _reads(host, template)]
        users = [host.user for host in readers if host.user]
        needs_copy = not store.can_link() or any(user.real_skill_folders for user in users)
        others = {folder(place.path) for host in readers for place in host.skills} - {folder(template)}
        spots[folder(template)] = Spot(
            "copy" if needs_copy else "link", max(user.skill_meta for user in users), (*sorted(others),)
        )
    return spots


def _reads(host: Host, template: str) -> bool:
    return any(place.path == template and place.use != "overhear" for place in host.skills)
