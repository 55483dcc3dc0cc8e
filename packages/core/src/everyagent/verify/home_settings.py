"""The settings that a host needs in its scratch HOME."""

import hashlib
from pathlib import Path
from typing import Any

from everyagent.formats import structured
from everyagent.hosts.schema.run import Acknowledgement


def merge(file: Path, wanted: dict[str, Any]) -> None:
    """Adds to a JSON or YAML file, which an earlier run or the caller may have written."""
    existing = structured.read(file.read_bytes(), file.name) if file.exists() else None
    data = _merged(existing, wanted)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(structured.write(b"", file.name, data))


def _merged(existing: object, wanted: Any) -> Any:
    if isinstance(existing, dict) and isinstance(wanted, dict):
        return existing | {key: _merged(existing.get(key), value) for key, value in wanted.items()}
    return wanted


def acknowledge(what: Acknowledgement, project: Path, home: Path) -> None:
    """Records the files' hashes as the host does when the user accepts them."""
    hashes = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in project.glob(what.files)}
    merge(home / what.record, {str(project): hashes})
