"""Loading `patterns.toml`, which explains the fields."""

import os
import re
from functools import cache

import tomli

from everyagent.support.record import Record, convert


class FileType(Record, frozen=True):
    paths: str
    comment: str = "//"
    test: str = ""
    assertion: str = ""
    weak_assertion: str = ""
    added: dict[str, str] = {}
    removed: str = ""
    floor: str = ""
    ceiling: str = ""


class Manifest(Record, frozen=True):
    paths: str
    locks: list[str]
    keys: str = ""
    names_only: bool = False
    lines: str = ""


class Patterns(Record, frozen=True):
    test_paths: str
    foreign_paths: str
    advice: dict[str, str]
    files: dict[str, FileType]
    lists: dict[str, str]
    manifests: list[Manifest]


@cache
def built_in() -> Patterns:
    with open(os.path.join(os.path.dirname(__file__), "patterns.toml"), "rb") as file:
        return convert(tomli.load(file), Patterns, "patterns.toml")


def types_of(path: str) -> list[FileType]:
    return [file_type for file_type in built_in().files.values() if re.search(file_type.paths, path)]


def matches(pattern: str, text: str) -> list[re.Match[str]]:
    """An empty pattern matches nothing."""
    return list(re.finditer(pattern, text, re.MULTILINE)) if pattern and text else []
