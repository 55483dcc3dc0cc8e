"""The settings that a host needs in its scratch HOME."""

import hashlib
from pathlib import Path
from typing import Any

from everyagent.formats import structured
from everyagent.hosts.schema.run import Acknowledgement


def merge(file: Path, wanted: dict[str, Any]) -> None:
    """Adds to a JSON or YAML file, which an earlier run or the caller may have written."""
    had = structured.read(file.read_bytes(), file.name) if file.exists() else None
    data = _merged(had, wanted)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(structured.write(b"", file.name, data))


def _merged(had: object, wanted: Any) -> Any:
    if isinstance(had, dict) and isinstance(wanted, dict):
        return had | {key: _merged(had.get(key), value) for key, value in wanted.items()}
    return wanted


def acknowledge(what: Acknowledgement, project: Path, home: Path) -> None:
    hashes = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in project.glob(what.files)}
    merge(home / what.record, {str(project): hashes})
