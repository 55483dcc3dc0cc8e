"""What adopting a feature works from, and what it gives back."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from everyagent.config.schema import Config, Feature, item_name
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place
from everyagent.support.record import Record
from everyagent.sync.lockfile.entries import (
    HASH_PENDING,
    CreatedSource,
    Entry,
    FileEntry,
    Identity,
    KeyEntry,
    KeyPath,
    PartEntry,
    ReadOnlyOriginal,
    SavedOriginal,
)
from everyagent.sync.notes import Code, Note
from everyagent.sync.parts import digest_of
from everyagent.sync.paths import saved_file_path, saved_key_path
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

_BY_USE = ("write", "existing", "read", "overhear")


class Choices(Record, frozen=True):
    """The user's answers, from options or from prompts."""

    prefer: tuple[str, ...] = ()  # the hosts whose version wins a conflict
    picked: tuple[tuple[str, str], ...] = ()  # for single conflicts: the name, and the winner's path
    share: tuple[str, ...] = ()  # hosts' own instruction files to give to all hosts
    only_new: bool = (
        False  # As `sync` does, take only what a selected host reads, and nothing of other tools.
    )


class Adopted(Record, frozen=True):
    feature: Feature
    name: str


class Declared(Record, frozen=True):
    """Something to put into the config. A list is added to the list that is there."""

    key: KeyPath
    value: object


class Unshared(Record, frozen=True):
    """A piece of setup in a host's own place, and why the other hosts do not get it."""

    feature: Feature
    name: str
    path: str
    readers: tuple[str, ...]  # the hosts that read it there
    code: Code = "not-adopted"
    reason: str = "it is not shared yet"


Result = Entry | Note | Adopted | Declared | Unshared


class Adoption:
    """The state that the adopters of all features look at. They stage new sources in `tree`."""

    def __init__(self, tree: Tree, config: Config, entries: list[Entry], choices: Choices) -> None:
        self.tree, self.config, self.entries, self.choices = tree, config, entries, choices
        self.hosts = tree.catalog.every()  # all that we know, selected or not
        self._readers: dict[Feature, dict[tuple[str | None, str], tuple[str, ...]]] = {}

    @cached_property
    def whole_files(self) -> set[str]:
        """The files that we wrote or have adopted."""
        return {entry.path for entry in self.entries if isinstance(entry, FileEntry)}

    @cached_property
    def adopted_from(self) -> set[str]:
        """The files that a source was made from, and that we never edit."""
        return {entry.path for entry in self.entries if isinstance(entry, ReadOnlyOriginal)}

    @cached_property
    def identities(self) -> set[Identity]:
        return {entry.identity for entry in self.entries}

    def entries_for(self, path: str) -> list[Entry]:
        """The entries about one file, also those that name it through a link."""
        return self._entries_by_file.get(self.tree.real(path), [])

    @cached_property
    def _entries_by_file(self) -> dict[str | None, list[Entry]]:
        by_file: dict[str | None, list[Entry]] = {}
        for entry in self.entries:
            by_file.setdefault(self.tree.real(entry.path), []).append(entry)
        return by_file

    def hosts_with(self, feature: Feature) -> list[Host]:
        return [host for host in self.hosts if self.config.has(feature, host.id)]

    def readers(self, feature: Feature, place: Place) -> tuple[str, ...]:
        """The hosts that read a place, also through a link to its folder."""
        if feature not in self._readers:
            by_place = self._readers[feature] = {}
            for host in self.hosts:
                for real in {self._real_place(one) for one in host.places(feature)}:
                    by_place[real] = (*by_place.get(real, ()), host.id)
        return self._readers[feature].get(self._real_place(place), ())

    def places(self, feature: Feature, tools: Iterable[Host] = ()) -> list[tuple[Host, Place]]:
        """The places to look through. `tools` are other setup tools, described as if they were hosts."""
        if not self.choices.only_new:
            return list(places([*tools, *self.hosts_with(feature)], feature))
        pairs = places(self.hosts_with(feature), feature)
        return [(host, place) for host, place in pairs if self.is_wanted(self.readers(feature, place))]

    def is_wanted(self, readers: Iterable[str]) -> bool:
        """Whether this run adopts what these hosts read."""
        return not self.choices.only_new or not {*self.config.hosts}.isdisjoint(readers)

    def kept_to_host(
        self, feature: Feature, name: str, path: str, readers: tuple[str, ...]
    ) -> Unshared | None:
        """Describes the piece if the config says that it is not to be shared."""
        if item_name(feature, name) not in self.config.unshared:
            return None
        return Unshared(feature, name, path, readers, "unshared", "the config keeps it to its host")

    def owner_of(self, instruction_file: str) -> str:
        """A host that reads this instruction file; the one that it is named after, if there is one."""
        readers = [
            host.id
            for host in self.hosts
            if any(f"/{instruction_file}".endswith(f"/{name}") for name in host.instruction_files)
        ]
        return next((host_id for host_id in readers if host_id in instruction_file.lower()), readers[0])

    def new_real_path(self, path: str) -> str | None:
        """The file behind `path`, if it is the team's and we have not dealt with it yet."""
        real = self.tree.real(path)
        is_known = real in self.whole_files or real in self.adopted_from
        return real if self.tree.is_shared(path) and not is_known else None

    def _real_place(self, place: Place) -> tuple[str | None, str]:
        folder, _, rest = place.path.partition("/{name}")
        return self.tree.real(folder), rest


def places(hosts: Iterable[Host], feature: Feature) -> Iterator[tuple[Host, Place]]:
    """Each place once, with the host whose dialect it is."""
    pairs = [(host, place) for host in hosts for place in host.places(feature)]
    first: dict[str, tuple[Host, Place]] = {}
    for host, place in sorted(pairs, key=lambda pair: _BY_USE.index(pair[1].use)):
        first.setdefault(place.path, (host, place))
    return iter(first.values())


def claim(path: str, content: object, source: str, host_id: str, key: KeyPath = ()) -> PartEntry:
    """Records that a file or key of the user's follows `source` from that source's next change on."""
    entry = KeyEntry(path, key) if key else FileEntry(path)
    return replace(
        entry, hash=digest_of(content), source=source, source_hash=HASH_PENDING, adopted_from=host_id
    )


def origin(path: str, source: str, keyword: str = "") -> Entry:
    """Records that `source` was made from a file that we never edit. It is there while `keyword` is."""
    return ReadOnlyOriginal(path, source, keyword)


def write_source(tree: Tree, path: str, blob: Blob) -> Entry:
    tree.stage(path, blob)
    return CreatedSource(path, digest_of(blob))


def move_to_originals(tree: Tree, path: str, source: str) -> Entry:
    """Moves a file of the user's out of the hosts' sight. `remove --all` moves it back."""
    entry = copy_to_originals(tree, path, source)
    tree.stage(path, None)
    return entry


def copy_to_originals(tree: Tree, path: str, source: str) -> Entry:
    """Saves a file of the user's that is about to be replaced. `remove --all` puts it back."""
    tree.stage(saved_file_path(path), tree.read(path))
    return SavedOriginal(path, source)


def save_in_originals(tree: Tree, path: str, key: KeyPath, value: Table, source: str) -> Entry:
    """Saves the value of a key that is about to be replaced. `remove --all` puts it back."""
    saved = saved_key_path(path, key)
    tree.stage(saved, Blob(structured.write(b"", saved, value)))
    return SavedOriginal(path, source, key)
