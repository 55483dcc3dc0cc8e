"""Where a host's user-level files are on this machine."""

import os
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.user import User

FEATURES = ("instructions", "rules", "skills", "commands", "agents", "mcp", "permissions")


def folder_of(user: User) -> str:
    """Returns the host's config folder, which its environment variable may have moved."""
    moved = os.environ.get(user.variable)
    if moved:
        return os.path.abspath(os.path.expanduser(moved) + user.variable_suffix)
    return _expanded(user.folder)


def locate(user: User, path: str) -> str:
    """Returns the absolute form of a path in the host's `[user]` table."""
    if os.environ.get(user.variable):
        path = user.moved.get(path, path)
    return _expanded(path.replace("{folder}", folder_of(user)))


def is_installed(host: Host) -> bool:
    return bool(host.user and not host.user.is_shared_folder and os.path.isdir(folder_of(host.user)))


def at_user_level(host: Host, shorten: Callable[[str], str]) -> Host:
    """Returns the host with its user-level places instead of its project places.

    `shorten` converts each absolute path to the form that the caller uses.
    """
    user = host.user or User("")
    places: dict[str, Any] = {
        feature: tuple(
            replace(place, path=shorten(locate(user, place.path))) for place in getattr(user, feature)
        )
        for feature in FEATURES
    }
    limits = dict.fromkeys(FEATURES, "the host has no place for this at user level") | user.limits
    # The places for instructions stay on `host.user`, since `host.instructions` has another form.
    resolved = replace(user, instructions=places.pop("instructions"))
    if host.events and user.events:
        path = shorten(locate(user, user.events["path"]))
        changes: dict[str, Any] = {"manual_step": "", **user.events, "path": path}
        places["events"] = replace(host.events, **changes)
    return Host(
        host.id,
        host.name,
        host.aliases,
        repeats=host.repeats,
        context=host.context,
        limits=limits,
        user=resolved,
        **places,
    )


def _expanded(path: str) -> str:
    # Hosts that follow XDG do so on every system.
    return os.path.expanduser(path.replace("{config}", os.environ.get("XDG_CONFIG_HOME") or "~/.config"))
