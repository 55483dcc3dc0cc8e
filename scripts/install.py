"""Installs everyagent from this checkout for you alone, then runs `everyagent init` in the current folder.

    python3 PATH/TO/everyagent/scripts/install.py [INIT ARGS]

It goes into a virtual environment of its own, together with the host packages, and is linked from
~/.local/bin. Run this again to upgrade.
"""

import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
ENVIRONMENT = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "everyagent/environment"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install() -> None:
    print(f"Installing everyagent into {ENVIRONMENT}", flush=True)
    if not find_spec("ensurepip"):
        sys.exit("This Python cannot make an environment. On Debian or Ubuntu, install python3-venv.")
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "--disable-pip-version-check", "install", "--quiet"]
    packages = [str(path.parent) for path in CHECKOUT.glob("packages/*/pyproject.toml")]
    packages.remove(str(CHECKOUT / "packages/core"))
    # With its own copy of the build tool for each package, pip would take several times as long.
    # The core's build also needs the secret scanner, so the core goes first and by itself.
    for arguments in (["hatchling", str(CHECKOUT / "packages/core")], ["--no-build-isolation", *packages]):
        if status := subprocess.call([*pip, *arguments]):
            sys.exit(status)


def put_on_path() -> None:
    link = Path.home() / ".local/bin/everyagent"
    if os.name != "nt" and not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(PROGRAMS / "everyagent")
    folder = link.parent if link.resolve() == (PROGRAMS / "everyagent").resolve() else PROGRAMS
    if str(folder) not in os.get_exec_path():
        print(f"To run `everyagent` by name, add {folder} to your PATH.", flush=True)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 15):
        sys.exit("everyagent needs Python 3.15 or newer.")
    install()
    put_on_path()
    if Path.cwd().resolve().is_relative_to(CHECKOUT):
        print("Installed. Now run `everyagent init` in your own repository.")
        return 0
    return subprocess.call([str(PROGRAMS / "everyagent"), "init", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
