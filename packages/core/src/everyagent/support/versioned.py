"""The one check of a stored file's format version: older data is migrated, and newer data is refused.

To change a format, raise its `VERSION` and give `upgrade` a migration from the version before. Hooks load
this module, so it imports nothing slow.
"""

from everyagent.support.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    Table = dict[str, Any]


def upgrade(
    data: Table, path: str, current: int, migrations: Mapping[int, Callable[[Table], Table]] | None = None
) -> Table:
    """Returns the parsed contents of the file `path` in the `current` version of its format.

    `migrations[n]` converts version n to version n + 1. Data without a `version` key is version 1, because
    people leave the key out of the files that they write by hand.
    """
    version = data.get("version", 1)
    if type(version) is not int or version < 1:
        raise UserError(f"{path}: `version` must be a whole number from 1 to {current}, not {version!r}.")
    if version > current:
        raise UserError(f"{path} has a format version from a newer everyagent. Upgrade yours.")
    for old in range(version, current):
        data = (migrations or {})[old](data) | {"version": old + 1}
    return data
