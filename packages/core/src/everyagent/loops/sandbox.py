"""Running a loop's commands in a sandbox. Git's folder is read-only in it, since the runner commits."""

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

_XDG_DEFAULTS = {"data": "~/.local/share", "state": "~/.local/state", "cache": "~/.cache"}
_BUBBLEWRAP_OPTIONS = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-pid", "--unshare-ipc"),
    *("--cap-drop", "ALL", "--die-with-parent"),
    # A read-only socket still connects, so the folders where daemons listen are replaced.
    *("--tmpfs", "/run", "--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp"),
)
# Name resolution needs these, and on NixOS every program does. They may be in `/run`, which is hidden.
_NEEDED_IN_RUN = ("/etc/resolv.conf", "/run/systemd/resolve", "/run/current-system")


def default(wrapper: tuple[str, ...]) -> Sandbox:
    if wrapper:
        return "wrapper"
    return "bubblewrap" if sys.platform == "linux" else "host"


def require_working(loop: Loop) -> None:
    """Tries the sandbox with a command, so that a broken one is an error before any work starts."""
    if loop.sandbox == "host":
        for host in map(catalog.find, loop.hosts):
            if not (host.loop and host.loop.sandbox):
                raise UserError(f"{host.name} has no sandbox of its own that can also confine `--until`.")
    if loop.sandbox == "wrapper" and not loop.wrapper:
        raise UserError("The sandbox is not available: the config's [loop] has no `sandbox` command.")
    if loop.sandbox:
        trial = subprocess.run(
            [*prefix(loop), "true"], cwd=loop.place.root, stdin=subprocess.DEVNULL, capture_output=True
        )
        if trial.returncode:
            reason = trial.stderr.decode(errors="replace").strip()[-500:]
            raise UserError(f"The sandbox ({loop.sandbox}) is not available: {reason}")


def prefix(loop: Loop, host: Host | None = None, env: dict[str, str] | None = None) -> list[str]:
    """Returns the words to put before a command to run it in the loop's sandbox.

    Pass `host` if the command is a host, which may then write to its own config and state folders.
    """
    if not loop.sandbox:
        return []
    # The agent can change the worktree's `.venv/bin`, so that is on the PATH only inside the sandbox.
    users_path = os.environ.get("PATH", os.defpath)
    worktree_path = environment([loop.place.root])["PATH"].removesuffix(users_path)
    before_sandbox = [_require_program("env"), f"PATH={users_path}"]
    if loop.sandbox == "host" and host:
        return before_sandbox  # The host sandboxes its own tools.
    settings = [f"{name}={value}" for name, value in ((env or {}) | {"IS_SANDBOX": "1"}).items()]
    in_sandbox = ["env", *settings, "sh", "-c", 'PATH=$1$PATH; shift; exec "$@"', "sh", worktree_path]
    return [*before_sandbox, *_sandbox_command(loop, host), *in_sandbox]


def _sandbox_command(loop: Loop, host: Host | None) -> list[str]:
    if loop.sandbox == "bubblewrap":
        return _bubblewrap(loop, host)
    if loop.sandbox == "wrapper":
        return _wrapper(loop)
    first_host = catalog.find(loop.hosts[0])
    assert first_host.run and first_host.loop and first_host.loop.sandbox
    return [_require_program(first_host.run.program), *first_host.loop.sandbox.wrap]


def _wrapper(loop: Loop) -> list[str]:
    place, words = loop.place, list(loop.wrapper)
    checkout = os.path.normpath(os.path.join(place.checkout, place.prefix))
    placeholders = {
        "worktree": place.worktree,
        "project": place.root,
        "checkout": checkout,
        "git": _common_git_dir(loop),
    }
    for name, value in placeholders.items():
        words = [word.replace(f"{{{name}}}", value) for word in words]
    return [_require_program(os.path.join(checkout, words[0]) if "/" in words[0] else words[0]), *words[1:]]


def _bubblewrap(loop: Loop, host: Host | None) -> list[str]:
    worktree = loop.place.worktree
    mounts = [
        ("--ro-bind-try", [*map(os.path.realpath, _NEEDED_IN_RUN), *_needed_in_tmp(loop)]),
        ("--bind-try", [worktree, *loop.writable, *(_host_state_paths(host) if host else ())]),
        ("--ro-bind", [os.path.join(worktree, ".git"), _common_git_dir(loop)]),
    ]
    words = [word for option, paths in mounts for path in paths for word in (option, path, path)]
    return [_require_program("bwrap"), *_BUBBLEWRAP_OPTIONS, *words, "--"]


def _needed_in_tmp(loop: Loop) -> list[str]:
    """The sandbox has an empty `/tmp`. Returns the folders in the real one that the loop needs."""
    program_folders = [sys.prefix, *everyagent.__path__, *os.get_exec_path()]
    paths = [
        Path(path).resolve() for path in [os.path.expanduser("~"), loop.place.checkout, *program_folders]
    ]
    return sorted({str(Path(*path.parts[:3])) for path in paths if Path("/tmp") in path.parents})


def _host_state_paths(host: Host) -> list[str]:
    """Returns what a host must be able to write. It creates the folders, which the host could not do."""
    bases = {
        name: os.environ.get(f"XDG_{name.upper()}_HOME") or default_path
        for name, default_path in _XDG_DEFAULTS.items()
    }
    paths = [os.path.expanduser(path.format(**bases)) for path in (host.loop.state if host.loop else ())]
    if host.user and host.user.folder:
        paths.append(user_level.folder_of(host.user) + "/")
    for path in paths:
        if path.endswith("/"):
            os.makedirs(path, exist_ok=True)
    return [os.path.realpath(path) for path in paths]


def _common_git_dir(loop: Loop) -> str:
    return os.path.dirname(project.clone_state(loop.place.checkout))


def _require_program(program: str) -> str:
    if found := programs.find(program):
        return os.path.abspath(found)
    raise UserError(f"The sandbox is not available: `{program}` is not installed.")
