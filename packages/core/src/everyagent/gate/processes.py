"""Running a repository's programs, within a time limit."""

import os
import signal
import subprocess
from contextlib import suppress

from everyagent.gate.finding import NotChecked
from everyagent.secrets.scan import redact
from everyagent.support.errors import UserError

# With these set, a test suite that runs git in a scratch folder would act on the user's repository.
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_TOOL_FOLDERS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")
_LAST_LINES = 15


def environment(folders: list[str]) -> dict[str, str]:
    """Ours, with the tools that are installed in `folders` first on the PATH."""
    tools = [os.path.join(folder, name) for folder in folders for name in _TOOL_FOLDERS]
    path = os.pathsep.join([*filter(os.path.isdir, tools), os.environ.get("PATH", os.defpath)])
    kept = {name: value for name, value in os.environ.items() if name not in _GIT_VARIABLES}
    return kept | {"PATH": path, "NO_COLOR": "1"}


def run(
    arguments: list[str], folder: str, env: dict[str, str], timeout: float, stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    from tempfile import TemporaryFile

    from everyagent.support import programs

    name = os.path.join(folder, arguments[0]) if "/" in arguments[0] else arguments[0]
    if not (program := programs.find(name, env["PATH"])):
        raise NotChecked(f"`{arguments[0]}` is not installed. Install it in the project, or on the PATH.")
    # Files rather than pipes, which a server that the command leaves running would hold open.
    with TemporaryFile() as out, TemporaryFile() as err:
        try:
            child = subprocess.Popen(
                programs.command(program, arguments[1:]),
                cwd=folder,
                env=env,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except UserError as error:
            raise NotChecked(str(error)) from None
        except OSError as error:
            raise NotChecked(f"`{arguments[0]}` cannot be started: {error.strerror}.") from None
        _wait(child, stdin, timeout)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, child.returncode, out.read(), err.read())


def last_words(output: bytes) -> str:
    """The end of a program's output, which may quote a line that holds a secret."""
    try:
        text = redact(output[-(2**20) :].decode(errors="replace"))
    except ImportError:
        return "(Its output is withheld, as the secret scanner cannot be loaded.)"
    return "\n".join(line[:300] for line in text.strip().splitlines()[-_LAST_LINES:])


def _wait(child: subprocess.Popen[bytes], stdin: bytes, timeout: float) -> None:
    try:
        child.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        raise NotChecked("It did not finish in time. Make it quicker, or raise its `timeout`.") from None
    finally:
        if child.poll() is None:
            with suppress(OSError, AttributeError):  # Windows has no process groups.
                os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()
