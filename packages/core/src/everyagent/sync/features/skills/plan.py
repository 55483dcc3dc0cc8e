"""Skills: copied whole or linked, for the hosts that do not read the source's folder."""

from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.config.schema import item_name
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import UserError
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.features.skills import differences, links, source
from everyagent.sync.features.skills.source import Skill
from everyagent.sync.notes import Note
from everyagent.sync.placement import Choice, Placement, Request
from everyagent.sync.targets import File, Planned, Source


def plan_skills(context: Context) -> Iterator[Planned]:
    placements: dict[object, Placement] = {}  # Nearly all skills are placed alike, so the result is reused.
    for skill in source.read_all(context.tree, context.generated):
        yield Source("skills", skill.name, skill.folder, skill.hosts)
        if skill.error and f"{skill.folder}/{skill.main_file}" in context.copied_sources:
            raise UserError(f"{skill.error} Nothing was changed.")  # Going on would delete its copies.
        if skill.error:
            yield Note("unreadable", "", "skills", f"not delivered: {skill.error}", (skill.name,))
            continue
        request = Request(
            "skills", skill.name, skill.hosts, tuple(_originals(context, skill)), _own_place(skill)
        )
        blind = _hosts_that_miss_the_source(context, skill)
        key = (
            skill.hosts,
            context.config.hosts_that_skip(item_name("skills", skill.name)),
            request.source,
            blind,
            *((one.host.id, one.place.path) for one in request.originals),
        )
        if key not in placements:
            placements[key] = placement.place(_without_place(context, blind, request.source), request)
        placed = placements[key]
        yield from placement.report(placed, "skills", skill.name)
        yield from (Note(code, "", "skills", text, (skill.folder,)) for code, text in skill.problems)
        for choice in placed.choices:
            yield from _link_or_copy(context, differences.for_copies(skill), choice)
        if differences.may_differ(skill):
            yield from _differences(context, skill, placed)


def _own_place(skill: Skill) -> str:
    return "/".join([*skill.folder.split("/")[:2], "{name}"])


def _hosts_that_miss_the_source(context: Context, skill: Skill) -> tuple[str, ...]:
    """Some hosts skip a skill whose main file is a link, or one that is in a group folder."""
    tree, main = context.tree, f"{skill.folder}/{skill.main_file}"
    traits = set()
    if tree.real(main) != f"{tree.real(skill.folder)}/{skill.main_file}":
        traits.add("linked file")
    if skill.folder.count("/") > 2:
        traits.add("group folder")
    return tuple(host.id for host in context.selected if traits.intersection(host.skips_skills_with))


def _without_place(context: Context, host_ids: tuple[str, ...], path: str) -> Context:
    def changed(host: Host) -> Host:
        return replace(host, skills=tuple(place for place in host.skills if place.path != path))

    hosts = (changed(host) if host.id in host_ids else host for host in context.selected)
    return replace(context, selected=tuple(hosts))


def _originals(context: Context, skill: Skill) -> Iterator[Choice]:
    """An original may be in a group folder, so its place is found by how its path starts."""
    for entry in context.adopted.get(f"{skill.folder}/{skill.main_file}", ()):
        yield from placement.original_place(
            context,
            "skills",
            entry,
            lambda place: _folder_in(context, skill, place.path) + f"/{skill.main_file}",
        )


def _folder_in(context: Context, skill: Skill, place: str) -> str:
    """Where the skill goes in a place: where the team had it, or else directly in the place's folder."""
    top = place.removesuffix("{name}")
    for entry in context.adopted.get(f"{skill.folder}/{skill.main_file}", ()):
        if entry.path.startswith(top):
            return entry.path.rpartition("/")[0]
    return top + skill.folder_name


def _link_or_copy(context: Context, skill: Skill, choice: Choice) -> Iterator[Planned]:
    folder = _folder_in(context, skill, choice.place.path)
    copies = list(_copy(context, skill, choice, folder))
    link = links.link_for(context, skill, choice, folder)
    obstacle = links.obstacle(context, skill, folder, copies) if link else ""
    if obstacle and context.tree.real(folder) == folder != context.tree.real(skill.folder):
        yield Note("info", "", "skills", f"copied and not linked: {obstacle}", (folder,))
    yield from [link] if link and not obstacle else copies
    yield from links.text_file_notes(context.tree, folder)


def _copy(context: Context, skill: Skill, choice: Choice, folder: str) -> Iterator[File]:
    for name, blob in source.files_for(context.tree, skill, folder).items():
        path, source_path = f"{folder}/{name}", f"{skill.folder}/{name}"
        yield File(
            blob.content, blob.executable, path=path, source=source_path, host=choice.host.id, group=folder
        )


def _differences(context: Context, skill: Skill, placed: Placement) -> Iterator[Planned]:
    for host in context.selected:
        if places := placed.served.get(host.id):
            own = _own_place(skill)
            folders = [skill.folder if one == own else _folder_in(context, skill, one) for one in places]
            yield from differences.plan_for_host(skill, host, folders)
