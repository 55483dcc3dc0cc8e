"""With `links = true`, a skill reaches a host's folder as a relative symlink, wherever that loses nothing."""

import os
import posixpath
from collections.abc import Iterator

from everyagent.hosts import detect
from everyagent.hosts.schema.host import Host
from everyagent.sync.context import Context
from everyagent.sync.features.skills.source import Skill
from everyagent.sync.notes import Note
from everyagent.sync.parts import content_of, digest_of
from everyagent.sync.paths import SKILLS
from everyagent.sync.placement import Choice
from everyagent.sync.targets import File
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk, is_skill_link


def link_for(context: Context, skill: Skill, choice: Choice, folder: str) -> File | None:
    """Returns the link to put at `folder`, or None if the hosts need a copy there."""
    tree, parent = context.tree, posixpath.dirname(folder)
    if not (context.config.links and tree.store.is_repository):
        return None
    text = os.fsencode("../" * folder.count("/") + skill.folder)
    if parent == SKILLS or tree.real(parent) != parent or not is_skill_link(folder, text):
        return None
    if not all(host.follows_skill_links for host in _readers(context, skill, choice)):
        return None
    # A link that is a text file is of use only to teammates.
    if not tree.store.has_symlinks() and tree.ignored([folder]):
        return None
    source = f"{skill.folder}/{skill.main_file}"
    return File(text, is_link=True, path=folder, source=source, host=choice.host.id)


def obstacle(context: Context, skill: Skill, folder: str, copies: list[File]) -> str:
    """Returns why a link cannot take the place of these copies, or an empty string if it can."""
    tree, main = context.tree, f"{skill.folder}/{skill.main_file}"
    if tree.real(main) != main or any(content_of(copy) != tree.read(copy.source) for copy in copies):
        return "hosts need it in another form than its source has"
    if (blob := tree.read(folder)) and blob.is_link:
        return ""
    if tree.real(folder) != folder or blob:
        return "something of yours is in its place"
    if not tree.is_folder(folder):
        return ""
    if not isinstance(tree.store, Disk):
        return "git has a folder there"  # Only the disk shows all that is in it.
    ours = {copy.path for copy in copies if _is_replaceable(context, copy)}
    others = [path for path in tree.store.every_file_in(folder) if path not in ours and _stays(tree, path)]
    return f"{min(others)} differs from the source, or is not ours to delete" if others else ""


def text_file_notes(tree: Tree, folder: str) -> Iterator[Note]:
    """Where git makes no symlinks, it checks a link out as a file that holds the link's text."""
    if (blob := tree.read(folder)) and blob.is_link and not tree.store.has_symlinks():
        parent = posixpath.dirname(folder)
        text = (
            f"NOT loaded from {parent}: this clone has no symlinks. Run `git config core.symlinks true`, then"
            f" `git checkout -- {parent}`. On Windows that needs Developer Mode"
        )
        yield Note("no-symlinks", "", "skills", text, (posixpath.basename(folder),))


def _readers(context: Context, skill: Skill, choice: Choice) -> list[Host]:
    """The hosts that depend on the place. A team's own folder may serve one that is not selected."""
    tree, in_use = context.tree, set(context.config.hosts)
    if context.originals_of(f"{skill.folder}/{skill.main_file}"):
        in_use |= {choice.host.id, *detect.in_repository(tree.root, tree.catalog)}
    readers = []
    for host in context.known:
        paths = {place.path for place in host.skills}
        reads_source = f"{posixpath.dirname(skill.folder)}/{{name}}" in paths
        if host.id in in_use and choice.place.path in paths and not reads_source:
            readers.append(host)
    return readers


def _is_replaceable(context: Context, copy: File) -> bool:
    """Whether the file is the same as its source, and `sync` takes it away once it is not wanted."""
    blob = context.tree.read(copy.path)
    if not blob or blob.digest != digest_of(content_of(copy)) or copy.path in context.found_identical:
        return False
    if copy.path in context.generated:
        return True
    # Nothing would bring the skill back to a host that is not selected, once its original is moved.
    originals = context.adopted.get(copy.source, ())
    return any(one.path == copy.path and one.adopted_from in context.config.hosts for one in originals)


def _stays(tree: Tree, path: str) -> bool:
    """False for a file that this run has deleted already."""
    return tree.real(path) != path or bool(tree.read(path))
