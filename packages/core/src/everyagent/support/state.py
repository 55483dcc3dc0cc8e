"""The files that everyagent keeps between runs. `project.worktree_store` and `clone_store` say where.

Hooks load this module, so at the top it imports only what Python has loaded anyway.
"""

import os
import time

from everyagent.support import files, versioned
from everyagent.support.errors import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Stored with every list of lines, JSON value and record. What has another version is treated as missing.
VERSION = 1


class Store:
    """A folder of state files, which is created by the first write. Names are relative to the folder."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)

    def exists(self, name: str) -> bool:
        return os.path.exists(self.path(name))

    def delete(self, name: str) -> None:
        files.delete(self.path(name))

    # Files that are replaced as a whole.

    def read(self, name: str) -> bytes:
        """Returns no bytes if the file is missing."""
        return files.read(self.path(name))

    def write(self, name: str, data: bytes, *, executable: bool | None = None, mode: int = 0o666) -> None:
        files.write_atomically(self.path(name), data, executable=executable, mode=mode, flush=False)

    def try_write(self, name: str, data: bytes, *, mode: int = 0o666) -> None:
        """Writes a file that we can do without, so a failure, as in a read-only checkout, is ignored."""
        try:
            self.write(name, data, mode=mode)
        except OSError:
            return

    def read_lines(self, name: str) -> list[str]:
        """Returns the lines that `write_lines` stored."""
        version, *lines = os.fsdecode(self.read(name)).split("\n")
        return lines[:-1] if version == str(VERSION) else []

    def write_lines(self, name: str, lines: list[str]) -> None:
        """Stores the version and then the lines, which is a format that shell scripts can read too."""
        text = "".join(f"{line}\n" for line in [str(VERSION), *lines])
        files.write_if_changed(self.path(name), os.fsencode(text))

    # Caches, as JSON. They may be lost or damaged at any time.

    def read_cache(self, name: str) -> dict[str, Any]:
        """Returns what `write_cache` stored, or an empty dict."""
        import json

        try:
            stored = json.loads(self.read(name))
            return dict(stored["kept"]) if stored["version"] == VERSION else {}
        except OSError, ValueError, LookupError, TypeError:
            return {}

    def write_cache(self, name: str, content: dict[str, Any]) -> None:
        import json

        self.try_write(name, json.dumps({"version": VERSION, "kept": content}).encode(), mode=0o600)

    def cached(self, name: str, key: object, compute: Callable[[], Any]) -> Any:
        """Returns the stored result of `compute()`, and calls it again only when `key` has changed.

        The key and the result pass through JSON, so use lists in them instead of tuples.
        """
        content = self.read_cache(name)
        if content.get("key") != key:
            content = {"key": key, "value": compute()}
            self.write_cache(name, content)
        return content["value"]

    # Files that several processes append to.

    def append(self, name: str, text: str) -> int:
        """Returns the offset at which the text ends in the file, or 0 if it could not be written."""
        try:
            os.makedirs(os.path.dirname(self.path(name)), exist_ok=True)
            with open(self.path(name), "ab", buffering=0) as file:
                file.write(os.fsencode(text))
                return file.tell()
        except OSError:
            return 0

    def take(self, name: str) -> str:
        """Reads and deletes a file. If several processes try at once, only one of them gets the text."""
        claimed = f"{name}.{os.getpid()}"
        try:
            os.rename(self.path(name), self.path(claimed))
        except OSError:
            return ""
        text = os.fsdecode(self.read(claimed))
        self.delete(claimed)
        return text

    # Folders of records. Each record is a JSON file of its own, so writers need no lock.

    def add_record(self, folder: str, fields: dict[str, object]) -> dict[str, object]:
        """Stores `fields` together with the `version` and the current `time`, and returns all of them."""
        import json

        record = {"version": VERSION, "time": time.time(), **fields}
        name = f"{time.time_ns()}-{os.urandom(4).hex()}.json"
        self.write(os.path.join(folder, name), json.dumps(record).encode(), mode=0o600)
        return record

    def read_records(self, folder: str, *required: str) -> list[dict[str, Any]]:
        """Returns the records, oldest first. Skips damaged ones, and those without the `required` strings."""
        import json

        records = []
        for name in self._record_names(folder):
            try:
                record = versioned.upgrade(json.loads(self.read(os.path.join(folder, name))), name, VERSION)
                is_valid = isinstance(record["time"], float)
                if is_valid and all(isinstance(record[field], str) for field in required):
                    records.append(record)
            except OSError, ValueError, LookupError, TypeError, AttributeError, UserError:
                continue
        return records

    def prune_records(self, folder: str, keep: int) -> None:
        """Deletes all but the newest `keep` records."""
        for name in self._record_names(folder)[:-keep]:
            try:
                os.unlink(self.path(folder, name))
            except FileNotFoundError:  # Another process deleted it first.
                continue

    def _record_names(self, folder: str) -> list[str]:
        if not os.path.isdir(self.path(folder)):
            return []
        return sorted(name for name in os.listdir(self.path(folder)) if not name.startswith("."))
