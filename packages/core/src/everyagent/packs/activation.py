"""Making a generation the active one: check everything, switch once, then bring the copies along."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from everyagent import project
from everyagent.packs import folders, store, targets
from everyagent.packs.store import Projection, State
from everyagent.packs.targets import Target
from everyagent.support.errors import UserError, counted
from everyagent.support.record import Record
from everyagent.sync.apply import exclusively, leave_no_trace
from everyagent.sync.tree.home import Home

MOST_NAMED = 10


class Fault(Record, frozen=True):
    path: str
    problem: str


@contextmanager
def turn() -> Iterator[State]:
    """Waits for any other run, and finishes a switch that was killed."""
    with exclusively(Home(project.user_root())):
        os.makedirs(store.path(), exist_ok=True)
        try:
            _finish(store.read_state())
            yield store.read_state()
        finally:
            folders.delete(store.path("drafts"))
            if not store.read_state().history:
                store.delete()
    if not os.path.exists(store.path()):
        leave_no_trace(project.user_root())


def activate(state: State, wanted: Projection, history: tuple[str, ...]) -> None:
    if faults := list(_obstacles(state, wanted)):
        lines = "".join(f"\n  {fault.path}: {fault.problem}" for fault in faults[:MOST_NAMED])
        remedy = "Move your own skills away; `everyagent doctor --fix` repairs ours."
        raise UserError(f"Nothing was changed, because of {counted(len(faults), 'fault')}:{lines}\n{remedy}")
    made = {*state.made, *(folder for spot in wanted.spots for folder in _missing(spot))}
    state = replace(state, active=wanted, leaving=state.active, history=history, made=tuple(sorted(made)))
    store.write_state(state)
    _finish(state)


def verify() -> list[Fault]:
    """Every target against its generation, and the generation against its hashes."""
    state = store.read_state()
    if not (generation := state.active.generation):
        return []
    found = [Fault(store.path("state.json"), "a switch was left unfinished")] if state.leaving else []
    if store.can_link() and folders.link_at(store.path("active")) != _active_link(generation):
        found.append(Fault(store.path("active"), "it does not lead to the active generation"))
    found += _damage(generation, store.manifest(generation).skills)
    checked = (
        (path, targets.fault(t, state.history, thorough=True)) for path, t in targets.of(state.active).items()
    )
    return found + [Fault(path, problem) for path, problem in checked if problem]


def repair() -> list[Fault]:
    """Returns what it mended. Whatever stood in a target's place is kept in the store's `backups`."""
    before = verify()
    with turn() as state:
        aside = store.path("backups", time.strftime("%Y%m%d-%H%M%S"))
        for number, target in enumerate(targets.of(state.active).values()):
            if targets.fault(target, state.history, thorough=True) not in ("", "missing"):
                os.makedirs(aside, exist_ok=True)
                shutil.move(target.path, os.path.join(aside, f"{number}-{target.name}"))
        if state.active.generation:
            store.publish(store.manifest(state.active.generation).packs)
            activate(state, state.active, state.history)
    remaining = verify()
    return [fault for fault in before if fault not in remaining]


def _obstacles(state: State, wanted: Projection) -> Iterator[Fault]:
    old, new = targets.of(state.active), targets.of(wanted)
    for path, target in old.items():
        # Only what is about to be replaced needs its every byte checked.
        problem = targets.fault(target, state.history, thorough=not _same(target, new.get(path)))
        yield from [Fault(path, problem)] if problem not in ("", "missing") else []
    for target in (target for path, target in new.items() if path not in old):
        places = (target.path, *(os.path.join(folder, target.name) for folder in target.spot.neighbours))
        for path in (path for path in places if path not in old and os.path.lexists(path)):
            yield Fault(path, "a skill of your own has this name")
    known = store.manifest(state.active.generation).skills
    fresh = {
        name: hashed
        for name, hashed in store.manifest(wanted.generation).skills.items()
        if known.get(name) != hashed
    }
    yield from _damage(wanted.generation, fresh) if wanted.generation else ()


def _damage(generation: str, skills: dict[str, str]) -> Iterator[Fault]:
    yield from (Fault(link, "it resolves outside the store") for link in store.stray_links(generation))
    for name, hashed in skills.items():
        if not store.is_whole(name, hashed):
            yield Fault(
                store.skill_path(name, hashed),
                "changed in the store; `everyagent pack update` fetches it again",
            )


def _finish(state: State) -> None:
    if state.leaving is None:
        return
    generation = state.active.generation
    old, new = targets.of(state.leaving), targets.of(state.active)
    for path, target in old.items():
        if path not in new and not targets.fault(target, state.history, thorough=False):
            folders.discard(path, target.drafts)
    if generation and store.can_link():
        os.symlink(
            _active_link(generation),
            draft := folders.draft_in(store.path("drafts")),
            target_is_directory=True,
        )
        folders.put(draft, store.path("active"))
    for path, target in new.items():
        is_done = _same(target, old.get(path)) and os.path.lexists(path)
        if not is_done and _is_ours_to_fill(path, old.get(path), state):
            targets.create(target, state.history, generation)
    for folder in state.leaving.spots | state.active.spots:
        folders.delete(targets.drafts_beside(folder))
        _prune(folder, state)
    store.write_state(replace(state, leaving=None, history=state.history if generation else ()))


def _same(target: Target, other: Target | None) -> bool:
    """A link is the same in every generation."""
    if not other or (target.spot.mode, target.spot.meta_file) != (other.spot.mode, other.spot.meta_file):
        return False
    return target.spot.mode == "link" or target.hash == other.hash


def _is_ours_to_fill(path: str, old: Target | None, state: State) -> bool:
    """After a kill, the place may hold the new skill already, or something of the user's."""
    return not os.path.lexists(path) or bool(old and not targets.fault(old, state.history, thorough=False))


def _missing(folder: str) -> list[str]:
    return [] if os.path.lexists(folder) else [folder, *_missing(os.path.dirname(folder))]


def _prune(folder: str, state: State) -> None:
    with suppress(OSError):
        while folder in state.made:
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def _active_link(generation: str) -> str:
    return os.path.join("generations", generation)
