"""The plan: what the selected hosts need, from the sources alone. Every command reads this one plan."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from everyagent.config.schema import Config
from everyagent.support.record import Record
from everyagent.sync import level
from everyagent.sync.context import Context
from everyagent.sync.features import documents
from everyagent.sync.features.hooks import plan as hooks_plan
from everyagent.sync.features.instructions import plan as instructions_plan
from everyagent.sync.features.instructions import plan_personal
from everyagent.sync.features.mcp import plan as mcp_plan
from everyagent.sync.features.permissions import plan as permissions_plan
from everyagent.sync.features.prompts import plan as prompts_plan
from everyagent.sync.features.skills import plan as skills_plan
from everyagent.sync.lockfile import NOBODY, Entry
from everyagent.sync.paths import DOCUMENTS, SOURCES, feature_of
from everyagent.sync.targets import Block, Delivery, File, Note, Planned, Target, from_setting
from everyagent.sync.tree.staging import LEADS_OUT, Tree


class Plan(Record, frozen=True):
    targets: tuple[Target, ...] = ()
    notes: tuple[Note, ...] = ()
    deliveries: tuple[Delivery, ...] = ()


def make(tree: Tree, config: Config, entries: Iterable[Entry]) -> Plan:
    context = _context(tree, config, list(entries))
    parts = [*_unread(context), *_features(context)]
    blocks = [part for part in parts if isinstance(part, Block)]
    parts += (
        plan_personal.plan(context) if level.is_personal(tree) else instructions_plan.plan(context, blocks)
    )
    parts += _host_needs(context, {(part.host, part.feature) for part in parts if isinstance(part, Delivery)})
    parts = [
        found for part in parts for found in (_within(tree, part) if isinstance(part, Target) else [part])
    ]
    return Plan(
        tuple(part for part in parts if isinstance(part, Target)),
        tuple(part for part in parts if isinstance(part, Note)),
        tuple(part for part in parts if isinstance(part, Delivery)),
    )


def merged(notes: Iterable[Note]) -> list[Note]:
    """One note for all the names that it holds for."""
    groups = groupby(sorted(set(notes)), lambda note: replace(note, names=()))
    return [replace(bare, names=tuple(name for note in same for name in note.names)) for bare, same in groups]


def _context(tree: Tree, config: Config, entries: list[Entry]) -> Context:
    adopted: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.adopted not in ("", NOBODY) and tree.read(entry.path):
            adopted.setdefault(entry.source, []).append(entry)
    generated = frozenset(entry.path for entry in entries if entry.kind == "file")
    return Context(
        tree, config, tuple(level.host(tree, host_id) for host_id in config.hosts), generated, adopted
    )


def _unread(context: Context) -> Iterator[Note]:
    for source in SOURCES:
        if context.config.has(feature := feature_of(source)) and (links := context.tree.links_out(source)):
            yield Note("", feature, f"not read: it {LEADS_OUT}", names=tuple(links))


def _features(context: Context) -> Iterator[Planned]:
    if context.config.has("skills"):
        yield from skills_plan.plan(context)
    for feature in filter(context.config.has, DOCUMENTS):
        yield from prompts_plan.plan(context, feature)
    if context.config.has("mcp"):
        yield from mcp_plan.plan(context)
    if not level.is_personal(context.tree):
        yield from documents.plan(context)
    yield from permissions_plan.plan(context)
    yield from hooks_plan.plan(context)
    yield from (Delivery(host.id, "gate", "") for host in context.hosts("gate"))


def _host_needs(context: Context, in_use: set[tuple[str, str]]) -> Iterator[Planned]:
    for host in context.selected:
        for feature in (feature for feature in host.settings if (host.id, feature) in in_use):
            yield from map(from_setting, host.settings[feature])
        for feature in (feature for feature in host.steps if (host.id, feature) in in_use):
            yield Note(host.id, feature, host.steps[feature], is_step=True)


def _within(tree: Tree, target: Target) -> Iterator[Planned]:
    """A link back to the source needs no copy; one that leads out of the project is left alone."""
    real = tree.real(target.path)
    if real is None:
        where = target.group if isinstance(target, File) and target.group else target.path
        yield Note(target.host, "", f"not written: it {LEADS_OUT}", names=(where,))
    elif real == target.path or not isinstance(target, File):
        if not (isinstance(target, File) and real == tree.real(target.source)):
            yield target
    elif real != tree.real(target.source):
        yield replace(target, path=real)
