"""Choosing the fewest places that give each host one item exactly once. Hosts read each other's files."""

from collections.abc import Callable, Iterable, Iterator

from everyagent.config.schema import Feature
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place
from everyagent.support.record import Record
from everyagent.sync import level
from everyagent.sync.context import Context
from everyagent.sync.targets import Delivery, Note, Planned, from_setting

Location = tuple[str, tuple[str, ...]]


class Choice(Record, frozen=True):
    """A place to write, in this host's dialect."""

    host: Host
    place: Place


class Request(Record, frozen=True):
    feature: Feature
    audience: tuple[str, ...]  # empty for every host
    originals: tuple[Choice, ...] = ()  # where the user wrote it
    source: str = ""  # the source's own place, if hosts read it


class Placement(Record, frozen=True):
    choices: tuple[Choice, ...]
    served: tuple[str, ...]
    problems: tuple[tuple[str, str], ...]  # the host, and what is wrong


def place(context: Context, request: Request, objection: Callable[[Choice], str] = lambda _: "") -> Placement:
    """`objection` says why the item cannot be written to a place; nothing if it can."""
    feature = request.feature
    wanting = [host for host in context.hosts(feature) if host.id in (request.audience or (host.id,))]
    chosen: dict[Location, Choice | None] = {(request.source, ()): None} if request.source else {}
    for original in request.originals:
        if original.host.id in (request.audience or (original.host.id,)) and not objection(original):
            chosen.setdefault(_location(original.place), original)
    problems = []
    # Hosts with the fewest options go first, so that the others can share their places.
    for host in sorted(wanting, key=lambda host: len(_understood(host, feature))):
        if not _understood(host, feature) & chosen.keys():
            options = [(objection(choice), choice) for choice in _options(context, host, feature, wanting)]
            if usable := [choice for reason, choice in options if not reason]:
                chosen[_location(usable[0].place)] = usable[0]
            else:
                problems.append(
                    (host.id, f"not delivered: {options[0][0] if options else _limit(host, feature)}")
                )
    _drop_repeats(chosen, wanting, feature)
    served = tuple(host.id for host in wanting if _understood(host, feature) & chosen.keys())
    problems += _side_effects(context, request, chosen, wanting)
    return Placement(tuple(filter(None, chosen.values())), served, tuple(problems))


def report(placement: Placement, feature: Feature, name: str) -> Iterator[Planned]:
    yield from (Delivery(host_id, feature, name) for host_id in placement.served)
    yield from (Note(host_id, feature, problem, names=(name,)) for host_id, problem in placement.problems)
    yield from (from_setting(need) for choice in placement.choices for need in choice.place.needs)


def originals(
    context: Context, feature: Feature, source: str, path_in: Callable[..., str]
) -> Iterator[Choice]:
    """The places of the user's own files that `source` was adopted from."""
    for entry in context.adopted.get(source, ()):
        if entry.adopted in catalog.ids() and context.config.has(feature, entry.adopted):
            host = level.host(context.tree, entry.adopted)
            yield from [Choice(host, spot) for spot in host.places(feature) if path_in(spot) == entry.path][
                :1
            ]


def _location(spot: Place) -> Location:
    return spot.path, spot.key


def _seen(host: Host, feature: Feature) -> set[Location]:
    return {_location(spot) for spot in host.places(feature)}


def _understood(host: Host, feature: Feature) -> set[Location]:
    return {_location(spot) for spot in host.places(feature) if spot.use != "overhear"}


def _options(context: Context, host: Host, feature: Feature, wanting: list[Host]) -> list[Choice]:
    """Where we may write for `host`; first the places that trouble the fewest other hosts."""

    def troubled(spot: Place) -> int:
        readers = [other for other in context.selected if _location(spot) in _seen(other, feature)]
        return sum(
            other not in wanting or _location(spot) not in _understood(other, feature) for other in readers
        )

    spots = host.places(feature)
    allowed = [
        s for s in spots if s.use == "write" or (s.use == "existing" and context.tree.is_shared(s.path))
    ]
    return [Choice(host, spot) for spot in sorted(allowed, key=troubled)]


def _drop_repeats(chosen: dict[Location, Choice | None], wanting: list[Host], feature: Feature) -> None:
    """Gives up a place that some host would see as a second copy, if nobody depends on it."""
    for location, choice in list(chosen.items()):
        others = chosen.keys() - {location}
        readers = [host for host in wanting if location in _seen(host, feature)]
        repeated = any(feature in host.repeats and _seen(host, feature) & others for host in readers)
        if (
            choice
            and repeated
            and all(_understood(host, feature) & others for host in [*readers, choice.host])
        ):
            del chosen[location]


def _side_effects(
    context: Context, request: Request, chosen: Iterable[Location], wanting: list[Host]
) -> Iterator[tuple[str, str]]:
    for host in context.selected:
        seen = sorted(path.partition("/{name}")[0] for path, _ in _seen(host, request.feature) & {*chosen})
        if seen and host not in wanting:
            yield host.id, f"not meant for this host, which reads it in {seen[0]} all the same"
        elif seen and not _understood(host, request.feature) & {*chosen}:
            yield host.id, f"the host still finds it in {seen[0]}, and may misread it there"
        elif len(seen) > 1 and request.feature in host.repeats:
            yield host.id, f"may arrive twice, because other hosts need both {' and '.join(seen)}"


def _limit(host: Host, feature: Feature) -> str:
    return host.limits.get(feature, "the host has no place for them in a project")
