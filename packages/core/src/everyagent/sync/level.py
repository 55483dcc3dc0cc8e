"""The same engine serves a project and a person. This is all that it asks about which one it has."""

from msgspec.structs import replace

from everyagent.config.schema import Config
from everyagent.hosts import catalog, user_level
from everyagent.hosts.schema.host import Host
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree


def is_personal(tree: Tree) -> bool:
    return isinstance(tree.store, Home)


def host(tree: Tree, host_id: str) -> Host:
    return tree.store.host(host_id) if isinstance(tree.store, Home) else catalog.find(host_id)


def every_host(tree: Tree) -> list[Host]:
    return [host(tree, host_id) for host_id in catalog.ids()]


def with_installed_hosts(tree: Tree, config: Config) -> Config:
    """A person's setup goes to every host that they have, besides those that they name."""
    installed = (
        [found.id for found in catalog.every() if user_level.is_installed(found)] if is_personal(tree) else []
    )
    return replace(config, hosts=tuple(sorted({*config.hosts, *installed})))
