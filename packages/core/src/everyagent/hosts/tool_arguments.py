"""Reading a tool's arguments in any host's spelling. Hooks load this, so it imports only `re`."""

import re

PATH = "file_path filePath path notebook_path target_file targetFile"
PATCH = "patchText patch command input"
PATCHED_FILE = r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)"


def commands(given: object) -> list[str]:
    """What a shell tool runs."""
    match given:
        case str():
            return [given]
        case list():
            return [command for part in given for command in commands(part)]
        case {"command": str(program), "args": list(words)}:
            from shlex import join

            return [f"{program} {join(map(str, words))}"]
        case dict():
            return commands(first(given, "command commands cmd command_line task"))
    return []


def paths(arguments: object) -> list[str]:
    """What a write tool changes."""
    patch = arguments if isinstance(arguments, str) else text(arguments, PATCH)
    patched = re.findall(PATCHED_FILE, patch) if "***" in patch else []
    edits = listed if isinstance(listed := first(arguments, "replacements"), list) else []
    named = dict.fromkeys(text(part, PATH) for part in (arguments, *edits))
    return [path for path in (*named, *patched) if path]


def text(data: object, places: str) -> str:
    """The first text at any of `places`, which are dotted paths with spaces between them."""
    for place in places.split():
        if (value := _at(data, place)) and isinstance(value, str):
            return value
    return ""


def first(data: object, places: str) -> object:
    return next(filter(None, (_at(data, place) for place in places.split())), None)


def _at(data: object, place: str) -> object:
    for key in place.split("."):
        if isinstance(data, list) and data and key == "0":
            data = data[0]
        elif isinstance(data, dict):
            data = data.get(key)
        else:
            return None
    return data
