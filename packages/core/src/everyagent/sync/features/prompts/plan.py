"""Rules, commands and subagents: one file each, or all rules in one."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import cast

from msgspec.structs import replace

from everyagent.config.schema import Feature
from everyagent.formats import blocks, structured
from everyagent.formats.frontmatter import Document
from everyagent.hook_protocol import scoped_rules
from everyagent.hosts.schema.places import CommandPlace, PromptPlace, RulePlace
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.features.instructions import as_rules
from everyagent.sync.features.instructions import source as instructions
from everyagent.sync.features.prompts import rules, source, subagents, translate
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.skills import manual
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.notes import Note
from everyagent.sync.paths import INSTRUCTIONS, PROMPT_FOLDERS, SKILLS
from everyagent.sync.placement import Choice, Placement, Request
from everyagent.sync.targets import Block, File, Key, Planned, Source, Target, from_setting

# Returns the prompt as it goes into a place. The last argument is true if the user's original is there.
Renderer = Callable[[Prompt, PromptPlace, bool], Prompt]


def plan_prompts(
    context: Context, feature: Feature, render: Renderer, derived: Iterable[Prompt] = ()
) -> Iterator[Planned]:
    return place_prompts(context, feature, render, [*_prompts(context, feature), *derived])


def place_prompts(
    context: Context, feature: Feature, render: Renderer, prompts: Iterable[Prompt]
) -> Iterator[Planned]:
    gathered: dict[str, tuple[RulePlace, list[Prompt]]] = {}
    for prompt in prompts:
        # Text that is derived from instructions is reported as the file that it comes from.
        reported: tuple[Feature, str] = (
            ("instructions", prompt.path) if prompt.is_derived else (feature, prompt.name)
        )
        yield Source(*reported, prompt.path, prompt.hosts, "", prompt.is_derived, prompt.native_readers)
        yield from _settings_for_native_readers(context, prompt)
        if prompt.is_derived and not prompt.hosts:
            continue
        path_in = partial(translate.path_in, name=prompt.name)
        originals = tuple(
            replace(original, place=rules.for_original(original.place))
            for original in placement.originals(context, feature, prompt.path, path_in)
        )
        request = Request(feature, prompt.name, prompt.hosts, originals)
        placed = placement.place(
            _without_unusable_places(context, prompt, originals),
            request,
            partial(_objection, context, prompt),
        )
        yield from placement.report(placed, *reported)
        for choice in placed.choices:
            written = render(prompt, cast(PromptPlace, choice.place), choice in originals)
            if isinstance(choice.place, RulePlace) and choice.place.gathers:
                gathered.setdefault(choice.place.path, (choice.place, []))[1].append(written)
                losses = rules.losses_when_gathered(choice.place)
            else:
                file, losses = _file(context, written, prompt.path, choice, placed)
                yield file
                yield from _policy_if_manual(prompt, choice, file)
            for host_id in placed.readers_of(choice):
                yield from (Note("changed", host_id, reported[0], loss, reported[1:]) for loss in losses)
    yield from (_gathered_rules(context, place, members) for place, members in gathered.values())


def _policy_if_manual(prompt: Prompt, choice: Choice, file: File) -> Iterator[File]:
    is_skill = isinstance(choice.place, CommandPlace) and choice.place.is_skill
    if is_skill and choice.host.reads_skill_policy and prompt.document.fields.get(manual.KEY) is True:
        yield manual.policy_file(posixpath.dirname(file.path))


def _settings_for_native_readers(context: Context, prompt: Prompt) -> Iterator[Planned]:
    """A host that reads the included file by itself may need a setting to find it from a subfolder."""
    for host in context.selected:
        for place in host.rules:
            if host.id in prompt.native_readers and place.path == prompt.path:
                yield from map(from_setting, place.needs)


def _prompts(context: Context, feature: Feature) -> Iterator[Prompt]:
    for prompt in source.read_all(context.tree, feature):
        if feature == "rules" and "include" in prompt.document.fields:
            yield as_rules.with_included_text(context, prompt)
        else:
            yield prompt


def render_for_project(context: Context, prompt: Prompt, place: PromptPlace, is_original: bool) -> Prompt:
    """Rewrites the links to work from the place. Returns only a pointer if our hook brings the text."""
    is_scoped = prompt.feature == "rules" and "paths" in prompt.document.fields
    if (
        is_scoped
        and not is_original
        and not prompt.is_derived
        and place.path in _places_served_by_hook(context)
    ):
        return rules.as_pointer(prompt)
    # A host does not say which file the text of a key is in, so the model takes its links from the root.
    path = INSTRUCTIONS if place.key else translate.path_in(place, prompt.name)
    body = context.tree.relinked(prompt.document.body.encode(), prompt.path, path).decode()
    return replace(prompt, document=Document(prompt.document.fields, body))


def render_for_person(context: Context, prompt: Prompt, _place: PromptPlace, _is_original: bool) -> Prompt:
    """A pointer to a person's rule must hold in every project, so it has the full path."""
    return replace(prompt, path=f"{context.tree.root}/{prompt.path}")


