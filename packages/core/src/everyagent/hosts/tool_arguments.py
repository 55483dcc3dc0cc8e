"""Reading the arguments of a tool call, under the names that any host gives them.

Hooks load this module, so it imports only `re`.
"""

import re

# The keys under which hosts pass a file's path, and a patch.
PATH = "file_path filePath path notebook_path target_file targetFile"
PATCH = "patchText patch command input"
# A line of a patch that names a file.
PATCHED_FILE = r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)"


def commands(arguments: object) -> list[str]:
    """Returns the command lines that a shell tool runs."""
    match arguments:
        case str():
            return [arguments]
        case list():
            return [command for part in arguments for command in commands(part)]
        case {"command": str(program), "args": list(words)}:
            from shlex import join

            return [f"{program} {join(map(str, words))}"]
        case dict():
            return commands(first(arguments, "command commands cmd command_line task"))
    return []


def paths(arguments: object) -> list[str]:
    """Returns the files that a write tool changes."""
    patch = arguments if isinstance(arguments, str) else text(arguments, PATCH)
    patched = re.findall(PATCHED_FILE, patch) if "***" in patch else []
    replacements = first(arguments, "replacements")
    edits = replacements if isinstance(replacements, list) else []
    named = dict.fromkeys(text(part, PATH) for part in (arguments, *edits))
    return [path for path in (*named, *patched) if path]


def searched_paths(arguments: object) -> list[str]:
    """Returns the files and folders that a search tool is pointed at."""
    given = first(arguments, "path paths dir_path")
    return [path for path in (given if isinstance(given, list) else [given]) if isinstance(path, str)]


def text(data: object, keys: str) -> str:
    """Returns the first non-empty string at any of `keys`, which are written like `"cwd input.path"`."""
    for dotted_key in keys.split():
        value = _at(data, dotted_key)
        if value and isinstance(value, str):
            return value
    return ""


def first(data: object, keys: str) -> object:
    """Like `text`, but returns the first non-empty value of any type, or None."""
    return next(filter(None, (_at(data, dotted_key) for dotted_key in keys.split())), None)


def _at(data: object, dotted_key: str) -> object:
    for key in dotted_key.split("."):
        if isinstance(data, list) and data and key == "0":
            data = data[0]
        elif isinstance(data, dict):
            data = data.get(key)
        else:
            return None
    return data
