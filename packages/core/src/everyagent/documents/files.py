"""Finding the documents' files. No link is followed, so nothing outside their folders is read or written."""

import os

from everyagent.project import DOCS, RULES
from everyagent.support.files import stamp

MAX_BYTES = 2**20

Stamps = dict[str, str]  # by path; a stamp changes whenever its file does


def folders(configured: tuple[str, ...] | list[str]) -> list[str]:
    """Returns every folder that is indexed: our own two, and those of the config's `[docs]`."""
    normalised = (os.path.normpath(folder).replace(os.sep, "/") for folder in configured)
    return list(dict.fromkeys([DOCS, RULES, *normalised]))


def has_no_symlink(root: str, path: str) -> bool:
    """Whether neither `path` nor any folder on the way to it is a symlink."""
    full = os.path.normpath(os.path.join(root, path))
    return os.path.realpath(full) == full


def is_readable_folder(root: str, folder: str) -> bool:
    return os.path.isdir(os.path.join(root, folder)) and has_no_symlink(root, folder)


def is_document(path: str, document_folders: list[str]) -> bool:
    """Whether `scan` would find a file at this path."""
    if not _is_markdown(path):
        return False
    below = (path.removeprefix(f"{top}/") for top in document_folders if path.startswith(f"{top}/"))
    return any(not any(map(_is_skipped, rest.split("/"))) for rest in below)


def scan(root: str, document_folders: list[str]) -> Stamps:
    """Returns the stamp of every document in the folders and their subfolders."""
    found: Stamps = {}
    pending = [folder for folder in document_folders if is_readable_folder(root, folder)]
    while pending:
        folder = pending.pop()
        for entry in _entries(os.path.join(root, folder)):
            if _is_markdown(entry.name) and entry.is_file(follow_symlinks=False):
                found[f"{folder}/{entry.name}"] = stamp([entry.path], strict=True)
            elif entry.is_dir(follow_symlinks=False):
                pending.append(f"{folder}/{entry.name}")
    return found


def read(root: str, path: str) -> bytes:
    """Reads at most one byte more than `MAX_BYTES`, which is enough to tell that a file is too large."""
    with open(os.path.join(root, path), "rb") as file:
        return file.read(MAX_BYTES + 1)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return [entry for entry in os.scandir(folder) if not _is_skipped(entry.name)]
    except FileNotFoundError:  # A checkout has just deleted it.
        return []


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name == "node_modules" or not name.isprintable()


def _is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".mdc"))
