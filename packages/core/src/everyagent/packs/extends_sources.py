"""The entries of `extends`: where each leads, what it is called, and whether they form a cycle."""

import os
import posixpath
import re
from collections.abc import Container

from everyagent import project
from everyagent.packs import sources
from everyagent.packs.sources import Origin
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.sync.tree.stores import Disk


def origin_of(entry: str, root: str) -> Origin:
    return sources.parse(entry, start=root)


def entry_for(origin: Origin, disk: Disk) -> str:
    """Returns the text for the config. A project's holds no absolute path, as teammates share it."""
    place = origin.source
    if disk.is_repository and not sources.is_url(place):
        place = project.relative(disk.root, os.path.realpath(place))
        place = place if place.startswith("..") else f"./{place}"
    folder = f":{origin.subfolder}" if origin.subfolder else ""
    return f"{place}#{origin.ref}{folder}" if origin.ref or folder else place


def name_for(origin: Origin, taken: Container[str]) -> str:
    last = posixpath.basename(origin.subfolder) or origin.default_name
    name = stem = re.sub(r"[^a-z0-9]+", "-", last.lower()).strip("-") or "setup"
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def refuse_cycle(entry: str, bases: tuple[str, ...], root: str) -> None:
    """`bases` are all that the setup at `entry` extends, directly or not."""
    address = _address(origin_of(entry, root))
    own = _own_addresses(root)
    if address in own:
        raise UserError(f"{entry} is this setup itself, so extending it is a cycle. Nothing was changed.")
    for base in bases:
        if _address(origin_of(base, root)) in (address, *own):
            raise UserError(f"{entry} extends {base} in turn, which is a cycle. Nothing was changed.")


def _own_addresses(root: str) -> set[str]:
    addresses = {_address(Origin(root))}
    if project.checkout(root):
        remotes = git.text(root, "config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).splitlines()
        folder = project.prefix(root)
        addresses |= {_address(Origin(line.partition(" ")[2], subfolder=folder)) for line in remotes}
    return addresses


def _address(origin: Origin) -> str:
    """The same for every spelling of one place, whatever the ref."""
    if origin.is_local:
        return os.path.realpath(os.path.join(origin.source.removeprefix("file://"), origin.subfolder))
    place = re.sub(r"^\w+://|[\w.-]+@|(\.git)?/*$", "", origin.source).replace(":", "/").lower()
    return posixpath.normpath(f"{place}/{origin.subfolder}")
