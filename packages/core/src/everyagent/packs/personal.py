"""What the `pack` commands do at user level."""

from collections.abc import Callable

from msgspec.structs import replace

from everyagent.packs import activation, contents, store
from everyagent.packs.contents import Contents
from everyagent.packs.sources import Origin
from everyagent.packs.store import Pack, Projection, State
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.record import Record


class Switched(Record, frozen=True):
    before: Projection
    after: Projection
    fetched: dict[str, Contents] = {}


def installed() -> dict[str, Pack]:
    return store.manifest(store.read_state().active.generation).packs


def generations() -> list[str]:
    """Those that are kept: the active one, then the newest."""
    state = store.read_state()
    return [
        one
        for one in dict.fromkeys([state.active.generation, *reversed(state.history)])
        if one and store.has(one)
    ]


def add(name: str, origin: Origin, hosts: tuple[str, ...]) -> Switched:
    return _change(
        lambda packs: {name: joined(name, origin, packs[name].origin if name in packs else None)}, hosts
    )


def update(names: tuple[str, ...], ref: str) -> Switched:
    def origins(packs: dict[str, Pack]) -> dict[str, Origin | None]:
        return {
            n: replace(packs[n].origin, ref=ref or packs[n].origin.ref) for n in known(names, list(packs))
        }

    return _change(origins)


def remove(names: tuple[str, ...]) -> Switched:
    return _change(lambda packs: dict.fromkeys(known(names, list(packs))))


def rollback(generation: str) -> Switched:
    """To the places of the last switch, so that it needs no descriptor and no network."""
    with activation.turn() as state:
        earlier = state.history[: state.history.index(state.active.generation)] if state.history else ()
        kept = [one for one in (state.history if generation else earlier) if store.has(one)]
        if not (candidates := [one for one in kept if one.startswith(generation)]):
            raise UserError(
                f"There is no {generation or 'earlier'} generation. `everyagent pack list` shows those kept."
            )
        wanted = replace(state.active, generation=candidates[-1])
        activation.activate(state, wanted, state.history)
        return Switched(state.active, wanted)


def collect(keep: int) -> list[str]:
    """Deletes all generations but the active one and the `keep` newest others."""
    with activation.turn():
        return store.sweep({*generations()[: keep + 1]})


def known(names: tuple[str, ...], packs: list[str]) -> list[str]:
    if not packs:
        raise UserError("There are no packs. Add one with `everyagent pack add SOURCE`.")
    for name in (name for name in names if name not in packs):
        raise UserError(f"There is no pack {name!r}. {did_you_mean(name, packs)}")
    return list(names) or packs


def joined(name: str, origin: Origin, earlier: Origin | None) -> Origin:
    """Adding from the same source again adds to the skills that were picked."""
    if (
        earlier
        and earlier.source
        and (earlier.source, earlier.subfolder) != (origin.source, origin.subfolder)
    ):
        raise UserError(f"The pack {name!r} comes from {earlier.source}. Give this one another --name.")
    if not earlier or not origin.picked:
        return origin
    return replace(origin, picked=tuple(sorted({*earlier.picked, *origin.picked})) if earlier.picked else ())


def _change(
    origins: Callable[[dict[str, Pack]], dict[str, Origin | None]], hosts: tuple[str, ...] = ()
) -> Switched:
    """`origins` gives the packs to fetch, and None for those to remove."""
    from everyagent.packs import install_dirs

    with activation.turn() as state:
        current = store.manifest(state.active.generation).packs
        changes = origins(current)
        fetched = {name: contents.fetch(origin) for name, origin in changes.items() if origin}
        packs = {name: pack for name, pack in current.items() if name not in changes}
        packs |= {name: store.keep(found) for name, found in fetched.items()}
        _check_names(packs)
        named = tuple(sorted({*state.hosts, *hosts}))
        places = install_dirs.choose(named) if fetched else state.active.spots
        wanted = Projection(store.publish(packs), places) if packs else Projection()
        activation.activate(replace(state, hosts=named), wanted, _with(wanted.generation, state))
        return Switched(state.active, wanted, fetched)


def _with(generation: str, state: State) -> tuple[str, ...]:
    """The generation that is left becomes the one that `rollback` returns to."""
    latest = dict.fromkeys(filter(None, (state.active.generation, generation)))
    return (*(one for one in state.history if one not in latest), *latest)


def _check_names(packs: dict[str, Pack]) -> None:
    owners: dict[str, str] = {}
    for name, pack in packs.items():
        for skill in pack.skills:
            if (other := owners.setdefault(skill.casefold(), name)) != name:
                raise UserError(
                    f"The packs {other!r} and {name!r} both have {skill!r}. Pick others with --skill."
                )
