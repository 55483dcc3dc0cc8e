"""Hosts' config files that do not parse."""

import json
import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from everyagent import project
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, reason_of
from everyagent.formats import structured
from everyagent.hosts.schema.host import Host
from everyagent.support import files, git
from everyagent.support.errors import UserError
from everyagent.support.files import write_atomically
from everyagent.sync.apply import exclusively

JSON_SUFFIXES = (".json", ".jsonc")
_CONFLICT = re.compile(rb"(?m)^[\x80-\xff]*(<{7}|>{7}|={7}\r?$)")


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
            problem = reason_of(error)
            if _CONFLICT.search(data.replace(b"\0", b"")):  # also in UTF-16
                yield Finding(problem, "Resolve the merge conflict.", path=path)
            else:
                remedy = "Mend it, or let `everyagent doctor --fix` back it up and start it afresh."
                question = f"{problem}\nSave {path} as a .bak file, and start it afresh?"
                yield Finding(problem, remedy, path=path, fixable=True, question=question)


def too_lenient(setup: Setup, host: Host) -> Iterator[Finding]:
    for path, features in host.doctor.strict_json.items():
        if setup.table(host, path) and not is_strict_json(setup.tree.data(path)):
            problem = f"It ignores all of {path}, which has a comment or a trailing comma."
            yield Finding(problem, "Make the file plain JSON.", path=path, features=features)


def reset(setup: Setup, findings: list[Finding]) -> Iterator[str]:
    with exclusively(setup.disk):
        for path in dict.fromkeys(filter(None, (setup.tree.real(finding.path) for finding in findings))):
            file = Path(setup.root, path)
            if file.read_bytes() != setup.tree.data(path):
                raise UserError(f"{path} was changed just now, so it was not reset. Run this again.")
            backup = _back_up(setup, path)
            write_atomically(str(file), b"{}\n" if path.endswith(JSON_SUFFIXES) else b"")
            yield f"Saved {path} as {backup}, and started it afresh."


def _back_up(setup: Setup, path: str) -> str:
    names = (f"{path}.bak" if number == 1 else f"{path}.{number}.bak" for number in count(1))
    backup = next(name for name in names if not os.path.lexists(setup.disk.locate(name)))
    _keep_from_git(setup.root, backup)
    mode = os.stat(setup.disk.locate(path)).st_mode & 0o777
    with open(setup.disk.locate(backup), "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(setup.tree.data(path))
        file.flush()
        os.fsync(file.fileno())
    return backup


def _keep_from_git(root: str, backup: str) -> None:
    """A config may hold a token. The clone's own list of ignored files needs no commit."""
    if project.git_dir(root) is None or git.ignored(root, [backup]):
        return
    exclude = os.path.join(root, git.text(root, "rev-parse", "--git-path", "info/exclude"))
    pattern = re.sub(r"([][*?\\])", r"\\\1", f"/{project.prefix(root)}/{backup}".replace("/./", "/"))
    write_atomically(exclude, files.read(exclude) + b"\n" + os.fsencode(pattern) + b"\n")
    if not git.ignored(root, [backup]):
        raise UserError(f"git would not ignore {backup}, so nothing was reset. Look for a `!` in .gitignore.")
