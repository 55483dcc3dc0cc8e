"""What a skill asks for beyond the open format, and what each host makes of that."""

from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.host import Host
from everyagent.sync.features.skills import manual
from everyagent.sync.features.skills.source import Skill
from everyagent.sync.notes import Note
from everyagent.sync.paths import SKILL_POLICY
from everyagent.sync.targets import Planned
from everyagent.sync.tree.stores import Blob


def may_differ(skill: Skill) -> bool:
    return bool(skill.only_by_request or skill.has_paths or skill.placeholder or _policy(skill))


def _policy(skill: Skill) -> bytes:
    return skill.files[SKILL_POLICY].data if SKILL_POLICY in skill.files else b""


def for_copies(skill: Skill) -> Skill:
    """If only its policy file keeps the skill from the model, its copies say so in their front matter."""
    if skill.only_by_request or not manual.is_asked_for_in(_policy(skill)):
        return skill
    main = skill.files[skill.main_file]
    document = frontmatter.read(main.data, skill.main_file)
    marked = Document(document.fields | {manual.KEY: True}, document.body)
    blob = Blob(frontmatter.write(main.data, skill.main_file, marked), main.executable)
    return replace(skill, files=skill.files | {skill.main_file: blob})


def plan_for_host(skill: Skill, host: Host, folders: list[str]) -> Iterator[Planned]:
    """`folders` are those in which the host finds the skill."""
    texts = [*_manual_losses(skill, host, folders), *_other_losses(skill, host)]
    yield from (Note("changed", host.id, "skills", text, (skill.name,)) for text in texts)
    if skill.only_by_request and host.reads_skill_policy and SKILL_POLICY not in skill.files:
        yield from map(manual.policy_file, folders)


def _manual_losses(skill: Skill, host: Host, folders: list[str]) -> Iterator[str]:
    by_policy = manual.is_asked_for_in(_policy(skill))
    if not (skill.only_by_request or by_policy):
        return
    if host.reads_skill_policy:
        if SKILL_POLICY in skill.files and not by_policy:
            key = ".".join(manual.POLICY_KEY)
            yield f"the model may start it; set `{key}` to false in the skill's {SKILL_POLICY}"
    elif limit := host.limits.get(manual.KEY):
        yield limit
    elif not skill.only_by_request and skill.folder in folders:
        yield f"the model may start it; add `{manual.KEY}: true` to its {skill.main_file}"


def _other_losses(skill: Skill, host: Host) -> Iterator[str]:
    if skill.placeholder and "placeholders" not in host.skill_extras:
        yield f"`{skill.placeholder}` is not filled in"
    if skill.has_paths and "paths" not in host.skill_extras:
        yield "the host ignores its `paths`, and offers it for all files"
