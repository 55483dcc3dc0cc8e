"""The record of where this program is, for hooks that run under another PATH.

After the version come two lines, which `sh` can read: a Python, and the code to give to its `-IS -c`.
That start skips `site`, which costs as much as Python itself. It exits 127 if the program has gone.
"""

import os
import sys

import everyagent
from everyagent.gate import state


def record(root: str) -> None:
    state.write_lines(state.path(root, "program"), [sys.executable.replace(os.sep, "/"), boot()])


def boot() -> str:
    package = everyagent.__path__[0]
    libraries = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    folders = list(dict.fromkeys([os.path.dirname(package), *libraries]))
    entry = os.path.join(package, "__main__.py")
    return (
        f"import os,sys;os.path.exists({entry!a}) or sys.exit(127);sys.path+={folders!a};"
        "from everyagent.__main__ import main;main()"
    )
