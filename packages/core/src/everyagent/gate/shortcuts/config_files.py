"""Shortcuts in a project's settings: loosened checks, a file that no longer parses, a stale lock file."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from everyagent.formats import structured
from everyagent.formats.text import ParseError
from everyagent.gate.shortcuts import patterns
from everyagent.gate.shortcuts.edit import Edit, Shortcut, line_number
from everyagent.gate.shortcuts.patterns import FileType, Manifest
from everyagent.support.errors import UserError

SUFFIXES = (".json", ".jsonc", ".toml", ".yaml", ".yml")
_MAX_PARSED_CHARACTERS = 300_000  # Larger files are data, and slow to parse.
# These may have comments and trailing commas, although their names end in `.json`.
_JSON_WITH_COMMENTS = (
    r"(?i)config|settings|rc\.json$|\.jsonc$|(^|/)(\.\w+/|biome|deno|turbo|opencode|devcontainer)"
)


def loosened(edit: Edit) -> Iterator[Shortcut]:
    for file_type in patterns.types_of(edit.path):
        if file_type.removed and edit.old and edit.new:
            yield from _removed_settings(file_type, edit)
            yield from _moved_limits(edit, file_type.floor, lambda old, new: new < old)
            yield from _moved_limits(edit, file_type.ceiling, lambda old, new: new > old)
            yield from _changed_lists(edit)


def broken(edit: Edit) -> Iterator[Shortcut]:
    """A file that never parsed, such as a template, is left alone."""
    if not (edit.old and edit.new and edit.path.endswith(SUFFIXES)) or len(edit.new) > _MAX_PARSED_CHARACTERS:
        return
    if (line := _error_line(edit.path, edit.new)) and not _error_line(edit.path, edit.old):
        yield Shortcut("broken-config", edit.path, line)


def stale_lockfile(edit: Edit, changed: set[str], is_tracked: Callable[[str], bool]) -> Iterator[Shortcut]:
    """The lock file is beside the manifest or, in a workspace, above it."""
    for manifest in patterns.built_in().manifests:
        if not (edit.old and edit.new and re.search(manifest.paths, edit.path)):
            continue
        if _dependencies(manifest, edit.path, edit.new) <= _dependencies(manifest, edit.path, edit.old):
            continue
        parts = edit.path.split("/")[:-1]
        folders = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
        locks = [posixpath.join(folder, name) for folder in folders for name in manifest.locks]
        if changed.isdisjoint(locks) and (lock := next(filter(is_tracked, locks), None)):
            yield Shortcut("stale-lockfile", edit.path, detail=f"It is {lock}.")


def _removed_settings(file_type: FileType, edit: Edit) -> Iterator[Shortcut]:
    old, new = (
        {match[0] for match in patterns.matches(file_type.removed, text)} for text in (edit.old, edit.new)
    )
    if len(new) < len(old):
        yield Shortcut("loosened-setting", edit.path, detail=f"`{min(old - new)}` is gone.")


def _moved_limits(edit: Edit, pattern: str, is_looser: Callable[[float, float], bool]) -> Iterator[Shortcut]:
    old, new = patterns.matches(pattern, edit.old), patterns.matches(pattern, edit.new)
    if [match[1] for match in old] != [match[1] for match in new]:  # Which one is which would be a guess.
        return
    for before, after in zip(old, new, strict=True):
        if is_looser(float(before[2]), float(after[2])):
            detail = f"`{after[1]}` goes from {before[2]} to {after[2]}."
            yield Shortcut("loosened-setting", edit.path, line_number(edit.new, after.start()), detail)


def _changed_lists(edit: Edit) -> Iterator[Shortcut]:
    lists = patterns.built_in().lists
    old, new = _values(edit.path, edit.old), _values(edit.path, edit.new)
    for changed, pattern, verb in (
        (new - old, lists["growing"], "gains"),
        (old - new, lists["shrinking"], "loses"),
    ):
        found = sorted((key, value) for key, value in changed if re.search(pattern, key))
        if found and old and new:
            yield Shortcut("loosened-setting", edit.path, detail=f"`{found[0][0]}` {verb} `{found[0][1]}`.")


def _dependencies(manifest: Manifest, path: str, text: str) -> set[object]:
    if manifest.lines:
        return {match[0].strip() for match in patterns.matches(manifest.lines, text)}
    values = ((re.match(manifest.keys, key), key, value) for key, value in _values(path, text))
    return {match[0] if manifest.names_only else (key, value) for match, key, value in values if match}


def _values(path: str, text: str) -> set[tuple[str, str]]:
    """Returns each plain value with its dotted key; none if the file cannot be parsed."""
    try:
        return set(_flattened("", structured.read(text.encode(), path))) if path.endswith(SUFFIXES) else set()
    except UserError:
        return set()


def _flattened(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(f"{key}.{name}" if key else str(name), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(key, inner)
    else:
        yield key, str(value)


def _error_line(path: str, text: str) -> int | None:
    """Returns the line of a syntax error. The parser's message is not used, as it may quote a secret."""
    import json

    if path.endswith((".yaml", ".yml")):
        return _yaml_error_line(text)
    try:
        if path.endswith(".toml") or _may_have_comments(path, text):
            structured.format_of(path).parse(text)
        else:
            json.loads(text)
    except ParseError as error:
        return error.line
    except (ValueError, RecursionError) as error:
        return int(getattr(error, "lineno", 1))
    return None


def _may_have_comments(path: str, text: str) -> bool:
    if posixpath.basename(path) == "package.json":
        return False
    return bool(re.search(_JSON_WITH_COMMENTS, path) or re.search(r"(?m)(^|[\s,])/[/*]", text))


def _yaml_error_line(text: str) -> int | None:
    """It only parses, and builds no values, so any tags and several documents are fine."""
    import yaml

    if re.search(r"(?<!\$)\{\{|\{%|<%", text):  # It is a template.
        return None
    try:
        list(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        return mark.line + 1 if mark else 1
    return None
