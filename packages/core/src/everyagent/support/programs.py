"""Finding and starting other programs, with the same care on every system."""

import os
import re
import shutil

from everyagent.support.errors import UserError

_BATCH_FILES = (".bat", ".cmd")


def find(name: str, path: str | None = None) -> str | None:
    """On Windows, `shutil.which` would take one from the current folder, which may be a stranger's."""
    if os.name != "nt":
        return shutil.which(name, path=path)
    listed = (path or os.environ.get("PATH", "")).split(os.pathsep)
    folders = [""] if os.path.dirname(name) else [folder for folder in listed if os.path.isabs(folder)]
    endings = (".exe", ".com", *_BATCH_FILES)
    names = [name] if name.lower().endswith(endings) else [name + ending for ending in endings]
    return next(filter(os.path.isfile, (os.path.join(top, one) for top in folders for one in names)), None)


def shell() -> str:
    """On Windows `sh` is seldom on the PATH, but git brings one."""
    if os.name != "nt" or find("sh") or not (git := find("git")):
        return "sh"
    return find(os.path.join(os.path.dirname(os.path.dirname(git)), "bin", "sh")) or "sh"


def command(program: str, arguments: list[str]) -> list[str]:
    """Windows hands a batch file's arguments to cmd.exe, which would run parts of them."""
    if not (program.lower().endswith(_BATCH_FILES) and re.search(r'[&|<>^%!"()\r\n]', "".join(arguments))):
        return [program, *arguments]
    script = os.path.splitext(program)[0]  # npm writes one for sh beside each batch file
    if not (os.path.isfile(script) and (sh := find(shell()))):
        raise UserError(f"{program} is a batch file, so this text cannot be passed to it safely.")
    return [sh, script, *arguments]
