"""Some hosts name a project's folder after its path, with a dash for each other character."""

import os
import re
from functools import cache


@cache
def path_of(name: str) -> str:
    """Returns the existing folder with that name, or an empty string if there is none or more than one."""
    words = _words(name)
    start = os.sep
    if os.name == "nt" and words:
        start = f"{words.pop(0)}:{os.sep}"
    found = {os.path.realpath(folder) for folder in _folders_below(start, words)} if words else set()
    return found.pop() if len(found) == 1 else ""


def _folders_below(folder: str, words: list[str]) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    if not words:
        return [folder]
    return [
        found
        for name in names
        if (part := _words(name)) and part == words[: len(part)]
        for found in _folders_below(os.path.join(folder, name), words[len(part) :])
    ]


def _words(name: str) -> list[str]:
    return re.findall("[A-Za-z0-9]+", name)
