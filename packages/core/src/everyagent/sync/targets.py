"""What a plan asks for: a whole file, or one part of a file that is the user's."""

from everyagent.config.schema import Feature
from everyagent.hosts.schema.places import Setting
from everyagent.support.record import Record
from everyagent.sync.lockfile.entries import KeyPath
from everyagent.sync.notes import Note
from everyagent.sync.tree.large_files import Content


class Target(Record, frozen=True, kw_only=True):
    path: str
    # What this is made from: a file, or a name such as `mcp.<name>`. Empty if there is no source to edit.
    source: str = ""
    source_hash: str = ""  # Empty for a plain copy, which has the same hash as its source.
    host: str = ""  # The id of the host whose dialect it is in.


class File(Target, frozen=True):
    content: Content
    executable: bool = False
    group: str = ""  # The folder of its skill, whose files are written all together or not at all.
    is_link: bool = False  # As in `Blob`.

    @property
    def data(self) -> bytes:
        return bytes(self.content)


class Key(Target, frozen=True):
    """One key of a JSON, TOML or YAML file."""

    key: KeyPath
    value: object
    # A default is written only if the key is absent. The user may replace it with any value.
    is_default: bool = False
    goes_before: tuple[str, ...] = ()  # Keys of the same table that must come after this one.


class Item(Target, frozen=True):
    """One item of a list in a JSON, TOML or YAML file. It is recognised by its exact value."""

    key: KeyPath
    value: object
    required_lists: tuple[str, ...] = ()  # Lists that must exist in the same table, even if they are empty.


class Block(Target, frozen=True):
    """Marked lines in a Markdown file."""

    name: str
    text: str
    inside: KeyPath = ()  # In a JSON, TOML or YAML file: the key whose text holds the block.
    is_disposable: bool = False  # Whether it is simply written again if somebody has changed it.


class Body(Target, frozen=True):
    """All of a Markdown file except its marked blocks."""

    data: bytes


class Source(Record, frozen=True):
    """One piece of the shared setup: a skill, a rule, a server and so on."""

    feature: Feature
    name: str
    path: str
    audience: tuple[str, ...] = ()  # The hosts that it is meant for. Empty for all.
    key: str = ""  # If it is declared in the config: its source name, as in `Target.source`.
    # Whether it is instruction text that is passed on as a rule, and the hosts that read it without one.
    is_derived: bool = False
    native_readers: tuple[str, ...] = ()

    def holds(self, source: str) -> bool:
        """Whether a target's `source` is this piece, or a file of it."""
        return f"{source}/".startswith(f"{self.key or self.path}/")


class Delivery(Record, frozen=True):
    """Records that the plan gets one piece of the setup to one host."""

    host: str
    feature: str
    name: str
    places: tuple[str, ...] = ()  # The paths of the places in which the host finds it.


Planned = Source | Target | Delivery | Note


def from_setting(setting: Setting) -> Target:
    """Returns the target for a setting that a host's descriptor asks for."""
    if setting.how == "block":
        return Block(path=setting.path, name=setting.key[0], text=setting.value + "\n")
    if setting.how == "item":
        return Item(path=setting.path, key=setting.key, value=setting.value)
    return Key(path=setting.path, key=setting.key, value=setting.value, is_default=True)
