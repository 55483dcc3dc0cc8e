"""Activating a generation: check that nothing is in the way, record the switch, then update the hosts."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from everyagent import project
from everyagent.packs import atomic_folders, installed_skills, store
from everyagent.packs.installed_skills import MISSING, InstalledSkill
from everyagent.packs.store import Installation, State
from everyagent.support.errors import UserError, counted
from everyagent.support.finding import Finding
from everyagent.sync.apply import delete_empty_state, exclusively
from everyagent.sync.tree.home import Home

MAX_PROBLEMS_SHOWN = 10


def pack_finding(path: str, problem: str) -> Finding:
    return Finding("pack", "block", problem, path)


@contextmanager
def locked_store() -> Iterator[State]:
    """Locks the store, finishes an interrupted switch, and yields the state.

    It deletes the store afterwards if no pack is left.
    """
    with exclusively(Home(project.user_root())):
        os.makedirs(store.path(), exist_ok=True)
        try:
            _finish_switch(store.read_state())
            yield store.read_state()
        finally:
            atomic_folders.delete(store.path("drafts"))
            if not store.read_state().history:
                store.delete()
    if not os.path.exists(store.path()):
        delete_empty_state(project.user_root())


def activate(
    state: State,
    wanted: Installation,
    history: tuple[str, ...],
    before_switch: Callable[[], None] = lambda: None,
) -> None:
    """Switches the hosts' folders to `wanted`, or raises and changes nothing. Call it in `locked_store`."""
    if obstacles := list(_obstacles(state, wanted)):
        lines = "".join(f"\n  {one.path}: {one.problem}" for one in obstacles[:MAX_PROBLEMS_SHOWN])
        remedy = "Move your own skills away; `everyagent doctor --fix` repairs the ones from packs."
        count = counted(len(obstacles), "problem")
        raise UserError(f"Nothing was changed, because of {count}:{lines}\n{remedy}")
    before_switch()
    created = set(state.created_folders)
    for folder in wanted.folders:
        created.update(_missing_folders(folder))
    state = replace(
        state, active=wanted, previous=state.active, history=history, created_folders=tuple(sorted(created))
    )
    store.write_state(state)
    _finish_switch(state)


def verify() -> list[Finding]:
    """Checks the active generation against its hashes, and each installed skill against the generation."""
    state = store.read_state()
    generation = state.active.generation
    if not generation:
        return []
    found = []
    if state.previous:
        found.append(pack_finding(store.path("state.json"), "a switch was left unfinished"))
    if store.can_link() and atomic_folders.read_link(store.path("active")) != _active_link(generation):
        found.append(pack_finding(store.path("active"), "it does not lead to the active generation"))
    found += _store_damage(generation, store.manifest(generation).skills)
    for path, skill in installed_skills.by_path(state.active).items():
        if problem := installed_skills.find_problem(skill, state.history, check_contents=True):
            found.append(pack_finding(path, problem))
    return found


def changed_in_store() -> list[str]:
    """Returns the active skills' paths in the store whose files have changed. `repair` cannot fix those."""
    hashes = store.manifest(store.read_state().active.generation).skills
    return [
        store.skill_path(name, hashed)
        for name, hashed in hashes.items()
        if store.read_skill(name, hashed) is None
    ]


def repair() -> list[Finding]:
    """Reinstalls damaged skills, and returns what it fixed. What it replaces is moved to `backups`."""
    before = verify()
    with locked_store() as state:
        backups = store.path("backups", time.strftime("%Y%m%d-%H%M%S"))
        for number, skill in enumerate(installed_skills.by_path(state.active).values()):
            if installed_skills.find_problem(skill, state.history, check_contents=True) not in ("", MISSING):
                os.makedirs(backups, exist_ok=True)
                shutil.move(skill.path, os.path.join(backups, f"{number}-{skill.name}"))
        if state.active.generation:
            store.add_generation(store.manifest(state.active.generation).packs)
            activate(state, state.active, state.history)
    remaining = verify()
    return [finding for finding in before if finding not in remaining]


