"""Filling the inventory: the sources from the plan, and the rest by looking at what `init` would adopt."""

from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.config.schema import Config, item_name
from everyagent.sync.adoption.adopt_all import adopt_all
from everyagent.sync.adoption.results import Choices, Result, Unshared
from everyagent.sync.engine import Outcome
from everyagent.sync.inherited import state as inherited
from everyagent.sync.inventory import instructions, leftovers
from everyagent.sync.inventory.model import Inventory, Item, State, Unknown, state_from
from everyagent.sync.levels import level_of
from everyagent.sync.notes import Note
from everyagent.sync.reconcile import Blocked
from everyagent.sync.targets import Delivery, Source


def try_adoption(outcome: Outcome) -> list[Result]:
    """What `init` would do next. What is switched off is listed too, so every feature counts as on."""
    options = {host_id: replace(one, without=()) for host_id, one in outcome.config.host.items()}
    config = replace(outcome.config, without=(), host=options)
    return adopt_all(outcome.tree.fork(), config, outcome.entries, Choices())


def take_inventory(outcome: Outcome) -> Inventory:
    """Describes the repository as it is once the outcome's changes are written."""
    tree, config = outcome.tree, outcome.config
    found = try_adoption(outcome) if outcome.adoptable is None else outcome.adoptable
    unshared = [result for result in found if isinstance(result, Unshared)]
    notes = list(outcome.notes)
    unknown: list[Unknown] = []
    if level_of(tree).is_project:
        notes += instructions.doubles_and_hidden(outcome)
        unshared += instructions.unshared_files(outcome)
        notes += instructions.repeated_lines(outcome, unshared)
        nested, unknown = leftovers.find(outcome, unshared)
        unshared += nested
        notes += leftovers.notes(outcome, unknown)
    items = list(_source_items(outcome, notes))
    for piece in unshared:
        missing = _notes_for_unshared(config, piece, level_of(tree).option)
        states = {
            host: state_from(missing.get(host, ()), arrives=host not in missing) for host in config.hosts
        }
        items.append(Item(piece.feature, piece.name, piece.path, False, states, piece.code))
        notes += _notes_to_show(piece, missing)
    return Inventory(items, unknown, list(dict.fromkeys(notes)))


def _source_items(outcome: Outcome, notes: list[Note]) -> Iterator[Item]:
    deliveries = {(one.feature, one.name, one.host): one for one in outcome.plan.deliveries}
    origins = inherited.origins(outcome.tree)
    notes_about: dict[tuple[str, str, str], list[Note]] = {}
    for note in notes:
        for name in note.names:
            notes_about.setdefault((note.feature, name, note.host), []).append(note)
    for source in {(one.feature, one.name): one for one in outcome.plan.sources}.values():
        states = {}
        for host_id in outcome.config.hosts:
            about = [
                note
                for who in (host_id, "")
                for note in notes_about.get((source.feature, source.name, who), ())
            ]
            delivery = deliveries.get((source.feature, source.name, host_id))
            states[host_id] = _state(outcome, source, host_id, delivery, about)
        origin = origins.get(item_name(source.feature, source.name), "")
        yield Item(source.feature, source.name, source.path, True, states, origin=origin)


def _state(
    outcome: Outcome, source: Source, host_id: str, delivery: Delivery | None, notes: list[Note]
) -> State:
    if delivery:
        obstacles = [
            *_obstacles(outcome, source, delivery),
            *(note for note in notes if note.code == "hidden"),
        ]
        return state_from([*obstacles, *notes], arrives=not obstacles)
    if host_id in source.native_readers:
        return state_from(notes, arrives=True)
    if not outcome.config.has(source.feature, host_id):
        notes = [
            Note("switched-off", host_id, source.feature, "the config switches this feature off"),
            *notes,
        ]
    elif host_id in outcome.config.hosts_that_skip(item_name(source.feature, source.name)):
        notes = [Note("skipped", host_id, source.feature, "the config skips it for this host"), *notes]
    elif source.audience and host_id not in source.audience:
        text = f"it is meant only for {', '.join(source.audience)}"
        notes = [Note("other-audience", host_id, source.feature, text), *notes]
    elif not notes:
        notes = [Note("unsupported", host_id, source.feature, "the host has no place for it in a project")]
    return state_from(notes, arrives=any(note.code == "read-anyway" for note in notes))


def _obstacles(outcome: Outcome, source: Source, delivery: Delivery) -> list[Note]:
    """Why the planned files were not written, if that holds for every place where the host would look."""
    if not outcome.blocked and outcome.tree.real(delivery.places[0] if delivery.places else "") is not None:
        return []
    obstacles = []
    for place in delivery.places:
        folder = place.partition("/{name}")[0]
        found = [one.note for one in outcome.blocked if _is_about(outcome, one, source, folder)]
        if outcome.tree.real(folder) is None:
            found = [
                Note("link-outside", delivery.host, source.feature, f"{folder} leads outside the project")
            ]
        if not found:
            return []
        obstacles += found
    return obstacles


def _is_about(outcome: Outcome, blocked: Blocked, source: Source, place: str) -> bool:
    target, tree = blocked.target, outcome.tree
    is_in_place = f"{tree.real(target.path)}/".startswith(f"{tree.real(place)}/")
    # A skill's target comes from a file in its folder, and gathered rules come from the folder of rules.
    one, other = f"{target.source}/", f"{source.key or source.path}/"
    return is_in_place and (
        one.startswith(other) or other.startswith(one) or blocked.note.code == "unreadable"
    )


def _notes_for_unshared(config: Config, piece: Unshared, option: str) -> dict[str, list[Note]]:
    """By selected host that does not get the piece: why not."""
    missing = {}
    for host_id in config.hosts:
        if host_id in piece.readers and piece.code != "unreadable":
            continue
        note = Note(piece.code, host_id, piece.feature, piece.reason, (_label(piece),))
        if piece.code == "not-adopted":
            note = replace(
                note, text=f"only some hosts get this; `everyagent init{option}` adopts it for all"
            )
        if not config.has(piece.feature, host_id):
            note = replace(note, code="switched-off", text="the config switches this feature off")
        missing[host_id] = [note]
    return missing


def _notes_to_show(piece: Unshared, missing: dict[str, list[Note]]) -> list[Note]:
    """One note for each host that misses the piece, or a single one if it concerns no host in particular."""
    is_about_no_host = not missing and piece.code in ("not-portable", "conflict")
    if is_about_no_host or piece.code == "unselected-version":
        return [Note(piece.code, "", piece.feature, piece.reason, (_label(piece),))]
    return [note for listed in missing.values() for note in listed]


def _label(piece: Unshared) -> str:
    """Several servers, hooks or permission rules share one file, and a conflict has several paths."""
    goes_by_name = piece.feature in ("mcp", "hooks", "permissions") or piece.code == "conflict"
    return piece.name if goes_by_name else piece.path
