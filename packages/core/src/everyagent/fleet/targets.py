"""Turning what the user named into a list of repositories."""

import os
from collections.abc import Iterable, Iterator

from everyagent import project
from everyagent.formats import text
from everyagent.packs import sources
from everyagent.support import files
from everyagent.support.errors import UserError
from everyagent.sync.tree.stores import SKIPPED_NAMES

MAX_DEPTH = 3  # Enough for clones that are kept as HOST/OWNER/NAME.


def expand(arguments: Iterable[str]) -> list[str]:
    """Returns URLs and folders. One that does not exist stays in the list, and fails in its own row."""
    entries = [entry for one in arguments for entry in (_listed_in(one) if os.path.isfile(one) else [one])]
    found = [
        target
        for entry in entries
        for target in (_repositories_in(entry, MAX_DEPTH) if os.path.isdir(entry) else [entry])
    ]
    if not found:
        raise UserError(
            "There is no repository there. Name clones, folders of clones, URLs or a file of them."
        )
    return list(dict.fromkeys(found))


def _listed_in(file: str) -> Iterator[str]:
    """A relative path starts at the file's folder."""
    for line in map(str.strip, text.decode(files.read(file), file).splitlines()):
        if line and not line.startswith("#"):
            path = os.path.join(os.path.dirname(file), os.path.expanduser(line))
            yield line if sources.is_url(line) or not os.path.exists(path) else path


def _repositories_in(folder: str, depth: int) -> Iterator[str]:
    if project.is_set_up(folder) or os.path.lexists(os.path.join(folder, ".git")):
        yield os.path.normpath(folder)
    elif not os.access(folder, os.R_OK | os.X_OK):
        yield folder
    elif depth:
        for name in sorted(os.listdir(folder)):
            path = os.path.join(folder, name)
            if os.path.isdir(path) and name not in SKIPPED_NAMES and not name.startswith("."):
                yield from _repositories_in(path, depth - 1)
