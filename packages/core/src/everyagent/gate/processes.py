"""Running the commands, formatters and hooks that a repository configures."""

import os

from everyagent.gate.finding import NotChecked
from everyagent.support import process

# Git sets these for its hooks. A test suite that inherited them would run git on the user's repository.
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_TOOL_FOLDERS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")
_TAIL_LINES = 15


def environment(folders: list[str]) -> dict[str, str]:
    """Returns our environment, with the tools that are installed under `folders` first on the PATH."""
    tools = [os.path.join(folder, name) for folder in folders for name in _TOOL_FOLDERS]
    path = os.pathsep.join([*filter(os.path.isdir, tools), os.environ.get("PATH", os.defpath)])
    inherited = {name: value for name, value in os.environ.items() if name not in _GIT_VARIABLES}
    return inherited | {"PATH": path, "NO_COLOR": "1"}


def run(
    arguments: list[str], folder: str, env: dict[str, str], timeout: float, stdin: bytes = b""
) -> process.Result:
    """Raises NotChecked if the program cannot be started or does not finish in time."""
    try:
        result = process.run(arguments, cwd=folder, env=env, timeout=timeout, stdin=stdin)
    except process.CannotStart as error:
        raise NotChecked(str(error)) from None
    if result.status is None:
        raise NotChecked("It did not finish in time. Make it quicker, or raise its `timeout`.")
    return result


def output_tail(output: bytes) -> str:
    """Returns the last lines of a program's output. It may quote source code, so secrets are redacted."""
    from everyagent.secrets.scan import redact

    try:
        text = redact(output[-(2**20) :].decode(errors="replace"))
    except ImportError:
        return "(Its output is withheld, as the secret scanner cannot be loaded.)"
    return "\n".join(line[:300] for line in text.strip().splitlines()[-_TAIL_LINES:])
