"""Looking through the hosts' own places for what is not yet ours."""

from collections.abc import Iterable, Iterator

from everyagent.config.schema import Feature
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place
from everyagent.support.record import Record
from everyagent.sync.lockfile import UNSEEN, Entry, Kind
from everyagent.sync.parts import digest_of
from everyagent.sync.targets import KeyPath, Note
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

_BY_USE = ("write", "existing", "read", "overhear")


class Adopted(Record, frozen=True):
    feature: Feature
    name: str


class Declared(Record, frozen=True):
    """Something to put into the config. A list is added to the list that is there."""

    key: KeyPath
    value: object


Result = Entry | Note | Adopted | Declared


def places(hosts: Iterable[Host], feature: Feature) -> Iterator[tuple[Host, Place]]:
    """Each place once, with the host whose dialect it is."""
    pairs = [(host, place) for host in hosts for place in host.places(feature)]
    first: dict[str, tuple[Host, Place]] = {}
    for host, place in sorted(pairs, key=lambda pair: _BY_USE.index(pair[1].use)):
        first.setdefault(place.path, (host, place))
    return iter(first.values())


def is_original(tree: Tree, path: str, owned: set[str]) -> bool:
    """A link is not: it leads to something that is adopted in its own place, or is not the project's."""
    return path not in owned and tree.real(path) == path and tree.is_shared(path)


def claim(path: str, content: object, source: str, host_id: str, key: KeyPath = ()) -> Entry:
    kind: Kind = "key" if key else "file"
    return Entry(path, kind, key, digest_of(content), source, UNSEEN, host_id)


def origin(path: str, source: str, telltale: str) -> Entry:
    return Entry(path, "origin", (telltale,), source=source)


def write_source(tree: Tree, path: str, blob: Blob) -> Entry:
    tree.stage(path, blob)
    return Entry(path, "source", hash=digest_of(blob))


def conflict(feature: Feature, name: str, paths: Iterable[str]) -> Note:
    text = f"conflict: it differs between {' and '.join(paths)}; each host keeps its own"
    return Note("", feature, text, names=(name,))


def left_alone(feature: Feature, where: str, reason: object) -> Note:
    return Note("", feature, f"not adopted: {reason}", names=(where,))
