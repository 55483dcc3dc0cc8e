"""A descriptor's `[user]` table: where the host reads a person's own setup.

Paths start with `~`, `{config}` (XDG's config folder) or `{folder}`. A place has the dialect of the
host's first project place for that feature, apart from the keys that it sets itself.
"""

from typing import Any

from everyagent.hosts.schema.places import FeaturePlaces, Place


class User(FeaturePlaces, frozen=True):
    folder: str  # its config folder; the host counts as installed where this exists
    variable: str = ""  # moves that folder
    variable_adds: str = ""  # what the host appends to the variable's value
    moved: dict[str, str] = {}  # paths outside the folder that move with the variable, and where to
    limits: dict[str, str] = {}  # by feature: the steps to take where there is no file
    real_skill_folders: bool = False  # it does not follow a link to a skill
    skill_meta: str = ""  # a file with a name and a version, which it needs in each skill
    events: dict[str, Any] = {}  # the keys of `[events]` that differ here; at least `path`

    instructions: tuple[Place, ...] = ()
