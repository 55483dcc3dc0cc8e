"""Adopting skills."""

import posixpath
from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.formats import frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.sync.adoption import conflicts, other_tools, private, results
from everyagent.sync.adoption.conflicts import Version, comparable
from everyagent.sync.adoption.results import Adopted, Adoption, Result, Unshared
from everyagent.sync.features.front_matter import first_line
from everyagent.sync.features.skills import source
from everyagent.sync.features.skills.source import Skill
from everyagent.sync.lockfile.entries import FileEntry
from everyagent.sync.parts import digest_of
from everyagent.sync.paths import RECEIPT, SKILL_FILE, SKILLS, UNSHARED_SKILLS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob


def adopt_skills(adoption: Adoption) -> Iterator[Result]:
    yield from _new_files_in_copies(adoption)
    by_name: dict[str, list[Version[Skill]]] = {}
    for version in _originals(adoption):
        skill = version.content
        found = Unshared("skills", skill.name, version.path, version.readers)
        if skill.error:
            yield replace(found, code="unreadable", reason=f"not adopted: {skill.error}")
        elif kept := adoption.kept_to_host("skills", skill.name, version.path, version.readers):
            yield kept
        elif reason := private.in_files(adoption.tree, skill.files):
            yield replace(found, code="not-portable", reason=reason)
        else:
            by_name.setdefault(skill.name.lower(), []).append(version)
    yield from _linked_from_elsewhere(adoption)
    if not by_name:
        return
    sources = source.read_all(adoption.tree, adoption.whole_files)
    taken = {name.lower(): skill for skill in sources for name in (skill.name, skill.folder_name)}
    for name, versions in by_name.items():
        first = versions[0].content
        if existing := taken.get(name) or taken.get(first.folder_name.lower()):
            versions.insert(0, Version(existing, existing.folder, readers=_readers(adoption, existing)))
        yield from _adopt_one(adoption, versions, taken)


def _new_files_in_copies(adoption: Adoption) -> Iterator[Result]:
    """A file that was added to a host's copy of a skill goes into the skill's source."""
    tree = adoption.tree
    files = (entry for entry in adoption.entries if isinstance(entry, FileEntry))
    mains = {one.path.rpartition("/")[0]: one for one in files if one.source.endswith(f"/{SKILL_FILE}")}
    for top in sorted({folder.rpartition("/")[0] for folder in mains}):
        for path in tree.under(top):
            if path in adoption.whole_files or tree.real(path) != path or path.endswith(RECEIPT):
                continue
            folder = path
            while folder and folder not in mains:
                folder = posixpath.dirname(folder)
            if folder and folder != path:
                yield from _add_to_source(tree, mains[folder], path, path.removeprefix(folder))


def _add_to_source(tree: Tree, main: FileEntry, path: str, within_skill: str) -> Iterator[Result]:
    source_path, blob = posixpath.dirname(main.source) + within_skill, tree.read(path)
    if not blob or tree.is_file(source_path) or not tree.is_file(main.source):
        return
    yield Adopted("skills", path)
    created = results.write_source(tree, source_path, source.relinked(tree, blob, path, source_path))
    if main.is_adopted_original:
        yield created
    yield FileEntry(path, hash=digest_of(blob), source=source_path, adopted_from=main.adopted_from)


def _originals(adoption: Adoption) -> list[Version[Skill]]:
    """The skills in hosts' own folders. A link and the folder that it leads to count as one."""
    tree = adoption.tree
    sources = {
        tree.real(f"{folder}/{SKILL_FILE}")
        for top in (SKILLS, UNSHARED_SKILLS)
        for folder in source.folders(tree, top)
    }
    by_real_path: dict[str, Version[Skill]] = {}
    for host, place in adoption.places("skills", other_tools.as_hosts(tree)):
        top = place.path.removesuffix("/{name}")
        if tree.real(top) == tree.real(SKILLS):
            continue
        for folder, paths in source.folders(tree, top).items():
            real = adoption.new_real_path(f"{folder}/{SKILL_FILE}")
            if not real or real in sources or f"{folder}/{RECEIPT}" in paths:
                continue
            if folder.rpartition("/")[0] != top and not tree.store.is_repository:
                continue  # A host keeps its built-in skills in such subfolders.
            first = by_real_path.get(real) or Version(source.read_one(tree, folder, paths), folder, host.id)
            by_real_path[real] = replace(first, readers=(*first.readers, *adoption.readers("skills", place)))
    return list(by_real_path.values())


