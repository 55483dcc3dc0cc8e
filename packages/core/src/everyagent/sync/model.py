"""The sources, as the plan sees them."""

from typing import Any

from everyagent.config.schema import Feature
from everyagent.formats.frontmatter import Document
from everyagent.support.record import Record
from everyagent.sync.notes import Code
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
    # A derived rule is made from the instruction file at `path`, for the hosts that do not read that file.
    is_derived: bool = False
    native_readers: tuple[str, ...] = ()


class Skill(Record, frozen=True):
    name: str  # the one that hosts list it under
    folder: str
    files: dict[str, Blob]  # by path within the folder
    hosts: tuple[str, ...] = ()
    problems: tuple[tuple[Code, str], ...] = ()
    only_by_request: bool = False  # the user starts it; the model is not told of it
    error: str = ""  # why it cannot be used at all

    @property
    def main_file(self) -> str:
        """The name of its `SKILL.md`, in whatever letter case."""
        return next(name for name in self.files if name.upper() == "SKILL.MD")

    @property
    def folder_name(self) -> str:
        return self.folder.rpartition("/")[2]
