"""Confinement by an existing tool. Git's folder stays read-only inside: the runner makes the commits."""

import os
import subprocess
import sys
from pathlib import Path

import everyagent
from everyagent import project
from everyagent.gate.processes import environment
from everyagent.hosts import catalog, user_level
from everyagent.hosts.schema.host import Host
from everyagent.loops.model import Loop, Sandbox
from everyagent.support import programs
from everyagent.support.errors import UserError

_XDG = {"data": "~/.local/share", "state": "~/.local/state", "cache": "~/.cache"}
_WALLS = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-ipc"),
    *("--cap-drop", "ALL", "--die-with-parent"),
    # A read-only socket still connects, so the folders where daemons listen are replaced.
    *("--tmpfs", "/run", "--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp"),
)
_NEEDED_IN_RUN = ("/etc/resolv.conf", "/run/systemd/resolve", "/run/current-system")


def default(wrapper: tuple[str, ...]) -> Sandbox:
    return "wrapper" if wrapper else "bubblewrap" if sys.platform == "linux" else "host"


def require(loop: Loop) -> None:
    """Runs a command in it, so that one that cannot work is an error before any work begins."""
    for host in map(catalog.find, loop.hosts if loop.sandbox == "host" else ()):
        if not (host.loop and host.loop.sandbox):
            raise UserError(f"{host.name} has no sandbox of its own that can also confine `--until`.")
    if loop.sandbox == "wrapper" and not loop.wrapper:
        raise UserError("The sandbox is not available: the config's [loop] has no `sandbox` command.")
    if loop.sandbox:
        tried = subprocess.run(
            [*prefix(loop), "true"], cwd=loop.place.root, stdin=subprocess.DEVNULL, capture_output=True
        )
        if tried.returncode:
            reason = tried.stderr.decode(errors="replace").strip()[-500:]
            raise UserError(f"The sandbox ({loop.sandbox}) is not available: {reason}")


def prefix(loop: Loop, host: Host | None = None, env: dict[str, str] | None = None) -> list[str]:
    """What goes before a command to confine it. Only a `host` may write its own state."""
    if not loop.sandbox:
        return []
    # The worktree's own programs are the agent's to change, so they come onto the PATH only inside.
    outside = os.environ.get("PATH", os.defpath)
    tools = environment([loop.place.root])["PATH"].removesuffix(outside)
    entry = [_installed("env"), f"PATH={outside}"]
    if loop.sandbox == "host" and host:
        return entry
    settings = [f"{name}={value}" for name, value in ((env or {}) | {"IS_SANDBOX": "1"}).items()]
    inside = ["env", *settings, "sh", "-c", 'PATH=$1$PATH; shift; exec "$@"', "sh", tools]
    return [*entry, *_tool(loop, host), *inside]


def _tool(loop: Loop, host: Host | None) -> list[str]:
    if loop.sandbox == "bubblewrap":
        return _bubblewrap(loop, host)
    if loop.sandbox == "wrapper":
        return _wrapper(loop)
    owner = catalog.find(loop.hosts[0])
    assert owner.run and owner.loop and owner.loop.sandbox
    return [_installed(owner.run.program), *owner.loop.sandbox.wrap]


def _wrapper(loop: Loop) -> list[str]:
    place, words = loop.place, list(loop.wrapper)
    checkout = os.path.normpath(os.path.join(place.checkout, place.prefix))
    blanks = {"worktree": place.worktree, "project": place.root, "checkout": checkout, "git": _git(loop)}
    for name, value in blanks.items():
        words = [word.replace(f"{{{name}}}", value) for word in words]
    return [_installed(os.path.join(checkout, words[0]) if "/" in words[0] else words[0]), *words[1:]]


def _bubblewrap(loop: Loop, host: Host | None) -> list[str]:
    worktree = loop.place.worktree
    mounts = [
        ("--ro-bind-try", [*map(os.path.realpath, _NEEDED_IN_RUN), *_needed_in_tmp(loop)]),
        ("--bind-try", [worktree, *loop.writable, *(_state_of(host) if host else ())]),
        ("--ro-bind", [os.path.join(worktree, ".git"), _git(loop)]),
    ]
    words = [word for option, paths in mounts for path in paths for word in (option, path, path)]
    return [_installed("bwrap"), *_WALLS, *words, "--"]


def _needed_in_tmp(loop: Loop) -> list[str]:
    programs = [sys.prefix, *everyagent.__path__, *os.get_exec_path()]
    paths = [Path(path).resolve() for path in [os.path.expanduser("~"), loop.place.checkout, *programs]]
    return sorted({str(Path(*path.parts[:3])) for path in paths if Path("/tmp") in path.parents})


def _state_of(host: Host) -> list[str]:
    """Folders are made first, as the host could not make them inside."""
    bases = {name: os.environ.get(f"XDG_{name.upper()}_HOME") or usual for name, usual in _XDG.items()}
    paths = [os.path.expanduser(path.format(**bases)) for path in (host.loop.state if host.loop else ())]
    paths += [user_level.folder_of(host.user) + "/"] if host.user and host.user.folder else []
    for path in paths:
        if path.endswith("/"):
            os.makedirs(path, exist_ok=True)
    return [os.path.realpath(path) for path in paths]


def _git(loop: Loop) -> str:
    return os.path.dirname(project.clone_state(loop.place.checkout))


def _installed(program: str) -> str:
    if found := programs.find(program):
        return os.path.abspath(found)
    raise UserError(f"The sandbox is not available: `{program}` is not installed.")
