"""Finding the files in which hosts keep sessions. Every session's start loads this, so it imports little."""

import os
import stat

from everyagent import hosts
from everyagent.sessions import handoff_state
from everyagent.support.files import stamp
from everyagent.support.light_record import LightRecord
from everyagent.support.state import Store


class HostFormat(LightRecord):
    """The parts of a host's descriptor that are needed to read its sessions."""

    reader: str
    stores: list[str]  # glob patterns of its transcript files
    shell_tools: list[str]
    write_tools: list[str]
    read_tools: list[str]


class TranscriptFile(LightRecord):
    """A text file or a database with one session or many."""

    path: str
    host: str
    changed: float
    size: int


def host_formats() -> dict[str, HostFormat]:
    """Returns the format of each host whose sessions we can read."""
    from everyagent.hosts import catalog

    formats = {}
    for host in catalog.every():
        if memory := host.memory:
            hooked = host.events or memory
            formats[host.id] = HostFormat(
                reader=memory.reader,
                stores=list(memory.stores),
                shell_tools=sorted({*memory.shell_tools, *hooked.shell_tools}),
                write_tools=sorted({*memory.write_tools, *hooked.write_tools}),
                read_tools=sorted({*memory.read_tools, *hooked.read_tools}),
            )
    return formats


def cached_host_formats(store: Store) -> dict[str, HostFormat]:
    """The same as `host_formats`, for hooks and searches. Parsing every descriptor would make them slow."""
    descriptors = os.path.join(hosts.__path__[0], "descriptors")
    key = [descriptors, stamp([descriptors], strict=True)]
    cached = store.cached(
        "host-formats.json", key, lambda: {host: one.as_dict() for host, one in host_formats().items()}
    )
    return {host: HostFormat(**fields) for host, fields in cached.items()}


def candidates(formats: dict[str, HostFormat], roots: list[str]) -> dict[str, str]:
    """Returns the paths that may be transcript files, each with its host."""
    found = {}
    # A checkpoint also knows a transcript that was moved by a variable which only the host has.
    for root in roots:
        for checkpoint in handoff_state.handoff_store(root).read_records("checkpoints", "host", "transcript"):
            if checkpoint["host"] in formats:
                found[checkpoint["transcript"]] = checkpoint["host"]
    for host, host_format in formats.items():
        searches = {search for pattern in host_format.stores for search in _expand_start(pattern, roots)}
        for folder, pattern in searches:
            found |= dict.fromkeys(_glob(folder, pattern), host)
    return found


def existing(hosts_by_path: dict[str, str]) -> list[TranscriptFile]:
    """Returns those of the `candidates` that are regular files, each only once."""
    found = {}
    for path, host in hosts_by_path.items():
        try:
            status = os.stat(path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            identity = status.st_dev, status.st_ino  # Two accounts often share a folder through a link.
            changed = max(status.st_mtime, _write_ahead_log_time(path))
            found[identity] = TranscriptFile(path=path, host=host, changed=changed, size=status.st_size)
    return list(found.values())


def _write_ahead_log_time(path: str) -> float:
    """A database's newest rows may be only in its write-ahead log."""
    try:
        return os.path.getmtime(f"{path}-wal") if path.endswith((".db", ".sqlite")) else 0
    except OSError:
        return 0


def _expand_start(pattern: str, roots: list[str]) -> list[tuple[str, str]]:
    """Returns each folder that a pattern starts in, with the rest of the pattern.

    That is the value of a leading `$VARIABLE` or `~`, and otherwise each of `roots`.
    """
    if not pattern.startswith(("$", "~")):
        return [(root, pattern) for root in roots]
    start, _, rest = pattern.partition("/")
    value = start if start == "~" else os.environ.get(start[1:])
    return [(os.path.abspath(os.path.expanduser(value)), rest)] if value else []


def _glob(folder: str, pattern: str) -> list[str]:
    """Supports one `*` in each name. The standard `glob` is four times slower on thousands of transcripts."""
    found = [folder]
    for part in filter(None, pattern.split("/")):
        prefix, star, suffix = part.partition("*")
        found = [
            f"{path}{os.sep}{name}"
            for path in found
            for name in (_list_folder(path) if star else [part])
            if name.startswith(prefix) and name.endswith(suffix)
        ]
    return found


def _list_folder(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
