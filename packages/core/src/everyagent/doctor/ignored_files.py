"""Files and keys that a host never reads, though they look like its own; and files that it misses."""

import posixpath
from collections.abc import Iterator

from everyagent.doctor.context import Setup, is_own, locate
from everyagent.doctor.finding import Finding
from everyagent.hosts.schema.doctor import IgnoredFile
from everyagent.hosts.schema.host import Host
from everyagent.sync.paths import INSTRUCTIONS


def ignored(setup: Setup, host: Host) -> Iterator[Finding]:
    for stray in host.doctor.ignored_files:
        for path in (path for pattern in stray.paths for path in setup.matching(host, pattern)):
            if _is_set(setup, host, stray, path) if stray.key else _is_unused(setup, host, stray, path):
                what = f"`{'.'.join(stray.key)}` in {path}" if stray.key else path
                yield Finding(
                    f"It ignores {what}.",
                    stray.remedy,
                    path=path,
                    level="note" if is_own(path) else "problem",
                )


def badly_listed(setup: Setup, host: Host) -> Iterator[Finding]:
    found = [path for pattern in host.doctor.auto_loaded_plugins for path in setup.matching(host, pattern)]
    for path, key in host.doctor.plugin_lists.items():
        for name in (name for name in setup.listed(host, path, (key,)) if name.startswith("./")):
            file = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            listed, data = f"{name}, which `{key}` in {locate(host, path)} names", setup.tree.data(file)
            if (real := setup.tree.real(file)) and not setup.disk.kind(real):
                remedy = "Correct the path, or take it out."
                yield Finding(f"It skips {listed}: there is no such file.", remedy, path=path)
            for copy in (
                other for other in found if data and other != file and setup.tree.data(other) == data
            ):
                yield Finding(f"It loads both {listed}, and its copy {copy}.", "Keep one of them.", path=path)


def _is_set(setup: Setup, host: Host, stray: IgnoredFile, path: str) -> bool:
    if not stray.if_relative:
        return setup.setting(host, [path], stray.key)[1] is not None
    return any(not is_own(name) and name[:1] != "$" for name in setup.listed(host, path, stray.key))


def _is_unused(setup: Setup, host: Host, stray: IgnoredFile, path: str) -> bool:
    """Not if another file names it, or has the same text."""
    data, name = setup.data(host, path), posixpath.basename(path).encode(errors="replace")
    users = [
        setup.data(host, other) for pattern in stray.unless_in for other in setup.matching(host, pattern)
    ]
    is_used = any(name in user for user in users) or data in (*users, setup.tree.data(INSTRUCTIONS))
    return bool(data.strip()) and not is_used