def _without_unusable_places(context: Context, prompt: Prompt, originals: tuple[Choice, ...]) -> Context:
    """A host that looks into no subfolders cannot share a command's place with one that does."""
    if prompt.feature != "commands" or "/" not in prompt.name:
        return context
    everyone = (*context.selected, *(original.host for original in originals))
    nested = {place.path for host in everyone for place in host.commands if place.nested}
    hosts = []
    for host in context.selected:
        usable = tuple(place for place in host.commands if place.nested or place.path not in nested)
        hosts.append(replace(host, commands=usable))
    return replace(context, selected=tuple(hosts))


def _places_served_by_hook(context: Context) -> set[str]:
    """The places of the hosts that get a path-scoped rule's text from our hook."""
    hosts = (
        host
        for host in context.selected
        if scoped_rules.delivered_by_hook(host, context.config, context.tree.catalog)
    )
    return {place.path for host in hosts for place in host.rules if not place.globs_key}


def _objection(context: Context, prompt: Prompt, choice: Choice) -> str:
    """Returns why the prompt cannot go into this place, or an empty string if it can."""
    tree, place = context.tree, cast(PromptPlace, choice.place)
    skill = f"{SKILLS}/{prompt.name.replace('/', '-')}"
    is_skill = isinstance(place, CommandPlace) and place.is_skill
    if is_skill and not context.generated.issuperset(tree.under(skill)):
        return f"the host takes commands as skills, and {skill} has the name"
    if place.path == INSTRUCTIONS and (hidden := _file_hidden_by_new_index(context)):
        return f"a new {INSTRUCTIONS} would hide {hidden} from some hosts; `everyagent init` adopts it"
    for need in place.needs:
        if need.how == "block" and tree.real(need.path) in (
            tree.real(INSTRUCTIONS),
            *context.originals_of(INSTRUCTIONS),
        ):
            return f"{need.path} must stay the same as {INSTRUCTIONS}"
    try:
        translate.to_host(prompt, choice.host.id, place, _ignores_limits(context, choice))
    except Untranslatable as reason:
        return str(reason)
    return ""


def _file_hidden_by_new_index(context: Context) -> str:
    if instructions.own_bytes(context.tree, INSTRUCTIONS):
        return ""
    names = (name for host in context.known if host.instructions for name in host.instructions.fallbacks)
    return next(filter(context.is_hand_written, names), "")


def _ignores_limits(context: Context, choice: Choice) -> bool:
    options = context.config.host.get(choice.host.id)
    return bool(options and options.ignore_tool_limits)


def _file(
    context: Context, prompt: Prompt, source_path: str, choice: Choice, placed: Placement
) -> tuple[File, tuple[str, ...]]:
    """Returns the host's file, and what is lost in it."""
    place, host_id = cast(PromptPlace, choice.place), choice.host.id
    form = translate.to_host(prompt, host_id, place, _ignores_limits(context, choice))
    form = replace(form, fields=form.fields | placed.skip_keys.get(place.path, {}))
    losses = form.losses
    if prompt.feature == "agents":
        losses += tuple(subagents.lost_native_tools(prompt, host_id, context.known))
    path = translate.path_in(place, prompt.name)
    data = translate.encode(form, place, path)
    return File(data, path=path, source=source_path, source_hash=prompt.source_hash, host=host_id), losses


def _gathered_rules(context: Context, place: RulePlace, members: list[Prompt]) -> Target:
    """All rules in one file or key. Where the team has its own text there, they go into a marked block."""
    content, source_hash = (
        rules.gathered(members, place),
        digest_value([rule.source_hash for rule in members]),
    )
    path, source_path = place.path, PROMPT_FOLDERS["rules"]
    if place.key:
        is_teams = (path, place.key) not in context.generated_keys and isinstance(
            structured.lookup(context.tree.table(path), place.key), str
        )
    else:
        is_teams = context.is_hand_written(path)
    if place.gathers != "texts" or is_teams:
        lines = blocks.without_markers(content)
        return Block("rules", lines, inside=place.key, path=path, source=source_path, source_hash=source_hash)
    if place.key:
        return Key(place.key, content, path=path, source=source_path, source_hash=source_hash)
    return File(content.encode(), path=path, source=source_path, source_hash=source_hash)
