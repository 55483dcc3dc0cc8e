"""The plan: what the selected hosts need, worked out from the sources. Every command reads this one plan."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from everyagent.support.record import Record
from everyagent.sync.context import Context
from everyagent.sync.levels import Level
from everyagent.sync.notes import Note
from everyagent.sync.paths import SOURCES, feature_of
from everyagent.sync.targets import Delivery, File, Planned, Source, Target, from_setting
from everyagent.sync.tree.staging import LEADS_OUT, Tree


class Plan(Record, frozen=True):
    sources: tuple[Source, ...] = ()
    targets: tuple[Target, ...] = ()
    deliveries: tuple[Delivery, ...] = ()
    notes: tuple[Note, ...] = ()


def make_plan(context: Context, level: Level) -> Plan:
    parts: list[Planned] = [*_unread_links(context), *level.plan(context)]
    parts += _host_settings_and_steps(context, [part for part in parts if isinstance(part, Delivery)])
    parts = list(through_links(context.tree, parts))
    return Plan(
        tuple(part for part in parts if isinstance(part, Source)),
        tuple(part for part in parts if isinstance(part, Target)),
        tuple(part for part in parts if isinstance(part, Delivery)),
        tuple(part for part in parts if isinstance(part, Note)),
    )


def _unread_links(context: Context) -> Iterator[Note]:
    for source in SOURCES:
        feature = feature_of(source)
        if context.config.has(feature) and (links := context.tree.links_out(source)):
            yield Note("link-outside", "", feature, f"not read: it {LEADS_OUT}", tuple(links))


def _host_settings_and_steps(context: Context, deliveries: list[Delivery]) -> Iterator[Planned]:
    """What a host needs for the features that it gets: settings, and steps that only the user can take."""
    in_use = {(delivery.host, delivery.feature) for delivery in deliveries}
    for host in context.selected:
        if (host.id, "gate") in in_use and context.config.gate.refuses_attribution_by(host.id):
            in_use.add((host.id, "attribution"))
        for feature, settings in host.settings.items():
            if (host.id, feature) in in_use:
                yield from map(from_setting, settings)
        for feature, step in host.steps.items():
            if (host.id, feature) in in_use:
                yield Note("manual-step", host.id, feature, step)


def through_links(tree: Tree, parts: Iterable[Planned]) -> Iterator[Planned]:
    """Follows the symlinks in the targets' paths.

    A link back to the source needs no copy, and one that leads out of the project is left alone. Where
    links make one file of two hosts' copies, the first host's is written.
    """
    written: set[str] = set()
    for part in parts:
        if not isinstance(part, Target) or (isinstance(part, File) and part.is_link):
            yield part
        elif (real := tree.real(part.path)) is None:
            where = part.group if isinstance(part, File) and part.group else part.path
            yield Note("link-outside", part.host, "", f"not written: it {LEADS_OUT}", (where,))
        elif not isinstance(part, File):
            yield part
        elif real != tree.real(part.source) and real not in written:
            written.add(real)
            yield part if real == part.path else replace(part, path=real)
