"""What a plan asks for: a whole file, or one part of a file that is the user's."""

from everyagent.config.schema import Feature
from everyagent.hosts.schema.places import Setting
from everyagent.support.record import Record
from everyagent.sync.notes import Note

KeyPath = tuple[str, ...]


class Target(Record, frozen=True, kw_only=True):
    path: str
    # The source file, or `mcp.<name>`, that this is made from; empty where there is none to edit.
    source: str = ""
    basis: str = ""  # the source's digest; empty for a plain copy
    host: str = ""  # whose dialect it is in


class File(Target, frozen=True):
    data: bytes
    executable: bool = False
    group: str = ""  # files that only make sense together: the folder of a skill


class Key(Target, frozen=True):
    """One key of a JSON, TOML or YAML file."""

    key: KeyPath
    value: object
    # A default is written where the key is absent, and gives way to any value of the user's.
    is_default: bool = False
    goes_before: tuple[str, ...] = ()  # keys beside it that it must precede


class Item(Target, frozen=True):
    """One entry of a list in such a file, recognised by its exact value."""

    key: KeyPath
    value: object
    beside: tuple[str, ...] = ()  # lists that must be there beside its own, if only empty


class Block(Target, frozen=True):
    """Marked lines in a Markdown file."""

    name: str
    text: str
    inside: KeyPath = ()  # in a JSON, TOML or YAML file: the key whose text holds the block


class Body(Target, frozen=True):
    """All of a Markdown file but its marked blocks."""

    data: bytes


class Source(Record, frozen=True):
    """One piece of the shared setup: a skill, a rule, a server and so on."""

    feature: Feature
    name: str
    path: str
    audience: tuple[str, ...] = ()  # the hosts that it is meant for; empty for all
    key: str = ""  # for what is declared in the config: its name there, as in `Target.source`
    # Whether it is instruction text that is passed on as a rule, and the hosts that read it without one.
    is_derived: bool = False
    native_readers: tuple[str, ...] = ()


class Delivery(Record, frozen=True):
    """The plan gets one piece to one host."""

    host: str
    feature: str
    name: str
    places: tuple[str, ...] = ()  # the paths of the host's places in which it finds the piece


Planned = Source | Target | Delivery | Note


def from_setting(setting: Setting) -> Target:
    if setting.how == "block":
        return Block(path=setting.path, name=setting.key[0], text=setting.value + "\n")
    if setting.how == "item":
        return Item(path=setting.path, key=setting.key, value=setting.value)
    return Key(path=setting.path, key=setting.key, value=setting.value, is_default=True)
