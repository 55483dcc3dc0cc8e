"""A descriptor's `[plugin]` table: the host's native plugin, and how the host comes to load it.

Paths are within the plugin's folder, apart from those that start as in the `[user]` table.
Commands and `step` may hold `{plugin}`, that folder.
"""

from everyagent.hosts.schema.places import CommandPlace, Place, Setting
from everyagent.support.record import Record

Command = tuple[str, ...]
FOLDER = "{folder}/everyagent-plugin"


class Plugin(Record, frozen=True):
    docs: tuple[str, ...] = ()  # the maker's pages, where no test runs the host
    # Each file and its template in dist-templates/manifests. With none, the host has no package either.
    manifests: dict[str, str] = {}

    folder: str = FOLDER  # another one where the host finds the plugin there by itself
    hooks: str = ""  # the file for its hooks, or for its script
    pointer: str = ""  # where the host finds modules by itself: one that exports the script goes there
    entry: dict[str, str] = {}  # what differs from the `entry` of its project hooks
    script: str = ""  # the file in `shared/` that goes to `hooks`
    skill: str = "skills/everyagent/SKILL.md"
    commands: CommandPlace | None = None
    prefix: str = ""  # for the commands, where the host does not put the plugin's name in front
    settings: tuple[Setting, ...] = ()  # in the user's own files
    # A setting for a command to run at each turn's end. It serves until the user has trusted the hooks.
    notify: Place | None = None

    install: tuple[Command, ...] = ()
    remove: tuple[Command, ...] = ()
    env: dict[str, str] = {}  # for those commands, which run in an empty folder
    enabled: Setting | None = None  # what those commands set, in the file of the user's that they change
    disabled: Setting | None = None  # how the host records that the user switched the plugin off
    step: str = ""  # what is left to the user
