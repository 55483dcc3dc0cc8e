"""The start of a headless host's command line, and its environment."""

from itertools import takewhile

from everyagent.gate import processes
from everyagent.hosts import catalog
from everyagent.hosts.schema.run import Run
from everyagent.support import programs
from everyagent.support.errors import UserError

# Every process that a loop or a review starts has this variable.
MARKER_VARIABLE = "EVERYAGENT_LOOP"


def subcommand(run: Run) -> list[str]:
    """Returns the leading words of `[run] args`, such as `exec`. The options after them are for tests."""
    return list(takewhile(lambda word: not word.startswith("-"), run.args))


def require_installed(name: str, run: Run) -> str:
    """Returns the path of a host's program."""
    if found := programs.find(run.program):
        return found
    raise UserError(f"{name} is not installed: `{run.program}` is not on the PATH.")


def environment(folder: str, tools_under: list[str]) -> dict[str, str]:
    """If an agent started us, its variables would make a host think that it runs inside that agent."""
    host_variables = {name.partition("=")[0] for host in catalog.every() for name in host.variables}
    inherited = processes.environment(tools_under)
    env = {name: value for name, value in inherited.items() if name not in host_variables}
    return env | {"PWD": folder}  # Some hosts use PWD, not the real folder.
