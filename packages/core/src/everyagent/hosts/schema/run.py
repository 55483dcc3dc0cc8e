"""A descriptor's `[run]` table: how to start the real program against our scripted model.

Its strings may contain `{url}` (the model's address), `{project}`, `{cache}` and `{prompt}`. Those of a tool
may contain `{project}` and the values of the script's step.
"""

from typing import Any, Literal

from everyagent.support.record import Record

Action = Literal["shell", "read", "write", "edit", "mcp", "delegate"]


class Package(Record, frozen=True):
    """The release that the real-host tests run."""

    registry: Literal["npm", "pypi", "conda-forge"]
    name: str
    version: str
    # The Python version that it needs, if 3.11 or 3.12 will not do.
    python: str = ""


class Tool(Record, frozen=True):
    """What the model sends for an action: a tool call or, where there is no `name`, `input` as text."""

    name: str = ""
    input: dict[str, Any] | str = {}
    namespace: str = ""


class Acknowledgement(Record, frozen=True):
    """Project files that load only once their SHA-256 is in `record`, a JSON file under HOME."""

    files: str
    record: str


class Grant(Record, frozen=True):
    """The arguments, variables and files that answer one of the host's questions with yes."""

    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    home: dict[str, dict[str, Any]] = {}
    acknowledge: Acknowledgement | None = None


class Run(Record, frozen=True):
    program: str
    package: Package
    # Further options go between these arguments and `prompt`.
    args: tuple[str, ...]
    prompt: tuple[str, ...]
    tools: dict[Action, Tool]
    # A value that is a table is passed as JSON.
    env: dict[str, str | dict[str, Any]] = {}
    # Keys to merge into these JSON, TOML or YAML files under HOME.
    home: dict[str, dict[str, Any]] = {}
    # Trusts the project, its hooks and its subagents.
    trust: Grant = Grant()
    # Approves every tool call.
    approve: Grant = Grant()
