"""Files and keys that a host never reads, though they look like its own; and files that it misses."""

import posixpath
from collections.abc import Iterator

from everyagent.doctor.context import Case, is_own, locate
from everyagent.doctor.finding import Finding
from everyagent.hosts.schema.doctor import Stray
from everyagent.hosts.schema.host import Host
from everyagent.sync.paths import INSTRUCTIONS


def ignored(case: Case, host: Host) -> Iterator[Finding]:
    for stray in host.doctor.strays:
        for path in (path for pattern in stray.paths for path in case.matching(host, pattern)):
            if _is_set(case, host, stray, path) if stray.key else _is_unused(case, host, stray, path):
                what = f"`{'.'.join(stray.key)}` in {path}" if stray.key else path
                yield Finding(
                    f"It ignores {what}.",
                    stray.remedy,
                    path=path,
                    level="note" if is_own(path) else "problem",
                )


def badly_listed(case: Case, host: Host) -> Iterator[Finding]:
    found = [path for pattern in host.doctor.discovers for path in case.matching(host, pattern)]
    for path, key in host.doctor.lists_files.items():
        for name in (name for name in case.listed(host, path, (key,)) if name.startswith("./")):
            file = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            listed, data = f"{name}, which `{key}` in {locate(host, path)} names", case.tree.data(file)
            if (real := case.tree.real(file)) and not case.disk.kind(real):
                remedy = "Correct the path, or take it out."
                yield Finding(f"It skips {listed}: there is no such file.", remedy, path=path)
            for copy in (
                other for other in found if data and other != file and case.tree.data(other) == data
            ):
                yield Finding(f"It loads both {listed}, and its copy {copy}.", "Keep one of them.", path=path)


def _is_set(case: Case, host: Host, stray: Stray, path: str) -> bool:
    if not stray.if_relative:
        return case.setting(host, [path], stray.key)[1] is not None
    return any(not is_own(name) and name[:1] != "$" for name in case.listed(host, path, stray.key))


def _is_unused(case: Case, host: Host, stray: Stray, path: str) -> bool:
    """Not if another file names it, or has the same text."""
    data, name = case.data(host, path), posixpath.basename(path).encode(errors="replace")
    users = [case.data(host, other) for pattern in stray.unless_in for other in case.matching(host, pattern)]
    is_used = any(name in user for user in users) or data in (*users, case.tree.data(INSTRUCTIONS))
    return bool(data.strip()) and not is_used
