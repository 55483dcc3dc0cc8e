"""Adopting skills."""

from collections.abc import Iterable, Iterator

from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.host import Host
from everyagent.sync.adoption import results
from everyagent.sync.adoption.results import Adopted, Result
from everyagent.sync.features.front_matter import first_line
from everyagent.sync.features.skills import source as skills_source
from everyagent.sync.model import Skill
from everyagent.sync.parts import digest_of
from everyagent.sync.paths import RECEIPT, SKILL_FILE, SKILLS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob


def candidates(tree: Tree, hosts: Iterable[Host], owned: set[str]) -> Iterator[tuple[str, str, list[str]]]:
    """The host, folder and files of each skill that is neither a source nor ours."""
    for host, place in results.places(hosts, "skills"):
        top = place.path.removesuffix("/{name}")
        for folder, paths in (
            skills_source.folders(tree, top).items() if tree.real(top) != tree.real(SKILLS) else ()
        ):
            is_direct = folder.rpartition("/")[0] == top  # deeper ones are the host's own, or a collection
            if (
                is_direct
                and results.is_original(tree, f"{folder}/{SKILL_FILE}", owned)
                and f"{folder}/{RECEIPT}" not in paths
            ):
                yield host.id, folder, paths


def adopt(tree: Tree, hosts: Iterable[Host], owned: set[str]) -> Iterator[Result]:
    sources = {
        name.lower(): skill
        for skill in skills_source.read_all(tree)
        for name in (skill.name, skill.folder_name)
    }
    by_name: dict[str, list[tuple[str, Skill]]] = {}
    offered = list(candidates(tree, hosts, owned))
    read = skills_source.read(tree, {folder: paths for _, folder, paths in offered})
    for (host_id, _, _), skill in zip(offered, read, strict=True):
        by_name.setdefault(skill.name.lower(), []).append((host_id, skill))
    for name, copies in by_name.items():
        first = copies[0][1]
        source = sources.get(name) or sources.get(first.folder_name.lower())
        versions = [*([source] if source else []), *(skill for _, skill in copies)]
        if any(_fingerprint(version) != _fingerprint(first) for version in versions):
            yield results.conflict("skills", first.name, (version.folder for version in versions))
        elif not source and tree.ignored([f"{SKILLS}/{first.folder_name}/{SKILL_FILE}"]):
            yield results.left_alone("skills", first.folder, f"git ignores {SKILLS}")
        else:
            sources[first.folder_name.lower()] = source or first
            yield from _adopt_one(tree, source, copies)


def _adopt_one(tree: Tree, source: Skill | None, copies: list[tuple[str, Skill]]) -> Iterator[Result]:
    first = copies[0][1]
    folder = source.folder if source else f"{SKILLS}/{first.folder_name}"
    if not source:
        yield Adopted("skills", first.name)
        for name, blob in (first.files | {SKILL_FILE: _completed(first)}).items():
            yield results.write_source(tree, f"{folder}/{name}", blob)
    for host_id, skill in copies:
        for name in skill.files:
            yield results.claim(
                path := f"{skill.folder}/{name}", tree.read(path), f"{folder}/{name}", host_id
            )


def _completed(skill: Skill) -> Blob:
    """Claude Code does without a name and a description; other hosts do not."""
    main, path = skill.files[SKILL_FILE], f"{skill.folder}/{SKILL_FILE}"
    document = frontmatter.read(main.data, path)
    needed = {"name": skill.folder_name, "description": first_line(document.body) or skill.folder_name}
    missing = {key: value for key, value in needed.items() if not document.fields.get(key)}
    if not missing:
        return main
    return Blob(
        frontmatter.write(main.data, path, Document(document.fields | missing, document.body)),
        main.executable,
    )


def _fingerprint(skill: Skill) -> object:
    return skill.folder_name, {name: digest_of(blob) for name, blob in skill.files.items()}
