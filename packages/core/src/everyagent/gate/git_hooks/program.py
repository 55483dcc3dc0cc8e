"""Recording where everyagent is installed, because editors and hosts often run hooks with another PATH.

The file has three lines for `sh` to read: the format's version, a Python, and the code for its `-IS -c`.
`-S` skips the `site` module, which takes as long as starting Python itself.
"""

import os
import sys

import everyagent
from everyagent import project
from everyagent.gate import state


def record(root: str) -> None:
    """Makes the hooks of this clone use the installation that is running now."""
    project.clone_store(root).write_lines(state.PROGRAM, [sys.executable.replace(os.sep, "/"), boot_code()])


def boot_code() -> str:
    """Returns Python code that starts this installation, or exits with 127 if it is no longer there.

    That includes a Python that was upgraded in place, which cannot load the libraries any more.
    """
    package = everyagent.__path__[0]
    libraries = [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
    folders = list(dict.fromkeys([os.path.dirname(package), *libraries]))
    entry = os.path.join(package, "__main__.py")
    return (
        f"import os,sys;os.path.exists({entry!a}) and sys.version_info[:2]=={sys.version_info[:2]}"
        f" or sys.exit(127);sys.path+={folders!a};from everyagent.__main__ import main;main()"
    )
