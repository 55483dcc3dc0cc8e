"""A descriptor's `[user]` table: where the host reads a person's own setup.

Paths start with `~`, `{config}` (XDG's config folder) or `{folder}`. A place has the dialect of the
host's first project place for that feature, apart from the keys that it sets itself.
"""

from typing import Any

from everyagent.hosts.schema.places import FeaturePlaces, Place


class User(FeaturePlaces, frozen=True):
    # The host's config folder. The host counts as installed if this exists.
    folder: str
    # True if other hosts read that folder too. It is then no sign that this one is installed.
    is_shared_folder: bool = False
    # The environment variable that moves that folder.
    variable: str = ""
    # What the host appends to the variable's value.
    variable_suffix: str = ""
    # Paths outside the folder that the variable moves too, each with its new place.
    moved: dict[str, str] = {}
    # By feature: what the user can do instead, if the host has no file for it.
    limits: dict[str, str] = {}
    # True if the host does not follow a symlink to a skill.
    real_skill_folders: bool = False
    # A file with a name and a version, which the host needs in each skill.
    skill_meta: str = ""
    # The keys of `[events]` that differ at user level. `path` is required.
    events: dict[str, Any] = {}

    instructions: tuple[Place, ...] = ()
