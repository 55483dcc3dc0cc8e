"""What planning a feature may look at."""

from everyagent.config.schema import Config, Feature
from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record
from everyagent.sync.lockfile.entries import (
    FOUND_IDENTICAL,
    Entry,
    FileEntry,
    KeyEntry,
    PartEntry,
    ReadOnlyOriginal,
    SavedOriginal,
)
from everyagent.sync.tree.staging import Tree


class Context(Record, frozen=True):
    tree: Tree
    config: Config
    known: tuple[Host, ...]  # every host, selected or not
    selected: tuple[Host, ...]
    generated: frozenset[str]  # the whole files that we wrote
    generated_keys: frozenset[tuple[str, tuple[str, ...]]]  # the same for keys, each with its file
    copied_sources: frozenset[str]  # the sources that something was written from
    adopted: dict[str, list[PartEntry]]  # by source: the user's originals, which we keep up to date
    found_identical: frozenset[str]  # the files that the user already had as we would write them

    def hosts(self, feature: Feature) -> list[Host]:
        """The selected hosts for which the feature is on."""
        return [host for host in self.selected if self.config.has(feature, host.id)]

    def is_hand_written(self, path: str) -> bool:
        return self.tree.real(path) not in self.generated and self.tree.is_shared(path)

    def originals_of(self, source: str) -> list[str]:
        return [entry.path for entry in self.adopted.get(source, ())]


def make_context(tree: Tree, config: Config, entries: list[Entry]) -> Context:
    adopted: dict[str, list[PartEntry]] = {}
    files, keys = set(), set()
    for entry in entries:
        if isinstance(entry, PartEntry) and entry.is_adopted_original:
            if tree.read(entry.path):
                adopted.setdefault(entry.source, []).append(entry)
        elif isinstance(entry, FileEntry):
            files.add(entry.path)
        elif isinstance(entry, KeyEntry):
            keys.add((entry.path, entry.key))
    copied = frozenset(
        entry.source for entry in entries if isinstance(entry, PartEntry | SavedOriginal | ReadOnlyOriginal)
    )
    known = tuple(tree.catalog.every())
    selected = tuple(host for host in known if host.id in config.hosts)
    identical = frozenset(
        entry.path
        for entry in entries
        if isinstance(entry, FileEntry) and entry.adopted_from == FOUND_IDENTICAL
    )
    return Context(
        tree, config, known, selected, frozenset(files), frozenset(keys), copied, adopted, identical
    )
