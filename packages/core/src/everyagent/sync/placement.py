"""Choosing the fewest places that give each host one item exactly once. Hosts read each other's files."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from everyagent.config.schema import Feature, item_name
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place, Setting
from everyagent.support.record import Record
from everyagent.sync.context import Context
from everyagent.sync.lockfile.entries import PartEntry
from everyagent.sync.notes import Code, Note
from everyagent.sync.targets import Delivery, Planned, from_setting

Location = tuple[str, tuple[str, ...]]  # a place's path and key
Problem = tuple[str, Code, str]  # the host, the code and the text of a note


class Choice(Record, frozen=True):
    """A place to write, in this host's dialect."""

    host: Host
    place: Place
    is_linked: bool = False  # for an original: a symlink leads to it, so it cannot be moved


class Request(Record, frozen=True):
    feature: Feature
    name: str
    audience: tuple[str, ...]  # empty for every host
    originals: tuple[Choice, ...] = ()  # where the user wrote it
    source: str = ""  # the source's own place, if hosts read it
    skipped_by: tuple[str, ...] = ()  # `place` fills this in from the config

    def is_for(self, host: Host) -> bool:
        return (not self.audience or host.id in self.audience) and host.id not in self.skipped_by


class Placement(Record, frozen=True):
    choices: tuple[Choice, ...]
    served: dict[str, tuple[str, ...]]  # by host: the paths of the places where it finds the item
    problems: tuple[Problem, ...]
    # By the path of a place: front matter that makes a host skip the file there, since it has another.
    skip_keys: dict[str, dict[str, Any]]
    skip_settings: tuple[Setting, ...]  # These do the same for a whole place.

    def readers_of(self, choice: Choice) -> list[str]:
        """The hosts that get the item from this place and from no other that they prefer."""
        return [host_id for host_id, paths in self.served.items() if paths[0] == choice.place.path]


Chosen = dict[Location, Choice | None]  # None for the source's own place


def place(context: Context, request: Request, objection: Callable[[Choice], str] = lambda _: "") -> Placement:
    """`objection` says why the item cannot be written to a place; it is empty if it can."""
    feature = request.feature
    request = replace(request, skipped_by=context.config.hosts_that_skip(item_name(feature, request.name)))
    wanting = [host for host in context.hosts(feature) if request.is_for(host)]
    chosen: Chosen = {(request.source, ()): None} if request.source else {}
    for original in request.originals:
        if request.is_for(original.host) and not objection(original):
            chosen.setdefault(_location(original.place), original)
    problems: list[Problem] = []
    # Hosts with the fewest options go first, so that the others can share their places.
    for host in sorted(wanting, key=lambda host: len(_understood(host, feature))):
        if _understood(host, feature) & chosen.keys():
            continue
        options = [(objection(choice), choice) for choice in _options(context, host, feature, wanting)]
        if usable := [choice for reason, choice in options if not reason]:
            chosen[_location(usable[0].place)] = usable[0]
        else:
            no_place = host.limits.get(feature, "the host has no place for them in a project")
            problems.append(
                (host.id, "unsupported", f"not delivered: {options[0][0] if options else no_place}")
            )
    _drop_duplicates(context, request, chosen, wanting)
    _add_for_outside_readers(request, chosen, wanting, objection)
    skipped = _places_to_skip(context, request, chosen)
    served = {host.id: paths for host in wanting if (paths := _found_in(host, feature, chosen))}
    problems += _side_effects(context, request, chosen, wanting, skipped)
    skip_keys = {one.path: one.skipped_with for one in skipped.values()}
    settings = tuple(place.skipped_by for _, place in _skipped_by_setting(request, chosen, wanting))
    return Placement(
        tuple(filter(None, chosen.values())),
        served,
        tuple(problems),
        skip_keys,
        tuple(filter(None, settings)),
    )


def report(placement: Placement, feature: str, name: str) -> Iterator[Planned]:
    """The deliveries and notes for one item, and the settings that its places need."""
    yield from (Delivery(host_id, feature, name, paths) for host_id, paths in placement.served.items())
    yield from (Note(code, host_id, feature, text, (name,)) for host_id, code, text in placement.problems)
    yield from (from_setting(need) for choice in placement.choices for need in choice.place.needs)
    yield from map(from_setting, placement.skip_settings)


def originals(
    context: Context, feature: Feature, source: str, path_in: Callable[..., str]
) -> Iterator[Choice]:
    """The places of the user's own files that `source` was adopted from."""
    for entry in context.adopted.get(source, ()):
        yield from original_place(context, feature, entry, path_in)


def original_place(
    context: Context, feature: Feature, entry: PartEntry, path_in: Callable[..., str]
) -> list[Choice]:
    """The place that holds an adopted file, if any. `path_in` gives the item's path in a place."""
    host = next((host for host in context.known if host.id == entry.adopted_from), None)
    if not host or not context.config.has(feature, host.id):
        return []
    for place in host.places(feature):
        path = path_in(place)
        if entry.path in (path, context.tree.real(path)):
            return [Choice(host, place, is_linked=path != entry.path)]
    return []


