"""Installing the programs that tests and benchmarks run, at pinned versions, into a cache folder."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path

import locket
import platformdirs

from everyagent.hosts.schema.run import Package

CACHE = Path(os.environ.get("EVERYAGENT_TOOLS") or platformdirs.user_cache_path("everyagent") / "tools")
NODE = 26
PYTHON = ">=3.11,<3.13"  # The versions that aider supports.
WINDOWS_PYTHON = "3.14"  # conda-forge has no 3.15 for Windows yet.
RECENT_GIT = Package("conda-forge", "git", "2.56.0")  # It runs the hooks that are named in its config.
NPM_SETTINGS_TO_KEEP = ("userconfig", "cache")  # npm gets another HOME, but these stay in the real one.
UV = (sys.executable, "-m", "uv", "-q")


class Unavailable(Exception):
    """A program cannot be installed on this machine."""


def find(package: Package, program: str) -> Path | None:
    """Returns the path of a package's program, or None if it is not installed."""
    folder = _folder(package)
    return _program_in(folder, program) if (folder / "installed").exists() else None


def install(package: Package, program: str) -> Path:
    """Returns the path of a package's program, and installs it first if need be. Raises Unavailable."""
    install_files(package)
    if found := find(package, program):
        return found
    raise Unavailable(f"{package.name} has no program {program} for this system")


def latest_version(package: Package) -> str:
    """Asks the package's registry. Raises Unavailable."""
    if package.registry == "npm":
        path = f"{node_folder()}{os.pathsep}{os.environ['PATH']}"
        return _call(
            shutil.which("npm", path=path) or "npm", "view", package.name, "version", PATH=path
        ).strip()
    if package.registry == "pypi":
        options = ("--json", "--ignore-requires-python", package.name.partition("[")[0])
        return str(json.loads(_call(sys.executable, "-m", "pip", "index", "versions", *options))["latest"])
    dry_run = ("--dry-run", "--json", "--no-deps", "--override-channels", "--channel=conda-forge")
    plan = json.loads(_call("micromamba", "create", "-p", CACHE / "never-made", *dry_run, package.name))
    return str(plan["actions"]["LINK"][0]["version"])


def install_files(package: Package) -> Path:
    """Returns the folder of a package, and installs it first if need be."""
    folder = _folder(package)
    if package.registry == "npm":
        node_folder()  # Running its program needs Node too.
    _build_once(folder, lambda: INSTALLERS[package.registry](package, folder))
    return folder


@cache
def find_node() -> Path | None:
    """Returns the folder of a Node that is new enough: the one in the cache, or else the machine's."""
    ours = CACHE / f"nodejs-{NODE}"
    node = _program_in(ours, "node") if (ours / "installed").exists() else shutil.which("node")
    if node and int(_call(node, "--version")[1:].split(".")[0]) >= NODE:
        return Path(node).parent
    return None


def node_folder() -> Path:
    """Like `find_node`, but installs Node if there is none."""
    if found := find_node():
        return found
    install(Package("conda-forge", "nodejs", str(NODE)), "node")
    find_node.cache_clear()
    return node_folder()


def windows_python(project: Path) -> Path:
    """Installs CPython for Windows with the dependencies in the file `project`, and returns its folder."""
    folder = CACHE / f"windows-python-{sha256(project.read_bytes()).hexdigest()[:8]}"

    def build() -> None:
        _conda(Package("conda-forge", "python", WINDOWS_PYTHON), folder, "--platform=win-64")
        system = ("--python-platform=windows", f"--python-version={WINDOWS_PYTHON}", "--only-binary=:all:")
        _call(
            *UV, "pip", "install", *system, "--target", folder / "Lib/site-packages", *_dependencies(project)
        )

    _build_once(folder, build)
    return folder


def _dependencies(project: Path) -> list[str]:
    return list(tomllib.loads(project.read_text("utf-8"))["project"]["dependencies"])


def _folder(package: Package) -> Path:
    return CACHE / re.sub(r"[^\w.]+", "-", f"{package.name}-{package.version}").strip("-")


def _program_in(folder: Path, program: str) -> Path | None:
    found = shutil.which(program, path=os.pathsep.join(str(folder / sub) for sub in ("bin", "Scripts", "")))
    return Path(found) if found else None


def _build_once(folder: Path, build: Callable[[], object]) -> None:
    """These folders cannot be moved, so it builds in place. The file `installed` marks a finished one."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with locket.lock_file(f"{folder}.lock"):
        if not (folder / "installed").exists():
            print(f"Installing {folder.name}", file=sys.stderr, flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            build()
            (folder / "installed").touch()


def _npm(package: Package, folder: Path) -> None:
    path = f"{node_folder()}{os.pathsep}{os.environ['PATH']}"
    npm = shutil.which("npm", path=path) or "npm"
    wanted = f"{package.name}@{package.version}"
    # Some packages install a part of themselves into HOME.
    settings = {
        f"npm_config_{key}": _call(npm, "config", "get", key, PATH=path).strip()
        for key in NPM_SETTINGS_TO_KEEP
    }
    if (node_folder().parent / "include/node").is_dir():  # Native modules must match the Node that we run.
        settings["npm_config_nodedir"] = str(node_folder().parent)
        settings["CPATH"] = str(node_folder().parent / "include")  # conda-forge keeps libuv's headers there
    options = ("--global", "--prefix", folder, "--no-audit", "--no-fund")
    _call(npm, "install", *options, wanted, PATH=path, HOME=str(folder / "home"), **settings)


def _pypi(package: Package, folder: Path) -> None:
    python = install(Package("conda-forge", "python", package.python), "python") if package.python else PYTHON
    _call(*UV, "venv", "--no-project", "--python", python, folder)
    _call(*UV, "pip", "install", "--compile-bytecode", "-p", folder, f"{package.name}=={package.version}")


def _conda(package: Package, folder: Path, *options: str) -> None:
    wanted = f"{package.name}={package.version}"
    if not shutil.which("micromamba"):
        raise Unavailable(f"it needs micromamba, to fetch {wanted} from conda-forge")
    options += ("--override-channels", "--channel=conda-forge")
    _call("micromamba", "create", "-qy", "-p", folder, *options, wanted, CONDA_OVERRIDE_WIN="10")


INSTALLERS = {"npm": _npm, "pypi": _pypi, "conda-forge": _conda}


def _call(*argv: str | Path, **env: str) -> str:
    try:
        done = subprocess.run(argv, env=os.environ | env, capture_output=True, text=True)
    except OSError as error:
        raise Unavailable(str(error)) from None
    if done.returncode:
        raise Unavailable(done.stderr.strip()[-1000:])
    return done.stdout
