"""Finding the formatter that a project has configured for a file. `formatters.toml` lists those we know."""

import os
import re
import shlex
from collections.abc import Iterable
from functools import cache

import tomli

from everyagent import project
from everyagent.config.gate import Formatter, Formatting, Gate, as_table
from everyagent.support import files, git
from everyagent.support.record import convert


def known(gate: Gate) -> list[Formatter]:
    """Returns the config's formatters, and then the built-in ones that they do not replace by name."""
    ours = [formatter for name, formatter in _built_in().items() if name not in gate.formatters]
    return [*gate.formatters.values(), *ours]


def find(root: str, formatters: list[Formatter], path: str) -> tuple[Formatter, str] | None:
    """Returns the formatter for a file, and the nearest folder above it that configures the formatter."""
    candidates = [formatter for formatter in formatters if path.lower().endswith(formatter.suffixes)]
    if not candidates:
        return None
    for formatter in candidates:
        if not formatter.configured_by:
            return formatter, root
    for folder in folders_up(root, os.path.dirname(path)):
        for formatter in candidates:
            if _is_configured(formatter, folder):
                return formatter, folder
    return None


def command(formatter: Formatter) -> str:
    """Returns the text under which the formatter is shown and trusted."""
    return shlex.join(formatter.run)


def commands_in_use(root: str, gate: Gate, committable: Iterable[str] | None = None) -> list[str]:
    """Returns the commands of the formatters that are configured anywhere in the project.

    Pass `committable` if you have git's list of files, which takes a second in a large repository.
    """
    if as_table(gate.formatting, Formatting).mode == "off":
        return []
    formatters = known(gate)
    folders = set(folders_up(root, ""))
    if project.checkout(root):
        names = tuple(f"/{name}" for formatter in formatters for name in formatter.configured_by)
        paths = git.committable(root) if committable is None else committable
        folders |= {os.path.join(root, os.path.dirname(path)) for path in paths if path.endswith(names)}
    return [
        command(formatter)
        for formatter in formatters
        if not formatter.configured_by or any(_is_configured(formatter, folder) for folder in folders)
    ]


def arguments(root: str, formatter: Formatter, path: str) -> list[str]:
    """Returns the command line for one file. The path is absolute, so it cannot be taken for an option."""
    run = formatter.run
    if "{edition}" in run:
        run = tuple(_rust_edition(root, path) if word == "{edition}" else word for word in run)
    return [word.replace("{path}", os.path.join(root, path)) for word in run]


def folders_up(root: str, start: str) -> list[str]:
    """Returns the project's folder `start` and each folder above it, up to the top of the git worktree."""
    top = project.checkout(root) or root
    folders = [os.path.normpath(os.path.join(root, start))]
    while len(folders[-1]) > len(top):
        folders.append(os.path.dirname(folders[-1]))
    return folders


def _is_configured(formatter: Formatter, folder: str) -> bool:
    return any(
        _exists_with_any(os.path.join(folder, name), texts) for name, texts in formatter.configured_by.items()
    )


@cache
def _exists_with_any(file: str, texts: tuple[str, ...]) -> bool:
    """Whether the file has one of the texts outside a comment. With no texts, it only needs to exist."""
    if not os.path.isfile(file):
        return False
    uncommented = re.sub(rb"(?m)^[ \t]*#.*", b"", files.read(file))
    return not texts or any(text.encode() in uncommented for text in texts)


def _rust_edition(root: str, path: str) -> str:
    """`cargo fmt` would pass the edition to rustfmt, but it cannot format stdin. So we look it up."""
    for folder in folders_up(root, os.path.dirname(path)):
        if found := re.search(rb"(?m)^\s*edition\s*=\s*.(\d{4})", files.read(f"{folder}/Cargo.toml")):
            return found[1].decode()
    return "2021"


@cache
def _built_in() -> dict[str, Formatter]:
    with open(os.path.join(os.path.dirname(__file__), "formatters.toml"), "rb") as file:
        return convert(tomli.load(file), dict[str, Formatter], "formatters.toml")
