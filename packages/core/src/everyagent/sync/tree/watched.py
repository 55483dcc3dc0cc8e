"""A disk that notes what a run has learned from it, so that a later run can ask whether that still holds."""

import os
import stat
from collections.abc import Container, Iterable
from hashlib import sha256
from typing import Any

from everyagent.support import files
from everyagent.sync.tree.stores import SKIPPED_NAMES, Disk, Kind


class WatchedDisk(Disk):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._stamps: dict[str, str] = {}
        self._ignored: dict[str, bool] = {}
        self._link_targets: dict[str, str] = {}
        self._walked: dict[str, list[str]] = {}

    def kind(self, path: str) -> Kind:
        if path not in self._stamps:
            self._stamps[path] = self._stamp(path)
        return super().kind(path)

    def ignored(self, paths: list[str]) -> set[str]:
        found = super().ignored(paths)
        self._ignored |= {path: path in found for path in paths if path not in self.committable}
        return found

    def link_target(self, path: str) -> str:
        return self._link_targets.setdefault(path, super().link_target(path))

    def walk(self, folder: str, skipped: Container[str] = SKIPPED_NAMES) -> list[str]:
        found = super().walk(folder, skipped)
        if skipped is SKIPPED_NAMES:
            self._walked[folder] = found
        return found

    def observations(self) -> dict[str, Any] | None:
        """Returns None if a change could go unnoticed, as for a file that was written a moment ago."""
        if not all(self._stamps.values()) or self._left_out.objects:
            return None
        return {
            "paths": list(self._stamps),
            "stamps": _hash(self._stamps.values()),
            "listing": self._listing_hash(),
            "ignored": self._ignored,
            "link_targets": self._link_targets,
            "walked": self._walked,
        }

    def agrees_with(self, seen: dict[str, Any]) -> bool:
        """Whether every question in earlier `observations` gets the same answer now."""
        disk = Disk(self.root)  # These answers are not a part of this run's observations.
        return (
            _hash(map(self._stamp, seen["paths"])) == seen["stamps"]
            and self._listing_hash() == seen["listing"]
            and super().ignored([*seen["ignored"]]) == {path for path, yes in seen["ignored"].items() if yes}
            and all(disk.link_target(path) == target for path, target in seen["link_targets"].items())
            and all(os.path.isdir(self.locate(folder)) for folder in seen["walked"])
            and all(disk.walk(folder) == found for folder, found in seen["walked"].items())
        )

    def _stamp(self, path: str) -> str:
        try:
            status = os.lstat(self.locate(path))
        except OSError:
            return files.MISSING_STAMP
        return "folder" if stat.S_ISDIR(status.st_mode) else files.settled_stamp(status)

    def _listing_hash(self) -> str:
        self._wait_for_listing()
        return _hash([*self.committable, *self.committable.values(), str(self._uses_git_listing())])


def _hash(texts: Iterable[str]) -> str:
    return sha256(os.fsencode("\0".join(texts))).hexdigest()
