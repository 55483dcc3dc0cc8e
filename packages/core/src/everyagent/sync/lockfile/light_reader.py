"""Parsing the lockfile's JSON into plain dicts, however it is formatted.

Hooks and the gate use this module directly, because they have no time to import the typed entries of
`entries.py`.
"""

import json
import os
import re

from everyagent import project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CONFLICT_START = r"(?m)^<{7} "
_CONFLICT_MARKER = r"(<{7}|\|{7}|={7}|>{7})(?: |\r?$)"
_VERSION_AFTER_MARKER = {"<": "ours", "|": "base", "=": "theirs", ">": "all"}
_HEADER_FIELD = r'"(version|revision|selection)"\s*:\s*(\d+|"\w*")'
# A JSON object with no other object inside it, as every entry is.
_FLAT_OBJECT = r'\{(?:[^{}"]++|"(?:[^"\\\n]++|\\.)*+")*+\}'


def parse(data: bytes) -> dict[str, Any]:
    """Returns the top-level object. After a merge conflict, its `entries` are those of all sides.

    Raises ValueError if the data is not a JSON object, and has no conflict markers either.
    """
    try:
        lock = json.loads(data)
    except RecursionError:
        raise ValueError("It is nested too deeply.") from None
    except ValueError:
        text = data.decode(errors="replace")
        if not re.search(_CONFLICT_START, text):
            raise
        return _recover(text)
    if not isinstance(lock, dict):
        raise ValueError("It is not a JSON object.")
    return lock


def all_entries(root: str) -> list[dict[str, Any]]:
    """Returns the clone's own entries and then the committed ones. Each has a `path` and a `kind`."""
    folder = os.path.join(root, project.LOCK_ADDITIONS)
    additions = (
        [f"{project.LOCK_ADDITIONS}/{name}" for name in os.listdir(folder)] if os.path.isdir(folder) else []
    )
    texts = [project.worktree_store(root).read(project.LOCAL_LOCK)]
    texts += [project.read(root, path) for path in (project.LOCK, *additions)]
    return [entry for text in texts for entry in _readable_entries(text)]


def generated_files(root: str) -> dict[str, dict[str, Any]]:
    """Returns the entries for whole files, by path."""
    return {entry["path"]: entry for entry in reversed(all_entries(root)) if entry["kind"] == "file"}


def _readable_entries(data: bytes) -> list[dict[str, Any]]:
    """Never raises: a damaged lockfile still protects the files whose entries are intact."""
    if not data:
        return []
    try:
        entries = parse(data).get("entries")
    except ValueError:
        entries = _recover(data.decode(errors="replace"))["entries"]
    return [entry for entry in entries if _is_entry(entry)] if isinstance(entries, list) else []


def _is_entry(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("path"), str) and "kind" in value


def _recover(text: str) -> dict[str, Any]:
    """Picks the header fields and the entries out of text that is not valid JSON as a whole."""
    header: dict[str, Any] = {}
    entries = {}
    for version in _conflict_versions(text):
        for name, value in re.findall(_HEADER_FIELD, version):
            header.setdefault(name, int(value) if value.isdecimal() else value.strip('"'))
        for entry in _entries_in(version):
            entries[json.dumps(entry, sort_keys=True)] = entry
    return header | {"entries": list(entries.values())}


def _conflict_versions(text: str) -> list[str]:
    """Returns the whole text three times: with each conflict resolved as ours, as the base, and as theirs."""
    versions: dict[str, list[str]] = {"ours": [], "base": [], "theirs": []}
    current = "all"
    for line in text.removeprefix("\ufeff").split("\n"):
        if re.match(_CONFLICT_MARKER, line):
            current = _VERSION_AFTER_MARKER[line[0]]
            continue
        for name, lines in versions.items():
            if current in (name, "all"):
                lines.append(line)
    if not re.search(r"(?m)^\|{7}", text):  # Git shows the base only with `merge.conflictStyle = diff3`.
        del versions["base"]
    return ["\n".join(lines) for lines in versions.values()]


def _entries_in(text: str) -> list[dict[str, Any]]:
    """Finds each entry by itself, because a merge can leave one comma too many or too few between them."""
    entries = []
    for candidate in re.findall(_FLAT_OBJECT, text):
        try:
            value = json.loads(candidate)
        except ValueError, RecursionError:
            continue
        if _is_entry(value):
            entries.append(value)
    return entries
