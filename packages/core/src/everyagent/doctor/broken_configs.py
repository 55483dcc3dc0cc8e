"""Hosts' config files that do not parse, and resetting them."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from everyagent import project
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.formats import structured
from everyagent.hosts.schema.host import Host
from everyagent.support import files, git
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.sync.apply import exclusively

JSON_SUFFIXES = (".json", ".jsonc")
_CONFLICT_MARKER = re.compile(rb"(?m)^[\x80-\xff]*(<{7}|>{7}|={7}\r?$)")  # It may follow a byte order mark.


def is_strict_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except ValueError, RecursionError:
        return False
    return True


def unparsable(setup: Setup) -> Iterator[Finding]:
    for path in sorted({path for host in setup.hosts for path in host.config_files}):
        data = setup.tree.data(path)
        try:
            structured.read(data, path)
        except UserError as error:
            if _CONFLICT_MARKER.search(data.replace(b"\0", b"")):  # Without zero bytes, UTF-16 matches too.
                yield Finding(error.reason, "Resolve the merge conflict.", "config-conflict", path=path)
            else:
                yield Finding(
                    error.reason,
                    "Fix it, or let `everyagent doctor --fix` back it up and reset it.",
                    "config-unparsable",
                    path=path,
                    fixable=True,
                    question=f"{error.reason}\nSave {path} as a .bak file, and reset it?",
                )


def not_strict_json(setup: Setup, host: Host) -> Iterator[Finding]:
    for path, features in host.doctor.strict_json.items():
        if setup.table(host, path) and not is_strict_json(setup.tree.data(path)):
            problem = f"It ignores all of {path}, which has a comment or a trailing comma."
            yield Finding(problem, "Make the file plain JSON.", "strict-json", path=path, features=features)


def reset(setup: Setup, findings: list[Finding]) -> Iterator[str]:
    """Backs up each file and empties it. The fix for drift, which comes next, writes our parts again."""
    real_paths = dict.fromkeys(setup.tree.real(finding.path) for finding in findings)
    with exclusively(setup.disk):
        for path in filter(None, real_paths):
            file = Path(setup.root, path)
            if file.read_bytes() != setup.tree.data(path):
                raise UserError(f"{path} was changed just now, so it was not reset. Run this again.")
            backup = _back_up(setup, path)
            write_atomically(str(file), b"{}\n" if path.endswith(JSON_SUFFIXES) else b"")
            yield f"Saved {path} as {backup}, and reset it."


def _back_up(setup: Setup, path: str) -> str:
    backup, number = f"{path}.bak", 1
    while os.path.lexists(setup.disk.locate(backup)):
        number += 1
        backup = f"{path}.{number}.bak"
    _make_git_ignore(setup.root, backup)
    mode = os.stat(setup.disk.locate(path)).st_mode & 0o777
    with open(setup.disk.locate(backup), "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(setup.tree.data(path))
        file.flush()
        os.fsync(file.fileno())
    return backup


def _make_git_ignore(root: str, backup: str) -> None:
    """A config may hold a token, so its backup goes into `.git/info/exclude`, which needs no commit."""
    if project.git_dir(root) is None or git.ignored(root, [backup]):
        return
    exclude = os.path.join(root, git.text(root, "rev-parse", "--git-path", "info/exclude"))
    from_top = f"/{project.prefix(root)}/{backup}".replace("/./", "/")
    pattern = re.sub(r"([][*?\\])", r"\\\1", from_top)
    write_atomically(exclude, files.read(exclude) + b"\n" + os.fsencode(pattern) + b"\n")
    if not git.ignored(root, [backup]):
        raise UserError(f"git would not ignore {backup}, so nothing was reset. Look for a `!` in .gitignore.")
