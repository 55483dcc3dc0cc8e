"""The lists of skills, commands and subagents. Until one is used, the model gets only its description."""

from collections.abc import Iterator

from everyagent.context.files import Files
from everyagent.context.model import Kind, Load, framed, intro, shortened
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.host import Host


def at_start(files: Files, host: Host) -> list[Load]:
    spec = host.context
    skills = _unique(host, "skills", list(_listed(files, host, "skills", "skill")))
    if spec.lists_commands:
        taken = {skill.name for skill in skills}
        commands = [one for one in _listed(files, host, "commands", "command") if one.name not in taken]
        skills += _unique(host, "commands", commands)
    agents = _unique(host, "agents", list(_listed(files, host, "agents", "subagent")))
    return [
        *shortened(skills, spec.skill_list_limit),
        *agents,
        *intro(spec.skills, "skills", skills),
        *intro(spec.agents, "subagents", agents),
    ]


def _listed(files: Files, host: Host, feature: str, kind: Kind) -> Iterator[Load]:
    spec = host.context
    entry = spec.agents if feature == "agents" else spec.skills
    for place in host.places(feature):
        for path, file_name in files.in_place(place).items():
            document = files.document(path)
            is_manual = document.fields.get("disable-model-invocation") is True
            if is_manual and not spec.lists_manual_skills and feature != "agents":
                continue
            text = _description(document, kind)[: entry.description]
            if not document.fields.get("description") and kind != "command":
                continue
            if spec.lists_when_to_use:
                text = f"{text} {document.fields.get('when_to_use', '')}".strip()
            name = str(document.fields.get("name") or file_name)
            yield Load(kind, path, text, framed(entry, name, text, files.full_path(path)), name)


def _description(document: Document, kind: Kind) -> str:
    """A command without one is described by its first line."""
    first_line = document.body.partition("\n")[0] if kind == "command" else ""
    return str(document.fields.get("description") or first_line).strip()


def _unique(host: Host, feature: str, loads: list[Load]) -> list[Load]:
    """Most hosts take one of the items that have the same name."""
    return loads if feature in host.repeats else list({load.name: load for load in reversed(loads)}.values())
