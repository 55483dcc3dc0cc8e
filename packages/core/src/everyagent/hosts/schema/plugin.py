"""A descriptor's `[plugin]` table: the host's native plugin, and how the host comes to load it.

Paths are within the plugin's folder, apart from those that start as in the `[user]` table.
Commands and `manual_step` may contain `{plugin}`, which stands for that folder.
"""

from everyagent.hosts.schema.places import CommandPlace, Place, Setting
from everyagent.support.record import Record

Command = tuple[str, ...]
FOLDER = "{folder}/everyagent-plugin"


class Plugin(Record, frozen=True):
    # The maker's pages, for a host that no test runs.
    docs: tuple[str, ...] = ()
    # Each file and its template in shared/manifests. With none, the host has no package either.
    manifests: dict[str, str] = {}

    # The plugin's folder. A host that finds plugins by itself needs it in a particular place.
    folder: str = FOLDER
    # The file for the plugin's hooks, or for its script.
    hooks: str = ""
    # A file in the folder where the host looks for modules. It exports the plugin's script.
    reexport_file: str = ""
    # The keys that differ from the `entry` of the host's project hooks.
    entry: dict[str, str] = {}
    # The file in `shared/` that is copied to `hooks`.
    script: str = ""
    skill: str = "skills/everyagent/SKILL.md"
    commands: CommandPlace | None = None
    # A prefix for command names, if the host does not put the plugin's name in front itself.
    prefix: str = ""
    # Settings to add to the user's own files.
    settings: tuple[Setting, ...] = ()
    # A setting for a command to run at each turn's end. It is used until the user has trusted the hooks.
    notify: Place | None = None

    # The host's commands that register and unregister the plugin.
    install: tuple[Command, ...] = ()
    remove: tuple[Command, ...] = ()
    # The environment of those commands. They run in an empty folder.
    env: dict[str, str] = {}
    # The setting that those commands add to a file of the user's.
    enabled: Setting | None = None
    # How the host records that the user has switched the plugin off.
    disabled: Setting | None = None
    # What the user has to do by hand afterwards.
    manual_step: str = ""