def _linked_from_elsewhere(adoption: Adoption) -> Iterator[Unshared]:
    """A person's skill that is a link to a folder of their own. We do not take over that folder's files."""
    tree = adoption.tree
    if tree.store.is_repository:
        return
    for _, place in results.places(adoption.hosts_with("skills"), "skills"):
        top = place.path.removesuffix("/{name}")
        for link in tree.links_to_folders(top):
            is_from_pack = "/everyagent/packs/" in f"{tree.real(link)}"
            if tree.read(f"{link}/{SKILL_FILE}") and not tree.under(link) and not is_from_pack:
                reason = "not adopted: it is a link; `everyagent pack add` gives its folder to every host"
                readers = adoption.readers("skills", place)
                yield Unshared("skills", link.rpartition("/")[2], link, readers, "not-portable", reason)


def _readers(adoption: Adoption, skill: Skill) -> tuple[str, ...]:
    place = f"{SKILLS}/{{name}}"
    if not skill.folder.startswith(SKILLS):
        return ()
    return tuple(host.id for host in adoption.hosts if place in (one.path for one in host.skills))


def _adopt_one(
    adoption: Adoption, versions: list[Version[Skill]], taken: dict[str, Skill]
) -> Iterator[Result]:
    tree, name = adoption.tree, versions[0].content.name
    decision = conflicts.decide(adoption, name, versions, _mean_the_same)
    yield from conflicts.report("skills", name, versions, decision)
    if not (winner := decision.winner):
        return
    folder = versions[0].path if versions[0].is_source else _new_folder(tree, winner.content)
    for version in decision.replaced:
        for path in _real_paths(tree, version.content).values():
            yield results.move_to_originals(tree, path, f"{folder}/{SKILL_FILE}")
    if not winner.is_source:
        taken[winner.content.folder_name.lower()] = replace(winner.content, folder=folder)
        yield Adopted("skills", name)
        files = source.files_for(tree, winner.content, folder)
        files[SKILL_FILE] = _with_required_keys(files[SKILL_FILE], winner.content)
        yield from (results.write_source(tree, f"{folder}/{name}", blob) for name, blob in files.items())
    for version in decision.matching:
        for name, path in _real_paths(tree, version.content).items():
            if version.host_id in other_tools.IDS:
                yield results.origin(path, f"{folder}/{name}")
            elif tree.read(f"{folder}/{name}"):
                yield results.claim(path, tree.read(path), f"{folder}/{name}", version.host_id)


def _new_folder(tree: Tree, skill: Skill) -> str:
    """A source must be committed, so it goes into our own folder if git ignores the usual one."""
    usual = f"{SKILLS}/{skill.folder_name}"
    is_usable = tree.real(usual) and not tree.ignored([f"{usual}/{SKILL_FILE}"]) and not tree.is_folder(usual)
    return usual if is_usable else f"{UNSHARED_SKILLS}/{skill.folder_name}"


def _real_paths(tree: Tree, skill: Skill) -> dict[str, str]:
    return {name: real for name in skill.files if (real := tree.real(f"{skill.folder}/{name}"))}


def _with_required_keys(main: Blob, skill: Skill) -> Blob:
    """Claude Code does without a name and a description; other hosts do not."""
    path = f"{skill.folder}/{SKILL_FILE}"
    document = frontmatter.read(main.data, path)
    needed = {"name": skill.folder_name, "description": first_line(document.body) or skill.folder_name}
    missing = {key: value for key, value in needed.items() if not document.fields.get(key)}
    if not missing:
        return main
    data = frontmatter.write(main.data, path, Document(document.fields | missing, document.body))
    return Blob(data, main.executable)


def _mean_the_same(winner: Version[Skill], other: Version[Skill]) -> bool:
    one, two = winner.content, other.content
    if one.folder_name != two.folder_name or one.files.keys() != two.files.keys() or one.error:
        return False
    return all(
        one.files[name].content == two.files[name].content or _meaning(one, name) == _meaning(two, name)
        for name in one.files
    )


def _meaning(skill: Skill, name: str) -> object:
    """White space means nothing in Markdown, but may in a script."""
    data = skill.files[name].data
    if name == SKILL_FILE:
        document = frontmatter.read(data, name)
        return document.fields, comparable(document.body)
    return comparable(data.decode(errors="replace")) if name.endswith(".md") else data.replace(b"\r\n", b"\n")
