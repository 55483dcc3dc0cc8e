"""Skills, checked against the Agent Skills format (https://agentskills.io/specification)."""

import re
from collections.abc import Iterator

from everyagent.formats import frontmatter
from everyagent.formats.structured import Table
from everyagent.support.errors import UserError
from everyagent.sync.features.front_matter import audience, respelled
from everyagent.sync.model import Skill
from everyagent.sync.paths import SKILL_FILE, SKILLS, UNSHARED_SKILLS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

MAX_BYTES = 2**30
_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")
_LENGTHS = {"name": 64, "description": 1024, "compatibility": 500}


def read_all(tree: Tree) -> list[Skill]:
    skills = read(tree, folders(tree, SKILLS) | folders(tree, UNSHARED_SKILLS))
    taken: dict[str, Skill] = {}
    for skill in skills:
        for name in (skill.name, skill.folder_name):
            if (other := taken.setdefault(name.lower(), skill)) is not skill:
                raise UserError(f"{other.folder} and {skill.folder} are both the skill {name!r}. Rename one.")
    return skills


def folders(tree: Tree, top: str) -> dict[str, list[str]]:
    """Each skill's folder below `top`, with the paths of its files."""
    paths = tree.under(top)
    marked = {path.rpartition("/")[0] for path in paths if path.upper().endswith("/SKILL.MD")}
    found: dict[str, list[str]] = {}
    for path in paths:
        end = path.find("/", len(top) + 1)
        while end > 0 and path[:end] not in marked:
            end = path.find("/", end + 1)
        if end > 0:
            found.setdefault(path[:end], []).append(path)
    return found


def read(tree: Tree, paths_by_folder: dict[str, list[str]]) -> list[Skill]:
    skills, size = [], 0
    for folder, paths in paths_by_folder.items():
        skills.append(skill := _read_one(tree, folder, paths))
        if (size := size + sum(len(blob.data) for blob in skill.files.values())) > MAX_BYTES:
            raise UserError(f"At {folder}, the skills are past the limit of {MAX_BYTES >> 30} GiB in all.")
    return skills


def _read_one(tree: Tree, folder: str, paths: list[str]) -> Skill:
    """The skill's files as hosts need them, with valid YAML in the main one."""
    files = {path[len(folder) + 1 :]: blob for path in paths if (blob := tree.read(path))}
    main = next(name for name in files if name.upper() == "SKILL.MD")
    path, written = f"{folder}/{main}", files[main]
    data, document = frontmatter.read_and_repair(written.data, path)
    files[main] = Blob(data, written.executable)
    fields, folder_name = respelled(document.fields), folder.rpartition("/")[2]
    problems = list(_problems(document.fields, folder_name))
    if data != written.data:
        problems.append("its front matter is not valid YAML, so some hosts drop it: put the values in quotes")
    if main != SKILL_FILE:
        problems.append(f"hosts look for {SKILL_FILE}, in exactly these letters")
    hosts, by_request = audience(fields.get("hosts"), path), fields.get("disable-model-invocation") is True
    return Skill(fields.get("name") or folder_name, folder, files, hosts, tuple(problems), by_request)


def _problems(fields: Table, folder_name: str) -> Iterator[str]:
    for key in ("name", "description"):
        if not fields.get(key):
            yield f"it has no `{key}`, so some hosts drop it"
    for key, most in _LENGTHS.items():
        if len(str(fields.get(key, ""))) > most:
            yield f"its `{key}` is longer than {most} characters"
    name = str(fields.get("name") or "")
    if name and not (_NAME.fullmatch(name) and name == name.lower()):
        yield "its `name` may hold only lower-case letters, digits and single hyphens"
    elif name and name != folder_name:
        yield f"its `name` {name!r} differs from its folder's"
    if not isinstance(fields.get("metadata") or {}, dict):
        yield "its `metadata` must be a table of keys"