def _obstacles(state: State, wanted: Installation) -> Iterator[Finding]:
    """Yields whatever would make the switch lose a user's file or install a damaged skill."""
    old, new = installed_skills.by_path(state.active), installed_skills.by_path(wanted)
    for path, skill in old.items():
        will_be_replaced = not _is_unchanged(skill, new.get(path))
        problem = installed_skills.find_problem(skill, state.history, check_contents=will_be_replaced)
        if problem not in ("", MISSING):
            yield pack_finding(path, problem)
    for skill in new.values():
        if skill.path not in old:
            yield from _name_clashes(skill, old)
    if wanted.generation:
        active_hashes = store.manifest(state.active.generation).skills
        wanted_hashes = store.manifest(wanted.generation).skills
        changed = {
            name: hashed for name, hashed in wanted_hashes.items() if active_hashes.get(name) != hashed
        }
        yield from _store_damage(wanted.generation, changed)


def _name_clashes(skill: InstalledSkill, ours: dict[str, InstalledSkill]) -> Iterator[Finding]:
    elsewhere = [os.path.join(folder, skill.name) for folder in skill.folder.also_read]
    for path in [skill.path, *elsewhere]:
        if path not in ours and os.path.lexists(path):
            yield pack_finding(path, "a skill of your own has this name")


def _store_damage(generation: str, skill_hashes: dict[str, str]) -> Iterator[Finding]:
    for link in store.wrong_links(generation):
        yield pack_finding(link, "it resolves outside the store")
    for name, hashed in skill_hashes.items():
        if store.read_skill(name, hashed) is None:
            problem = "changed in the store; `everyagent pack update` fetches it again"
            yield pack_finding(store.skill_path(name, hashed), problem)


def _finish_switch(state: State) -> None:
    """Brings the hosts' folders from `state.previous` to `state.active`. It is safe to run twice."""
    if state.previous is None:
        return
    generation = state.active.generation
    old, new = installed_skills.by_path(state.previous), installed_skills.by_path(state.active)
    for path, skill in old.items():
        if path not in new and _is_still_ours(skill, state):
            atomic_folders.delete_atomically(path, skill.drafts)
    if generation and store.can_link():
        atomic_folders.replace_with_link(store.path("active"), _active_link(generation), store.path("drafts"))
    for path, skill in new.items():
        if _needs_installing(skill, old.get(path), state):
            installed_skills.install(skill, generation)
    for folder in state.previous.folders | state.active.folders:
        atomic_folders.delete(installed_skills.drafts_beside(folder))
        _delete_empty_folders(folder, state.created_folders)
    store.write_state(replace(state, previous=None, history=state.history if generation else ()))


def _needs_installing(skill: InstalledSkill, old: InstalledSkill | None, state: State) -> bool:
    """After an interrupted switch, the path may hold the new skill already, or something of the user's."""
    if not os.path.lexists(skill.path):
        return True
    return old is not None and not _is_unchanged(skill, old) and _is_still_ours(old, state)


def _is_still_ours(skill: InstalledSkill, state: State) -> bool:
    return not installed_skills.find_problem(skill, state.history, check_contents=False)


def _is_unchanged(skill: InstalledSkill, other: InstalledSkill | None) -> bool:
    """Whether both are the same on disk. A link goes through `active`, so it never changes."""
    if other is None:
        return False
    if (skill.folder.mode, skill.folder.meta_file) != (other.folder.mode, other.folder.meta_file):
        return False
    return skill.folder.mode == "link" or skill.hash == other.hash


def _missing_folders(folder: str) -> Iterator[str]:
    """Yields `folder` and its parents, up to the first one that exists."""
    while not os.path.lexists(folder):
        yield folder
        folder = os.path.dirname(folder)


def _delete_empty_folders(folder: str, created_by_us: tuple[str, ...]) -> None:
    with suppress(OSError):
        while folder in created_by_us:
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def _active_link(generation: str) -> str:
    return os.path.join("generations", generation)
