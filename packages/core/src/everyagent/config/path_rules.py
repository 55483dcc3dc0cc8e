"""Which `Read` or `Edit` rule covers a file. Claude Code reads a list of them as one `.gitignore`."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from unicodedata import normalize

from everyagent import project
from everyagent.config import permissions
from everyagent.config.permissions import Rule


def covering(rules: Iterable[Rule], path: str, root: str, decision: str = "deny") -> Rule | None:
    """Returns one of the rules that covers the absolute `path`, if any does. They must be of one kind."""
    by_start: dict[str, list[Rule]] = {}
    for rule in rules:
        by_start.setdefault(_start(rule.pattern), []).append(rule)
    for start, listed in by_start.items():
        top = {"//": os.path.splitdrive(path)[0] + os.sep, "~/": os.path.expanduser("~")}.get(start, root)
        for folder in dict.fromkeys([top, os.path.realpath(top)]):
            for name in project.inside(_comparable(folder), [_comparable(path)]):
                if found := covering_name(listed, name, decision, is_folder=os.path.isdir(path)):
                    return found
    return None


def covering_name(
    rules: Sequence[Rule], name: str, decision: str = "deny", *, is_folder: bool = False
) -> Rule | None:
    """`name` is relative to where the rules start. An exception cannot reach into a covered folder."""
    name = _comparable(name)
    # This plain search leaves few rules, and often none, so that no glob has to be compiled.
    rules = [rule for rule in rules if permissions.trigger_word(rule).casefold() in name]
    parts = name.split("/")
    for depth in range(1, len(parts) + 1):
        inner, inner_is_folder = "/".join(parts[:depth]), is_folder or depth < len(parts)
        for rule in reversed(rules):  # The last rule that matches decides.
            if _matches(rule.pattern.removeprefix("!"), decision, inner, inner_is_folder):
                if rule.is_exception:
                    break
                return rule
    return None


def _start(pattern: str) -> str:
    """Rules that start differently form separate lists, so an exception reaches only the relative ones."""
    return next((start for start in ("//", "~/", "/") if pattern.startswith(start)), "")


@cache
def _matches(pattern: str, decision: str, name: str, is_folder: bool) -> bool:
    from wcmatch import glob

    if pattern.endswith("/") and not is_folder:
        return False
    if _start(pattern) in ("//", "~/"):
        pattern = pattern[1:]
    rooted = permissions.project_glob(pattern, decision).removesuffix("/**")
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    return glob.globmatch(name, _comparable(rooted), flags=flags)


def _comparable(path: str) -> str:
    """Claude Code ignores letter case on every system. On macOS, two spellings of `é` are one name too."""
    return normalize("NFC", path).casefold()
