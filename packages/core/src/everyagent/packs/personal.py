"""The `pack` commands at user level, that is, without `--project`."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from everyagent import project
from everyagent.packs import activation, contents, sources, store
from everyagent.packs.contents import Contents, Files
from everyagent.packs.sources import Origin
from everyagent.packs.store import Installation, Pack, State
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.record import Record
from everyagent.sync.apply import apply
from everyagent.sync.tree.stores import Blob


class Options(Record, frozen=True):
    force: bool = False  # overwrites edits of a pack's sources, and keeps a backup
    accept_findings: bool = False


class Switch(Record, frozen=True):
    """What a command changed."""

    before: Installation
    after: Installation
    fetched: dict[str, Contents] = {}


def installed() -> dict[str, Pack]:
    return store.manifest(store.read_state().active.generation).packs


def generations() -> list[str]:
    """Lists the generations in the store: the active one first, then the newest."""
    state = store.read_state()
    ordered = dict.fromkeys([state.active.generation, *reversed(state.history)])
    return [generation for generation in ordered if generation and store.has_generation(generation)]


def add(name: str, origin: Origin, hosts: tuple[str, ...], options: Options) -> Switch:
    with activation.locked_store() as state:
        origin = merge_origin(name, origin, installed().get(name))
        return _change(state, fetch_all({name: origin}, options), options, hosts)


def update(origins: dict[str, Origin], options: Options) -> Switch:
    with activation.locked_store() as state:
        return _change(state, fetch_all(origins, options), options)


def install(hosts: tuple[str, ...], options: Options) -> Switch:
    """Installs the packs that the person's config lists, each at its commit."""
    from everyagent.packs import personal_setup

    with activation.locked_store() as state:
        if not (listed := personal_setup.listed()):
            raise UserError("Your config lists no packs. Add one with `everyagent pack add SOURCE`.")
        fetched, present = {}, installed()
        for name, entry in listed.items():
            origin = sources.parse(
                entry.source, entry.ref, entry.path, entry.skills, start=project.user_root()
            )
            pack = present.get(name)
            if not pack or pack.origin != origin or entry.commit not in ("", pack.commit):
                pinned = replace(origin, ref=entry.commit or origin.ref)
                fetched[name] = replace(fetch_all({name: pinned}, options)[name], origin=origin)
        return _change(state, fetched, options, hosts)


def remove(names: tuple[str, ...], options: Options) -> Switch:
    with activation.locked_store() as state:
        return _change(state, dict.fromkeys(select(names, installed())), options)


def fetch_all(origins: Mapping[str, Origin], options: Options) -> dict[str, Contents]:
    return {
        name: contents.fetch(origin, accept_findings=options.accept_findings)
        for name, origin in origins.items()
    }


def files_of(pack: Pack) -> Files:
    """Returns an installed pack's files, under the same names as `Contents.files`."""
    skills = {name: store.read_skill(name, hashed) or {} for name, hashed in pack.skills.items()}
    prompts = {path: Blob(text.encode()) for path, text in pack.prompts.items()}
    return Contents(pack.origin, pack.commit, skills, prompts, []).files


def rollback(generation: str) -> Switch:
    """Activates the generation with this id or id prefix; with an empty one, the previous generation.

    It reuses the folders of the last switch, so it needs no host descriptor and no network.
    """
    with activation.locked_store() as state:
        history = state.history
        if history and not generation:
            history = history[: history.index(state.active.generation)]
        matches = [one for one in history if one.startswith(generation) and store.has_generation(one)]
        if not matches:
            raise UserError(
                f"There is no {generation or 'earlier'} generation. `everyagent pack list` shows those kept."
            )
        wanted = replace(state.active, generation=matches[-1])
        _activate(state, wanted, state.history, Options())
        return Switch(state.active, wanted)


def collect_garbage(keep: int) -> list[str]:
    """Deletes all generations but the active one and the `keep` newest others. Returns the deleted ids."""
    with activation.locked_store():
        return store.delete_unused(set(generations()[: keep + 1]))


def select(names: tuple[str, ...], packs: dict[str, Pack]) -> list[str]:
    """Checks the pack names that the user gave. No name means every pack."""
    if not packs:
        raise UserError("There are no packs. Add one with `everyagent pack add SOURCE`.")
    for name in names:
        if name not in packs:
            raise UserError(f"There is no pack {name!r}. {did_you_mean(name, list(packs))}")
    return list(names or packs)


def origins_to_update(names: tuple[str, ...], ref: str, packs: dict[str, Pack]) -> dict[str, Origin]:
    """Returns where to fetch each named pack from. An empty `ref` keeps the pack's own."""
    origins = {name: packs[name].origin for name in select(names, packs)}
    return {name: replace(origin, ref=ref or origin.ref) for name, origin in origins.items()}


def merge_origin(name: str, origin: Origin, existing: Pack | None) -> Origin:
    """Adding a pack again from the same source picks more skills, and keeps those picked before."""
    if existing is None:
        return origin
    earlier = existing.origin
    if earlier.source and (earlier.source, earlier.subfolder) != (origin.source, origin.subfolder):
        raise UserError(f"The pack {name!r} comes from {earlier.source}. Give this one another --name.")
    if not origin.picked or not earlier.picked:  # One of them wants every skill.
        return replace(origin, picked=())
    return replace(origin, picked=tuple(sorted({*earlier.picked, *origin.picked})))


def _change(
    state: State, changes: Mapping[str, Contents | None], options: Options, hosts: tuple[str, ...] = ()
) -> Switch:
    """Adds the packs in `changes`, removes those that map to None, and activates the result."""
    from everyagent.packs import install_dirs  # It loads every host's descriptor, which is slow.

    fetched = {name: found for name, found in changes.items() if found}
    packs = {name: pack for name, pack in installed().items() if name not in changes}
    packs |= {name: store.add_pack(pack) for name, pack in fetched.items()}
    _refuse_duplicate_skills(packs)
    extra_hosts = tuple(sorted({*state.hosts, *hosts}))
    folders = install_dirs.choose(extra_hosts) if fetched or hosts else state.active.folders
    wanted = Installation(store.add_generation(packs), folders) if packs else Installation()
    _activate(replace(state, hosts=extra_hosts), wanted, _history_after(state, wanted.generation), options)
    return Switch(state.active, wanted, fetched)


def _activate(state: State, wanted: Installation, history: tuple[str, ...], options: Options) -> None:
    """The person's setup is staged first, so that a mistake in it stops the switch too."""
    from everyagent.packs import personal_setup

    tree = personal_setup.open_tree()
    before, after = (store.manifest(one.generation).packs for one in (state.active, wanted))
    state_files = personal_setup.stage(tree, before, after, options.force)
    activation.activate(state, wanted, history, before_switch=partial(apply, tree, state_files))


def _history_after(state: State, new_generation: str) -> tuple[str, ...]:
    """Puts the generation that was active just before the new one, so that `rollback` returns to it."""
    latest = [one for one in dict.fromkeys([state.active.generation, new_generation]) if one]
    return (*(one for one in state.history if one not in latest), *latest)


def _refuse_duplicate_skills(packs: dict[str, Pack]) -> None:
    owners: dict[str, str] = {}
    for name, pack in packs.items():
        for skill in pack.skills:
            owner = owners.setdefault(skill.casefold(), name)
            if owner != name:
                raise UserError(
                    f"The packs {owner!r} and {name!r} both have {skill!r}. Pick others with --skill."
                )
