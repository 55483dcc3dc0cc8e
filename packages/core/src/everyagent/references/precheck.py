"""The gate's quick tests of whether a change can make a reference stale. They load no parser and no plan."""

import posixpath
from bisect import bisect_left
from collections.abc import Collection, Iterable
from contextlib import closing

from everyagent.config.schema import Config
from everyagent.references import texts
from everyagent.support import git
from everyagent.support.files import MAX_BYTES
from everyagent.sync.lockfile import light_reader


def is_read_by_agents(root: str, path: str, config: Config) -> bool:
    return _may_be_selected(path, config) or path in _in_lockfile(root)


def is_any_named(
    root: str, revision: str | None, deleted: list[str], names: set[str], config: Config
) -> bool:
    """Whether a text, in the commit or the index, may speak of a deleted file or one of the names."""
    if not (deleted or names):
        return False
    command = ("ls-tree", "-r", "--name-only", revision) if revision else ("ls-files",)
    listing = sorted(git.split(git.run(root, command[0], "-z", *command[1:])))
    words = names | words_for_deleted(deleted, listing)
    paths = {path for path in listing if _may_be_selected(path, config)}
    paths |= set(filter(texts.may_be_text, _in_lockfile(root)))
    with closing(git.Blobs(root)) as blobs:
        found = (blobs.read(f"{revision or ''}:./{path}", MAX_BYTES) for path in paths if "\n" not in path)
        return any(blob and has_any(blob[1], words) for blob in found)


def _may_be_selected(path: str, config: Config) -> bool:
    """A link may bring in a skill from any folder of skills."""
    return texts.is_text(path, config.docs.folders) or (
        path.endswith(".md") and bool(texts.skill_folder(path))
    )


def _in_lockfile(root: str) -> set[str]:
    """These include the files that `AGENTS.md` imports."""
    return {entry.get("path", "") for entry in light_reader.all_entries(root)}


def has_any(data: bytes, words: Collection[str]) -> bool:
    return any(word.encode(errors="surrogateescape") in data for word in words)


def words_for_deleted(deleted: Iterable[str], listing: list[str]) -> set[str]:
    """Returns the names of the deleted files, and of what went with them. `listing` is sorted."""
    words = set()
    for path in deleted:
        folder, name = posixpath.split(path)
        stem, suffix = posixpath.splitext(name)
        # Code names a module without its ending, and a command or a subagent goes by its file's name.
        words |= {name, f"{posixpath.basename(folder)}/{stem}", stem if texts.is_text(path) else name}
        words |= {
            posixpath.basename(one) for one in texts.folders_above(path) if one and not _below(listing, one)
        }
        if not any(other.endswith(suffix) for other in _below(listing, folder)):
            words.add(f"*{suffix}")
    return words


def _below(listing: list[str], folder: str) -> list[str]:
    if not folder:
        return listing
    return listing[bisect_left(listing, f"{folder}/") : bisect_left(listing, f"{folder}0")]
