"""A descriptor's `[run]` table: how to start the real program against the scripted model.

Its texts may hold `{url}` (the model), `{project}`, `{cache}` and `{prompt}`; those of a tool,
`{project}` and the values of its step.
"""

from typing import Any, Literal

from everyagent.support.record import Record

Action = Literal["shell", "read", "write", "edit", "mcp", "delegate"]


class Package(Record, frozen=True):
    """The release that the real-host tests run."""

    registry: Literal["npm", "pypi", "conda-forge"]
    name: str
    version: str
    python: str = ""  # the version that it needs, if 3.11 or 3.12 will not do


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
    """What stands for the user's yes to one of the host's questions."""

    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    home: dict[str, dict[str, Any]] = {}
    acknowledge: Acknowledgement | None = None


class Run(Record, frozen=True):
    program: str
    package: Package
    args: tuple[str, ...]  # options go between these and `prompt`
    prompt: tuple[str, ...]
    tools: dict[Action, Tool]
    env: dict[str, str | dict[str, Any]] = {}  # a table is passed as JSON
    home: dict[str, dict[str, Any]] = {}  # merged into these JSON, TOML or YAML files under HOME
    trust: Grant = Grant()  # the project, its hooks and its subagents
    approve: Grant = Grant()  # every tool call
