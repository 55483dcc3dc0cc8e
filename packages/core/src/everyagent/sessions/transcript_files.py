"""The files in which hosts keep sessions. Every session's start loads this, so it imports little."""

import os
import stat
from types import SimpleNamespace

from everyagent import hosts
from everyagent.sessions import record_store


class Format(SimpleNamespace):
    """What we need of a host's descriptor."""

    reader: str
    stores: list[str]
    shell_tools: list[str]
    write_tools: list[str]


class Store(SimpleNamespace):
    path: str
    host: str
    changed: float
    size: int


def formats() -> dict[str, Format]:
    """By host, for those whose sessions we read."""
    from everyagent.hosts import catalog
    from everyagent.sessions.readers import aider

    return {
        host.id: Format(
            reader=host.memory.reader,
            stores=host.memory.stores,
            shell_tools=host.events.shell_tools if host.events else [aider.SHELL],
            write_tools=host.events.write_tools if host.events else [aider.WRITE],
        )
        for host in catalog.every()
        if host.memory
    }


def remembered_formats(root: str) -> dict[str, Format]:
    """Parsing the descriptors takes longer than a hook may."""
    descriptors = os.path.join(hosts.__path__[0], "descriptors")
    key = [descriptors, os.stat(descriptors).st_ctime_ns]
    kept = record_store.remembered(
        root, "formats", key, lambda: {host: vars(it) for host, it in formats().items()}
    )
    return {host: Format(**fields) for host, fields in kept.items()}


def paths(known: dict[str, Format], roots: list[str]) -> dict[str, str]:
    """The files that may be stores, each with its host."""
    # Hooks have also seen those that only the host's own environment points to.
    points = (
        point for root in roots for point in record_store.read(root, "checkpoints", "host", "transcript")
    )
    found = {point["transcript"]: point["host"] for point in points if point["host"] in known}
    for host, one in known.items():
        for place in {place for pattern in one.stores for place in _located(pattern, roots)}:
            found |= dict.fromkeys(_matching(*place), host)
    return found


def existing(hosts_by_path: dict[str, str]) -> list[Store]:
    found = {}
    for path, host in hosts_by_path.items():
        try:
            status = os.stat(path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            identity = status.st_dev, status.st_ino  # accounts often share a folder through a link
            changed = max(status.st_mtime, _journal_changed(path))
            found[identity] = Store(path=path, host=host, changed=changed, size=status.st_size)
    return list(found.values())


def _journal_changed(path: str) -> float:
    """A database's newest rows may be in its write-ahead file alone."""
    try:
        return os.path.getmtime(f"{path}-wal") if path.endswith(".db") else 0
    except OSError:
        return 0


def _located(pattern: str, roots: list[str]) -> list[tuple[str, str]]:
    """The pattern's variable, `~` or the project, and the rest of it."""
    if not pattern.startswith(("$", "~")):
        return [(root, pattern) for root in roots]
    start, _, rest = pattern.partition("/")
    value = start if start == "~" else os.environ.get(start[1:])
    return [(os.path.abspath(os.path.expanduser(value)), rest)] if value else []


def _matching(folder: str, pattern: str) -> list[str]:
    """`glob` takes four times as long over thousands of transcripts. A name holds one `*` at most."""
    found = [folder]
    for part in filter(None, pattern.split("/")):
        start, star, end = part.partition("*")
        found = [
            f"{path}{os.sep}{name}"
            for path in found
            for name in (_names(path) if star else [part])
            if name.startswith(start) and name.endswith(end)
        ]
    return found


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
