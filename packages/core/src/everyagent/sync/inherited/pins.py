"""`.everyagent/extends.json`: the version of each extended setup, and the hashes of its files."""

import msgspec

from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.project import DOCS
from everyagent.support import versioned
from everyagent.support.errors import UserError
from everyagent.support.record import Record, convert
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.paths import PROMPT_FOLDERS, SKILLS, UNSHARED_SKILLS
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

PATH = ".everyagent/extends.json"
VERSION = 1
SCRIPTS = ".everyagent/scripts"  # What a setup's hooks, servers and checks run.
# By feature: the folder in which each file is one item.
FILE_FOLDERS = {str(feature): folder for feature, folder in PROMPT_FOLDERS.items()}
FILE_FOLDERS |= {"docs": DOCS, "scripts": SCRIPTS}
FOLDERS = tuple(f"{folder}/" for folder in (SKILLS, UNSHARED_SKILLS, *FILE_FOLDERS.values()))

Hashes = dict[str, str]  # by path


class Pin(Record, frozen=True):
    name: str
    source: str  # as it is written in `extends`
    commit: str  # empty for a folder
    hash: str  # of its settings and files
    items: dict[str, Hashes] = {}  # by names such as `skills:review`
    bases: tuple[str, ...] = ()  # the sources that it extends in turn


class Pins(Record, frozen=True):
    version: int
    setups: tuple[Pin, ...] = ()
    # The items whose files are here, each with its setup. The others are skipped, or the project has its own.
    copied: dict[str, str] = {}

    def copied_files(self) -> dict[str, Hashes]:
        """By item."""
        return {
            item: hashes
            for pin in self.setups
            for item, hashes in pin.items.items()
            if self.copied.get(item) == pin.name
        }


def content_hash(settings: Table, items: dict[str, Hashes]) -> str:
    return digest_value([settings, items])


def read(tree: Tree) -> Pins:
    if not tree.read(PATH):
        return Pins(VERSION)
    pins = convert(versioned.upgrade(structured.read(tree.data(PATH), PATH), PATH, VERSION), Pins, PATH)
    for path in (path for hashes in pins.copied_files().values() for path in hashes):
        if not path.startswith(FOLDERS) or ".." in path.split("/"):
            raise UserError(f"{PATH} lists {path}, which is not a source. Restore the file from git.")
    return pins


def stage(tree: Tree, pins: Pins) -> None:
    if pins != read(tree):
        data = msgspec.json.format(msgspec.json.encode(pins)) + b"\n"
        tree.stage(PATH, Blob(data) if pins.setups else None)
