"""Skills: copied whole, for the hosts that do not read the source's folder."""

from collections.abc import Iterator

from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.features.skills import source as skills_source
from everyagent.sync.model import Skill
from everyagent.sync.placement import Choice, Placement, Request
from everyagent.sync.targets import File, Note, Planned


def plan(context: Context) -> Iterator[Planned]:
    known: dict[object, Placement] = {}  # nearly all skills ask the same question
    for skill in skills_source.read_all(context.tree):
        request = Request("skills", skill.hosts, tuple(_originals(context, skill)), _own_place(skill))
        question = request.audience, request.source, *((c.host.id, c.place.path) for c in request.originals)
        placed = known.get(question) or known.setdefault(question, placement.place(context, request))
        yield from placement.report(placed, "skills", skill.name)
        yield from (Note("", "skills", problem, names=(skill.folder,)) for problem in skill.problems)
        for choice in placed.choices:
            yield from _copy(skill, choice)
        for host in context.selected if skill.only_by_request else ():
            if host.id in placed.served and (limit := host.limits.get("disable-model-invocation")):
                yield Note(host.id, "skills", limit, names=(skill.name,))


def _own_place(skill: Skill) -> str:
    return "/".join([*skill.folder.split("/")[:2], "{name}"])


def _originals(context: Context, skill: Skill) -> Iterator[Choice]:
    main = next(name for name in skill.files if name.upper() == "SKILL.MD")
    return placement.originals(
        context,
        "skills",
        f"{skill.folder}/{main}",
        lambda spot: f"{spot.path.replace('{name}', skill.folder_name)}/{main}",
    )


def _copy(skill: Skill, choice: Choice) -> Iterator[File]:
    folder = choice.place.path.replace("{name}", skill.folder_name)
    for name, blob in skill.files.items():
        path, source = f"{folder}/{name}", f"{skill.folder}/{name}"
        yield File(blob.data, blob.executable, path=path, source=source, host=choice.host.id, group=folder)
