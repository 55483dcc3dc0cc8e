"""The kinds of entry in the lockfile.

A `PartEntry` records something that a plan asked for. The other kinds record what `remove`, `pack` and the
gate need to know later.
"""

from typing import Literal, NamedTuple

from everyagent.support.record import Record

KeyPath = tuple[str, ...]
Replaced = Literal["", "null", "scalar", "empty"]

# A value of `adopted_from`: no host's file was adopted, but the user already had exactly what we would write.
FOUND_IDENTICAL = "-"
# A value of `source_hash`: the original has just been adopted, and the next plan fills the real hash in.
HASH_PENDING = "?"


class Identity(NamedTuple):
    """What an entry is about. An old entry and a new one for the same file, key or block have the same."""

    path: str
    entry_type: type[Entry]
    key: KeyPath = ()
    detail: str = ""  # Tells entries apart that have the same key, such as the items of one list.


class Entry(Record, frozen=True):
    path: str

    @property
    def identity(self) -> Identity:
        return Identity(self.path, type(self))


class PartEntry(Entry, frozen=True, kw_only=True):
    """A file, or a part of one, that `sync` keeps up to date."""

    # The hash of the content that we last wrote or accepted.
    hash: str = ""
    # As in `Target`: what it was made from, and that source's hash at the time.
    source: str = ""
    source_hash: str = ""
    # If the user wrote it: the id of the host that it was for, or FOUND_IDENTICAL. `remove` leaves it there.
    adopted_from: str = ""
    # A hash of the content that a formatter does not change. Empty if every byte counts.
    meaning: str = ""

    @property
    def is_adopted_original(self) -> bool:
        """Whether this is the user's own text, from which `init` made the source."""
        return self.adopted_from not in ("", FOUND_IDENTICAL)

    @property
    def source_version(self) -> str:
        """The hash of the source at the time. A plain copy has the same hash as its source."""
        return self.source_hash or self.hash


class FileEntry(PartEntry, frozen=True):
    """A whole file."""


class BodyEntry(PartEntry, frozen=True):
    """All of a Markdown file except its marked blocks."""


class KeyEntry(PartEntry, frozen=True):
    """One key of a JSON, TOML or YAML file."""

    key: KeyPath

    @property
    def identity(self) -> Identity:
        return Identity(self.path, KeyEntry, self.key)


class ItemEntry(PartEntry, frozen=True):
    """One item of the list at `key`. It is recognised by its hash."""

    key: KeyPath

    @property
    def identity(self) -> Identity:
        return Identity(self.path, ItemEntry, self.key, self.hash)


class BlockEntry(PartEntry, frozen=True):
    """A marked block in a Markdown file, or in the text of the key `inside`."""

    name: str
    inside: KeyPath = ()

    @property
    def identity(self) -> Identity:
        return Identity(self.path, BlockEntry, (*self.inside, self.name))


class CreatedContainer(Entry, frozen=True):
    """A file, table or list that we created only to hold our parts. It is deleted once it is empty."""

    key: KeyPath = ()  # Empty for the file itself.
    replaced: Replaced = ""  # The kind of value that the key had before, if any. That is put back.

    @property
    def identity(self) -> Identity:
        return Identity(self.path, CreatedContainer, self.key)


class UsersOwn(Entry, frozen=True):
    """A file, skill, key or list item that the user had where we would write. It never becomes ours."""

    key: KeyPath = ()
    item_hash: str = ""

    @staticmethod
    def of(entry: PartEntry) -> UsersOwn:
        return UsersOwn(entry.path, entry.identity.key, entry.identity.detail)

    @property
    def identity(self) -> Identity:
        return Identity(self.path, UsersOwn, self.key, self.item_hash)


class CreatedSource(Entry, frozen=True):
    """A source file that `init` wrote. `remove --all` may delete it while it still has this hash."""

    hash: str


class SavedOriginal(Entry, frozen=True):
    """A file of the user's, or the value of one of its keys, that we moved to `.everyagent/originals`."""

    source: str
    key: KeyPath = ()  # Empty for a whole file.

    @property
    def identity(self) -> Identity:
        return Identity(self.path, SavedOriginal, self.key)


class ReadOnlyOriginal(Entry, frozen=True):
    """A file of the user's that `source` was adopted from, and that we never edit."""

    source: str
    keyword: str = ""  # While the file contains this word, the original counts as still being there.

    @property
    def identity(self) -> Identity:
        return Identity(self.path, ReadOnlyOriginal, (self.keyword,), self.source)


class RuleInput(Entry, frozen=True):
    """A file whose text is copied into a rule. It is recorded so that the gate notices when it changes."""


class UnreadableFile(Entry, frozen=True):
    """A file that did not parse when `init` ran. `init` has reported it, so later runs do not stop at it."""


class PackPin(Entry, frozen=True):
    """The version of a pack whose skills were copied into the folder `path`."""

    name: str
    url: str  # Empty for a pack from a local folder, whose path is never committed.
    ref: str
    subfolder: str
    skills: tuple[str, ...]  # The skills that the user picked. Empty for all.
    commit: str
    hash: str  # Of all its files together.

    @property
    def identity(self) -> Identity:
        return Identity(self.path, PackPin, (self.name, self.ref, self.subfolder, *self.skills))


class PackFile(Entry, frozen=True):
    """A file that was copied from a pack."""

    pack: str
    hash: str

    @property
    def identity(self) -> Identity:
        return Identity(self.path, PackFile, (self.pack,))
