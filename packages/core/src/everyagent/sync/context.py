"""What planning a feature may look at."""

from everyagent.config.schema import Config, Feature
from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record
from everyagent.sync.lockfile import Entry
from everyagent.sync.tree.staging import Tree


class Context(Record, frozen=True):
    tree: Tree
    config: Config
    selected: tuple[Host, ...]
    generated: frozenset[str]  # the whole files that are ours
    adopted: dict[str, list[Entry]]  # by source: the user's originals that we keep up to date

    def hosts(self, feature: Feature) -> list[Host]:
        return [host for host in self.selected if self.config.has(feature, host.id)]
