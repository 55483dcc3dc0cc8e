"""The sources, as the plan sees them."""

from typing import Any

from everyagent.config.schema import Feature
from everyagent.formats.frontmatter import Document
from everyagent.support.record import Record
from everyagent.sync.tree.stores import Blob


class Text(Record, frozen=True):
    """A rule, a command or a subagent."""

    feature: Feature
    name: str
    path: str
    basis: str
    document: Document  # without `hosts` and `native`
    hosts: tuple[str, ...] = ()
    native: dict[str, dict[str, Any]] = {}


class Skill(Record, frozen=True):
    name: str  # the one that hosts list it under
    folder: str
    files: dict[str, Blob]  # by path within the folder
    hosts: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    only_by_request: bool = False

    @property
    def folder_name(self) -> str:
        return self.folder.rpartition("/")[2]
