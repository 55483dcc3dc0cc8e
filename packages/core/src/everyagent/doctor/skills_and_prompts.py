"""Rules, skills, commands and subagents that a host drops, repeats or takes from elsewhere."""

import glob
import os
from collections.abc import Iterator

from everyagent.doctor.context import Setup, is_own, locate
from everyagent.doctor.finding import Finding
from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.doctor import SubagentRules
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import UserError
from everyagent.sync.features.prompts.translate import path_in
from everyagent.sync.lockfile.entries import PartEntry
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.paths import INSTRUCTIONS, SKILL_FILE, SKILLS


def faulty_rules(setup: Setup, host: Host) -> Iterator[Finding]:
    instructions = setup.tree.data(INSTRUCTIONS).strip() if setup.delivered(host, "instructions") else b""
    first: dict[str, str] = {}
    for path in (path for place in host.rules if "{name}" in place.path for path in setup.files(place)):
        data = setup.tree.data(path)
        is_same_file = setup.tree.real(path) == setup.tree.real(INSTRUCTIONS)
        if instructions and not is_same_file and digest(data.strip()) == digest(instructions):
            problem = f"{INSTRUCTIONS} arrives twice, because the rule {path} is a copy of it."
            yield Finding(
                problem,
                "Delete that rule.",
                "",
                path,
                ("instructions",),
                "note",
                code="rule-repeats-instructions",
            )
        other = first.setdefault(os.path.basename(path), path)
        if host.doctor.one_rule_per_name and digest(setup.tree.data(other)) != digest(data):
            problem = f"It loads only one of {other} and {path}, which have the same name."
            yield Finding(problem, f"Rename {path}.", path=path, features=("rules",))


def clashing_skills(setup: Setup, host: Host) -> Iterator[Finding]:
    places = [locate(host, place.path) for place in (*host.skills, *(host.user.skills if host.user else ()))]
    for name in setup.delivered(host, "skills"):
        paths = [f"{place.replace('{name}', name)}/{SKILL_FILE}" for place in places]
        paths_and_source = [*paths, f"{SKILLS}/{name}/{SKILL_FILE}"]
        ours = [
            path
            for path in paths_and_source
            if setup.tree.real(path) in setup.planned_files or path.startswith(SKILLS)
        ]
        if not any(path not in ours and os.path.exists(os.path.join(setup.root, path)) for path in paths):
            continue
        known = {digest(setup.outcome.tree.data(path)) for path in ours}
        for path in paths:
            if not (data := setup.data(host, path)) or any(_is_same(setup, path, one) for one in ours):
                continue
            where = os.path.dirname(locate(host, path))
            if "skills" in host.repeats:
                effect = "is listed twice, because it is also in"
            elif digest(data) not in known and not _is_adopted(setup, path):
                effect = "clashes with another of that name in"
            else:
                continue
            yield Finding(
                f"The skill {name} {effect} {where}.",
                "Rename one of them.",
                path=where,
                # Among the project's own versions, the host gets one as it always did.
                level="problem" if is_own(path) and not host.doctor.project_skill_wins else "note",
            )


def ambiguous_skills(setup: Setup, host: Host) -> Iterator[Finding]:
    if not (place := host.doctor.skill_folders) or not host.user:
        return
    own = [spot.path.removesuffix("/{name}") for spot in host.user.skills[:1]]
    added = [folder.replace("${PWD}", setup.root) for folder in setup.listed(host, place.path, place.key)]
    first: dict[str, str] = {}
    for top in dict.fromkeys(os.path.realpath(locate(host, top)) for top in (*own, *added) if is_own(top)):
        for folder in map(os.path.dirname, glob.glob(f"{glob.escape(top)}/*/{SKILL_FILE}")):
            if (other := first.setdefault(name := os.path.basename(folder), folder)) != folder:
                problem = f"It refuses to load the skill {name}, which is in both {other} and {folder}."
                yield Finding(problem, "Rename one of them.", path=folder, features=("skills",))


def clashing_commands(setup: Setup, host: Host) -> Iterator[Finding]:
    places = host.user.commands if host.user and host.doctor.user_command_wins else ()
    for name in setup.delivered(host, "commands"):
        ours = {setup.tree.data(path_in(place, name)) for place in host.commands}
        for path in (locate(host, path_in(place, name)) for place in places):
            if setup.data(host, path) not in (b"", *ours):
                problem = f"The project's command {name} loses to your own in {path}."
                yield Finding(problem, "Rename one of them.", path=path)


def faulty_agents(setup: Setup, host: Host) -> Iterator[Finding]:
    demands = host.doctor.subagents
    for path in (path for place in host.agents if demands != SubagentRules() for path in setup.files(place)):
        try:
            agent = frontmatter.read(setup.tree.data(path), path)
        except UserError:
            continue  # The inventory names it.
        for fault, remedy in _agent_faults(agent, demands):
            source = next(
                (
                    e.source
                    for e in setup.outcome.entries
                    if isinstance(e, PartEntry) and e.path == path and not e.adopted_from
                ),
                path,
            )
            problem = f"It {demands.otherwise}, because {path} {fault}."
            yield Finding(problem, f"In {source}, {remedy}.", path=path, features=("agents",))


def _agent_faults(agent: Document, demands: SubagentRules) -> Iterator[tuple[str, str]]:
    if len(agent.body.strip()) < demands.min_body_length:
        yield f"has a body of under {demands.min_body_length} characters", "say more"
    for key in demands.mapping_keys:
        if not isinstance(agent.fields.get(key, {}), dict):
            yield (
                f"has a Claude-style `{key}`",
                "take that key out; `.everyagent/agents/` is the place for it",
            )
    for key in sorted(agent.fields.keys() - {*demands.known_keys}) if demands.known_keys else ():
        yield f"has the unknown key `{key}`", "take that key out"


def _is_adopted(setup: Setup, path: str) -> bool:
    """An adopted original may be worded otherwise than its source, but it means the same."""
    return any(
        isinstance(entry, PartEntry) and entry.adopted_from and entry.path == setup.tree.real(path)
        for entry in setup.outcome.entries
    )


def _is_same(setup: Setup, one: str, other: str) -> bool:
    """Through links, and on a disk that ignores case."""
    first, second = (os.path.join(setup.root, path) for path in (one, other))
    return os.path.exists(second) and os.path.samefile(first, second)
