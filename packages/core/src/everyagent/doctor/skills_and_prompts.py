"""Rules, skills, commands and subagents that a host drops, repeats or takes from somewhere else."""

import glob
import os
from collections.abc import Iterator

from everyagent.doctor.context import Setup, is_user_path, locate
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

_RENAME = "Rename one of them."


def rules_that_repeat_instructions(setup: Setup, host: Host) -> Iterator[Finding]:
    instructions = setup.tree.data(INSTRUCTIONS).strip()
    if not instructions or not setup.delivered(host, "instructions"):
        return
    for path in _rule_files(setup, host):
        is_same_file = setup.tree.real(path) == setup.tree.real(INSTRUCTIONS)
        source = setup.source_of(path)
        if is_same_file or source == INSTRUCTIONS:
            continue  # A link, or a copy that `sync` keeps up to date, is the inventory's to report.
        if digest(setup.tree.data(path).strip()) == digest(instructions):
            yield Finding(
                f"{INSTRUCTIONS} arrives twice, because the rule {path} is a copy of it.",
                f"Delete {source}, and run `everyagent sync`.",
                "rule-repeats-instructions",
                path=path,
                features=("instructions",),
                level="note",
            )


def clashing_rules(setup: Setup, host: Host) -> Iterator[Finding]:
    if not host.doctor.one_rule_per_name:
        return
    first_by_name: dict[str, str] = {}
    for path in _rule_files(setup, host):
        first = first_by_name.setdefault(os.path.basename(path), path)
        if digest(setup.tree.data(first)) != digest(setup.tree.data(path)):
            problem = f"It loads only one of {first} and {path}, which have the same name."
            # `sync` would bring a generated file back under its old name.
            to_rename = first if path in setup.planned_files else path
            remedy = f"Rename {setup.source_of(to_rename)}."
            yield Finding(problem, remedy, "rule-clash", path=path, features=("rules",))


def _rule_files(setup: Setup, host: Host) -> list[str]:
    return [path for place in host.rules if "{name}" in place.path for path in setup.files(place)]


def clashing_skills(setup: Setup, host: Host) -> Iterator[Finding]:
    """Finds other skills that have the name of one of the project's, in the project or the user's home."""
    places = [*host.skills, *(host.user.skills if host.user else ())]
    folders = [locate(host, place.path) for place in places]
    for name in setup.delivered(host, "skills"):
        paths = [f"{folder.replace('{name}', name)}/{SKILL_FILE}" for folder in folders]
        ours = [f"{SKILLS}/{name}/{SKILL_FILE}"]
        ours += [path for path in paths if setup.tree.real(path) in setup.planned_files]
        for path in paths:
            if path not in ours and setup.data(host, path):
                yield from _other_skill(setup, host, name, path, ours)


def _other_skill(setup: Setup, host: Host, name: str, path: str, ours: list[str]) -> Iterator[Finding]:
    if any(_is_same_file(setup, path, our_path) for our_path in ours):
        return
    folder = os.path.dirname(path)
    if "skills" in host.repeats:
        problem = f"The skill {name} is listed twice, because it is also in {folder}."
        yield Finding(problem, _RENAME, "skill-twice", path=folder, level="note")
        return
    our_versions = {digest(setup.outcome.tree.data(our_path)) for our_path in ours}
    if digest(setup.data(host, path)) in our_versions or _is_adopted(setup, path):
        return
    # Between two versions in the project, the host picks one as it did before, which is no loss.
    is_lost = is_user_path(path) and not host.doctor.project_skill_wins
    problem = f"The skill {name} clashes with another of that name in {folder}."
    yield Finding(problem, _RENAME, "skill-clash", path=folder, level="problem" if is_lost else "note")


def _is_adopted(setup: Setup, path: str) -> bool:
    """An adopted original may be written differently from its source, but it means the same."""
    real = setup.tree.real(path)
    return any(
        isinstance(entry, PartEntry) and entry.adopted_from and entry.path == real
        for entry in setup.outcome.entries
    )


def _is_same_file(setup: Setup, existing: str, other: str) -> bool:
    """Asks the file system, so that it sees through symlinks and through names that differ only in case."""
    other = os.path.join(setup.root, other)
    return os.path.exists(other) and os.path.samefile(os.path.join(setup.root, existing), other)


def ambiguous_skills(setup: Setup, host: Host) -> Iterator[Finding]:
    """For a host that loads neither of two skills with one name."""
    first_by_name: dict[str, str] = {}
    for top in _user_skill_folders(setup, host):
        for skill_file in glob.glob(f"{glob.escape(top)}/*/{SKILL_FILE}"):
            folder = os.path.dirname(skill_file)
            name = os.path.basename(folder)
            first = first_by_name.setdefault(name, folder)
            if first != folder:
                problem = f"It refuses to load the skill {name}, which is in both {first} and {folder}."
                yield Finding(problem, _RENAME, "skill-ambiguous", path=folder, features=("skills",))


def _user_skill_folders(setup: Setup, host: Host) -> list[str]:
    """Returns the host's own folder of skills, and those that the user's config adds."""
    setting = host.doctor.skill_folders
    if not setting or not host.user:
        return []
    folders = [place.path.removesuffix("/{name}") for place in host.user.skills[:1]]
    folders += [
        folder.replace("${PWD}", setup.root) for folder in setup.strings(host, setting.path, setting.key)
    ]
    real_folders = [os.path.realpath(locate(host, folder)) for folder in folders if is_user_path(folder)]
    return list(dict.fromkeys(real_folders))


def clashing_commands(setup: Setup, host: Host) -> Iterator[Finding]:
    if not host.user or not host.doctor.user_command_wins:
        return
    for name in setup.delivered(host, "commands"):
        our_versions = {setup.tree.data(path_in(place, name)) for place in host.commands}
        for place in host.user.commands:
            path = locate(host, path_in(place, name))
            data = setup.data(host, path)
            if data and data not in our_versions:
                problem = f"The project's command {name} loses to your own in {path}."
                yield Finding(problem, _RENAME, "command-clash", path=path)


def invalid_subagents(setup: Setup, host: Host) -> Iterator[Finding]:
    rules = host.doctor.subagents
    if rules == SubagentRules():
        return
    for path in [path for place in host.agents for path in setup.files(place)]:
        try:
            subagent = frontmatter.read(setup.tree.data(path), path)
        except UserError:
            continue  # The inventory reports a file that does not parse.
        for error, remedy in _subagent_errors(subagent, rules, _file_to_edit(setup, path)):
            problem = f"It {rules.otherwise}, because {path} {error}."
            yield Finding(problem, remedy, "subagent-invalid", path=path, features=("agents",))


def _file_to_edit(setup: Setup, path: str) -> str:
    return path if _is_adopted(setup, path) else setup.source_of(path)


def _subagent_errors(subagent: Document, rules: SubagentRules, file: str) -> Iterator[tuple[str, str]]:
    """Yields each error with its remedy."""
    if len(subagent.body.strip()) < rules.min_body_length:
        yield f"has a body of under {rules.min_body_length} characters", f"In {file}, say more."
    for key in rules.mapping_keys:
        if not isinstance(subagent.fields.get(key, {}), dict):
            # Just deleting the key would give the subagent every tool.
            remedy = f"Move {file} to .everyagent/agents/, and run `everyagent sync`, which translates it."
            yield f"has a Claude-style `{key}`", remedy
    if rules.known_keys:
        for key in sorted(subagent.fields.keys() - set(rules.known_keys)):
            yield f"has the unknown key `{key}`", f"In {file}, take that key out."
