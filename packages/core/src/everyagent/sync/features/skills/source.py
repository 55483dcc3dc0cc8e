"""Skills, checked against the Agent Skills format (https://agentskills.io/specification)."""

import re
from collections.abc import Container, Iterator

from msgspec.structs import replace

from everyagent.formats import frontmatter
from everyagent.formats.structured import Table
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.features.front_matter import audience, with_standard_keys
from everyagent.sync.features.skills import manual
from everyagent.sync.notes import Code
from everyagent.sync.paths import SKILL_FILE, SKILL_POLICY, SKILLS, UNSHARED_SKILLS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

MAX_BYTES = 2**30
_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")
_PLACEHOLDER = re.compile(r"\$\{CLAUDE_[A-Z_]+\}|\$ARGUMENTS\[\d+\]")
_MAX_LENGTHS = {"name": 64, "description": 1024, "compatibility": 500}


class Skill(Record, frozen=True):
    name: str  # The name that hosts list it under.
    folder: str
    files: dict[str, Blob]  # By path within the folder.
    hosts: tuple[str, ...] = ()  # The hosts that it is meant for. Empty for all.
    problems: tuple[tuple[Code, str], ...] = ()
    only_by_request: bool = False  # Only the user can start it. The model is not told about it.
    error: str = ""  # Why it cannot be used at all.
    has_paths: bool = False  # It is only about some files.
    placeholder: str = ""  # The first of Claude Code's placeholders in its text.

    @property
    def main_file(self) -> str:
        """The name of its `SKILL.md`, in whatever letter case."""
        return next(name for name in self.files if name.upper() == "SKILL.MD")

    @property
    def folder_name(self) -> str:
        return self.folder.rpartition("/")[2]


def read_all(tree: Tree, generated: Container[str] = ()) -> list[Skill]:
    """The source skills. `generated` are the files that we wrote, which are copies and not sources."""
    found = folders(tree, SKILLS) | folders(tree, UNSHARED_SKILLS)
    sources = {folder: paths for folder, paths in found.items() if f"{folder}/{SKILL_FILE}" not in generated}
    return _with_unique_names(read(tree, sources))


def _with_unique_names(skills: list[Skill]) -> list[Skill]:
    """A skill whose name is taken goes by its folder, and is not copied over the other one."""
    taken: dict[str, Skill] = {}
    result = []
    for skill in sorted(skills, key=lambda skill: skill.name != skill.folder_name):
        names = (skill.name.lower(), skill.folder_name.lower())
        if other := taken.get(names[0]) or taken.get(names[1]):
            error = f"{other.folder} and {skill.folder} have the same name. Rename one."
            result.append(replace(skill, name=skill.folder, error=error))
        else:
            taken |= dict.fromkeys(names, skill)
            result.append(skill)
    return result


def folders(tree: Tree, top: str) -> dict[str, list[str]]:
    """Each skill's folder below `top`, with the paths of its files. A skill inside another is part of it."""
    paths = tree.under(top)
    with_skill_file = {path.rpartition("/")[0] for path in paths if path.upper().endswith("/SKILL.MD")}
    found: dict[str, list[str]] = {}
    for path in paths:
        end = path.find("/", len(top) + 1)
        while end > 0 and path[:end] not in with_skill_file:
            end = path.find("/", end + 1)
        if end > 0:
            found.setdefault(path[:end], []).append(path)
    return found


def read(tree: Tree, paths_by_folder: dict[str, list[str]]) -> list[Skill]:
    skills, size = [], 0
    for folder, paths in paths_by_folder.items():
        skill = read_one(tree, folder, paths)
        skills.append(skill)
        size += sum(len(blob.content) for blob in skill.files.values())
        if size > MAX_BYTES:
            raise UserError(f"At {folder}, the skills are past the limit of {MAX_BYTES >> 30} GiB in all.")
    return skills


def read_one(tree: Tree, folder: str, paths: list[str]) -> Skill:
    """Reads a skill's files, and adds the quotes that its front matter needs to be valid YAML."""
    files = {path[len(folder) + 1 :]: blob for path in paths if (blob := tree.read(path))}
    if SKILL_POLICY in files and manual.is_generated(files[SKILL_POLICY].data):
        del files[SKILL_POLICY]
    main = next(name for name in files if name.upper() == "SKILL.MD")
    path, written, folder_name = f"{folder}/{main}", files[main], folder.rpartition("/")[2]
    try:
        data, document = frontmatter.read_and_repair(written.data, path)
        fields = with_standard_keys(document.fields)
        hosts = audience(tree.catalog, fields.get("hosts"), path)
    except UserError as error:
        return Skill(folder_name, folder, files, error=error.reason)
    files[main] = Blob(data, written.executable)
    problems = list(_problems(document.fields, folder_name))
    if data != written.data and not frontmatter.is_valid_yaml(written.data, path):
        text = "its front matter is not valid YAML, so some hosts drop it: put the values in quotes"
        problems.append(("invalid-skill", text))
    if main != SKILL_FILE:
        problems.append(("invalid-skill", f"hosts look for {SKILL_FILE}, in exactly these letters"))
    placeholder = _PLACEHOLDER.search(document.body)
    return Skill(
        fields.get("name") or folder_name,
        folder,
        files,
        hosts,
        tuple(problems),
        only_by_request=fields.get(manual.KEY) is True,
        has_paths=bool(fields.get("paths")),
        placeholder=placeholder[0] if placeholder else "",
    )


def files_for(tree: Tree, skill: Skill, folder: str) -> dict[str, Blob]:
    """The skill's files as they must be in another folder."""
    return {
        name: relinked(tree, blob, f"{skill.folder}/{name}", f"{folder}/{name}")
        for name, blob in skill.files.items()
    }


def relinked(tree: Tree, blob: Blob, old_path: str, new_path: str) -> Blob:
    """Rewrites the links that leave the folder of skills. Those to other skills move along with them."""
    if not old_path.endswith(".md") or b"../../" not in blob.data:
        return blob
    skills_folder = "/".join(old_path.split("/")[:2])
    return Blob(tree.relinked(blob.data, old_path, new_path, moves_along=skills_folder), blob.executable)


def _problems(fields: Table, folder_name: str) -> Iterator[tuple[Code, str]]:
    for key in ("name", "description"):
        if not fields.get(key):
            yield "invalid-skill", f"it has no `{key}`, so some hosts drop it"
    for key, limit in _MAX_LENGTHS.items():
        if len(str(fields.get(key, ""))) > limit:
            yield "skill-format", f"its `{key}` is longer than {limit} characters"
    name = str(fields.get("name") or "")
    if name and not (_NAME.fullmatch(name) and name == name.lower()):
        yield "skill-format", "its `name` may hold only lower-case letters, digits and single hyphens"
    elif name and name != folder_name:
        yield "skill-format", f"its `name` {name!r} differs from its folder's"
    if not isinstance(fields.get("metadata") or {}, dict):
        yield "skill-format", "its `metadata` must be a table of keys"
