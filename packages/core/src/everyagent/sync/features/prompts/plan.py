"""Rules, commands and subagents: one file each, or all rules in one."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from msgspec.structs import replace

from everyagent.config.schema import Feature
from everyagent.formats import blocks
from everyagent.hook_protocol import scoped_rules
from everyagent.hosts.schema.places import CommandPlace, DocumentPlace, RulePlace
from everyagent.sync import level, placement
from everyagent.sync.context import Context
from everyagent.sync.features.prompts import rules
from everyagent.sync.features.prompts import translate as prompts_translate
from everyagent.sync.features.prompts.source import read_all
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile import digest_value
from everyagent.sync.model import Text
from everyagent.sync.paths import DOCUMENTS, SKILLS
from everyagent.sync.placement import Choice, Request
from everyagent.sync.targets import Block, File, Key, Note, Planned, Target


def plan(context: Context, feature: Feature) -> Iterator[Planned]:
    gathered: dict[str, tuple[RulePlace, list[Text]]] = {}
    hooked = _hooked_places(context) if feature == "rules" else set()
    for text in read_all(context.tree, feature):
        # A pointer to a person's rule must hold in every project.
        shown = (
            replace(text, path=f"{context.tree.root}/{text.path}")
            if level.is_personal(context.tree)
            else text
        )
        found = (
            *placement.originals(
                context, feature, text.path, partial(prompts_translate.path_in, name=text.name)
            ),
        )
        placed = placement.place(
            _for_name(context, text, found),
            Request(feature, text.hosts, found),
            partial(_objection, context, text),
        )
        yield from placement.report(placed, feature, text.name)
        for choice in placed.choices:
            # An original of the user's keeps its text.
            is_hooked = (
                choice.place.path in hooked and "paths" in text.document.fields and choice not in found
            )
            written = rules.as_pointer(text) if is_hooked else shown
            if isinstance(choice.place, RulePlace) and choice.place.gathers:
                gathered.setdefault(choice.place.path, (choice.place, []))[1].append(written)
            else:
                yield from _file(written, text.path, choice)
    yield from (_gathering(place, members) for place, members in gathered.values())


def _for_name(context: Context, text: Text, originals: tuple[Choice, ...]) -> Context:
    """A host that looks into no subfolders cannot share a command's place with one that does."""
    if text.feature != "commands" or "/" not in text.name:
        return context
    everyone = (*context.selected, *(original.host for original in originals))
    nested = {place.path for host in everyone for place in host.commands if place.nested}
    hosts = (
        replace(
            host, commands=tuple(place for place in host.commands if place.nested or place.path not in nested)
        )
        for host in context.selected
    )
    return replace(context, selected=tuple(hosts))


def _hooked_places(context: Context) -> set[str]:
    """Where a host looks that gets scoped rules from our hook."""
    hosts = () if level.is_personal(context.tree) else context.selected
    hooked = (host for host in hosts if scoped_rules.delivered_by_hook(host, context.config))
    return {place.path for host in hooked for place in host.rules if not place.globs_key}


def _objection(context: Context, text: Text, choice: Choice) -> str:
    place = cast(DocumentPlace, choice.place)
    skill = f"{SKILLS}/{text.name.replace('/', '-')}"
    if isinstance(place, CommandPlace) and place.is_skill and context.tree.under(skill):
        return f"the host takes commands as skills, and {skill} has the name"
    try:
        prompts_translate.to_host(text, choice.host.id, place)
    except Untranslatable as reason:
        return str(reason)
    return ""


def _file(text: Text, source: str, choice: Choice) -> Iterator[Planned]:
    place, host_id = cast(DocumentPlace, choice.place), choice.host.id
    rendering, path = (
        prompts_translate.to_host(text, host_id, place),
        prompts_translate.path_in(place, text.name),
    )
    yield File(
        prompts_translate.encode(rendering, place, path),
        path=path,
        source=source,
        basis=text.basis,
        host=host_id,
    )
    yield from (Note(host_id, text.feature, loss, names=(text.name,)) for loss in rendering.losses)


def _gathering(place: RulePlace, members: list[Text]) -> Target:
    content, basis = rules.gathered(members, place), digest_value([rule.basis for rule in members])
    path, source = place.path, DOCUMENTS["rules"]
    if place.gathers != "texts":
        return Block("rules", blocks.without_markers(content), path=path, source=source, basis=basis)
    if place.key:
        return Key(place.key, content, path=path, source=source, basis=basis)
    return File(content.encode(), path=path, source=source, basis=basis)