def _location(place: Place) -> Location:
    return place.path, place.key


def _read(host: Host, feature: Feature) -> set[Location]:
    return {_location(place) for place in host.places(feature)}


def _understood(host: Host, feature: Feature) -> set[Location]:
    return {_location(place) for place in host.places(feature) if place.use != "overhear"}


def _found_in(host: Host, feature: Feature, chosen: Chosen) -> tuple[str, ...]:
    places = host.places(feature)
    return tuple(place.path for place in places if _location(place) in chosen and place.use != "overhear")


def _options(context: Context, host: Host, feature: Feature, wanting: list[Host]) -> list[Choice]:
    """Where we may write for `host`. The places that disturb the fewest other hosts come first."""

    def disturbed_hosts(place: Place) -> int:
        readers = [other for other in context.selected if _location(place) in _read(other, feature)]
        return sum(
            other not in wanting or _location(place) not in _understood(other, feature) for other in readers
        )

    allowed = [
        place
        for place in host.places(feature)
        if place.use == "write" or (place.use == "existing" and context.tree.is_shared(place.path))
    ]
    return [Choice(host, place) for place in sorted(allowed, key=disturbed_hosts)]


def _drop_duplicates(context: Context, request: Request, chosen: Chosen, wanting: list[Host]) -> None:
    """Gives up each place that some host would see as a second copy, unless somebody depends on it."""
    feature = request.feature
    for location, choice in list(chosen.items()):
        if not choice:
            continue
        is_original = choice in request.originals
        if is_original and (_has_outside_readers(context, feature, location) or choice.is_linked):
            continue
        # Whoever read the user's own file, selected or not, must still get the item.
        hosts = context.known if is_original else wanting
        readers = [host for host in hosts if location in _read(host, feature) and request.is_for(host)]
        others = chosen.keys() - {location}
        is_duplicate = any(feature in host.repeats and _read(host, feature) & others for host in readers)
        if is_duplicate and all(_understood(host, feature) & others for host in [*readers, choice.host]):
            del chosen[location]


def _has_outside_readers(context: Context, feature: Feature, location: Location) -> bool:
    places = (place for host in context.known for place in host.places(feature))
    return any(place.outside_readers for place in places if _location(place) == location)


def _add_for_outside_readers(
    request: Request, chosen: Chosen, wanting: list[Host], objection: Callable[[Choice], str]
) -> None:
    """A host may be served from another's folder, but those who only read the host's own are not."""
    for host in wanting:
        places = [place for place in host.places(request.feature) if place.outside_readers]
        if places and not any(_location(place) in chosen for place in places):
            choice = Choice(host, places[0])
            if choice.place.use == "write" and not objection(choice):
                chosen[_location(choice.place)] = choice


def _skipped_by_setting(request: Request, chosen: Chosen, hosts: list[Host]) -> Iterator[tuple[Host, Place]]:
    """The chosen places that a setting keeps from a host, because it has the item from another."""
    for host in hosts:
        found = _understood(host, request.feature) & chosen.keys()
        for place in host.places(request.feature):
            if place.skipped_by and _location(place) in found and len(found) > 1:
                yield host, place


def _places_to_skip(context: Context, request: Request, chosen: Chosen) -> dict[str, Place]:
    """By host: a chosen place that it can be told to skip, because it has the item already or must not.

    We add no front matter to the user's own file. Of several other places, the host's last is skipped.
    """
    skipped = {}
    for host in context.known:
        for place in host.places(request.feature):
            choice = chosen.get(_location(place)) if place.skipped_with else None
            if choice and choice not in request.originals:
                has_other = _understood(host, request.feature) & chosen.keys() - {_location(place)}
                if has_other or not request.is_for(host):
                    skipped[host.id] = place
    return skipped


def _side_effects(
    context: Context, request: Request, chosen: Chosen, wanting: list[Host], skipped: dict[str, Place]
) -> Iterator[Problem]:
    """What selected hosts read although it was written for others."""
    by_setting = {host.id: place for host, place in _skipped_by_setting(request, chosen, wanting)}
    skipped = by_setting | skipped
    for host in context.selected:
        read = _read(host, request.feature) & chosen.keys()
        if host.id in skipped:
            read.remove(_location(skipped[host.id]))
        folders = sorted(path.partition("/{name}")[0] for path, _ in read)
        if not folders:
            continue
        if host not in wanting:
            yield (
                host.id,
                "read-anyway",
                f"not meant for this host, which reads it in {folders[0]} all the same",
            )
        elif not _understood(host, request.feature) & read:
            yield host.id, "read-anyway", f"the host still finds it in {folders[0]}, and may misread it there"
        elif len(folders) > 1 and request.feature in host.repeats:
            yield host.id, "twice", f"may arrive twice, because other hosts need both {' and '.join(folders)}"
