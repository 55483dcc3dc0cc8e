"""Finding other programs and building their command lines, safely on Windows too."""

import os
import re
import shutil

from everyagent.support.errors import UserError

_BATCH_FILES = (".bat", ".cmd")


def find(name: str, path: str | None = None) -> str | None:
    """Like `shutil.which`, but on Windows it does not look in the current, possibly untrusted, folder."""
    if os.name != "nt":
        return shutil.which(name, path=path)
    listed = (path or os.environ.get("PATH", "")).split(os.pathsep)
    folders = [""] if os.path.dirname(name) else [folder for folder in listed if os.path.isabs(folder)]
    endings = (".exe", ".com", *_BATCH_FILES)
    names = [name] if name.lower().endswith(endings) else [name + ending for ending in endings]
    candidates = (os.path.join(folder, file) for folder in folders for file in names)
    return next(filter(os.path.isfile, candidates), None)


def shell() -> str:
    """Returns a POSIX shell. On Windows `sh` is seldom on the PATH, but git ships with one."""
    if os.name != "nt" or find("sh") or not (git := find("git")):
        return "sh"
    return find(os.path.join(os.path.dirname(os.path.dirname(git)), "bin", "sh")) or "sh"


def command(program: str, arguments: list[str]) -> list[str]:
    """Returns a command line that passes the arguments unchanged, or raises UserError.

    Windows hands a batch file's arguments to cmd.exe, which would run parts of them as commands.
    """
    if not (program.lower().endswith(_BATCH_FILES) and re.search(r'[&|<>^%!"()\r\n]', "".join(arguments))):
        return [program, *arguments]
    script = os.path.splitext(program)[0]  # npm writes a script for sh beside each batch file.
    sh = find(shell())
    if not (sh and os.path.isfile(script)):
        raise UserError(f"{program} is a batch file, so this text cannot be passed to it safely.")
    return [sh, script, *arguments]
