"""What the scripted model does, one step for each request, in words that fit every host."""

from pathlib import Path
from typing import Any

from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.run import Action, Run
from everyagent.support.errors import UserError
from everyagent.support.record import Record


class Reply(Record, frozen=True):
    """One answer of the model, in the host's own words."""

    text: str = ""
    tool: str = ""
    input: dict[str, Any] | str = {}  # text is the input of a free-form tool
    namespace: str = ""
    status: int = 200
    tokens: int = 10  # the prompt size to report; a large one provokes compaction
    delay: float = 0
    numbers: dict[str, str] = {}  # more input: patterns that each find a number in the last tool result


class Act(Record, frozen=True):
    action: Action
    values: dict[str, str]
    input: dict[str, Any] = {}


Step = Reply | Act


def say(text: str) -> Step:
    return Reply(text)


def fail(status: int, message: str) -> Step:
    """An HTTP error. Hosts retry most, and each retry takes the next step."""
    return Reply(message, status=status)


def call(tool: str, given: dict[str, Any] | str) -> Step:
    return Reply(tool=tool, input=given)


def shell(command: str) -> Step:
    return Act("shell", {"command": command})


def read(path: str) -> Step:
    """`path` is relative to the project's root, here and in `write` and `edit`."""
    return Act("read", {"path": path})


def write(path: str, content: str) -> Step:
    return Act("write", {"path": path, "content": content})


def edit(path: str, old: str, new: str) -> Step:
    """`old` should be whole lines, because some hosts edit by patch."""
    return Act("edit", {"path": path, "old": old, "new": new})


def mcp(server: str, tool: str, given: dict[str, Any] | None = None) -> Step:
    return Act("mcp", {"server": server, "tool": tool}, given or {})


def delegate(agent: str, task: str) -> Step:
    """Starts a subagent, whose requests take the steps that follow, up to its first `say`."""
    return Act("delegate", {"agent": agent, "task": task})


def translate(step: Step, run: Run, project: Path) -> Reply:
    if isinstance(step, Reply):
        return step
    if step.action not in run.tools:
        raise UserError(f"{run.program} has no tool for the step {step.action!r}.")
    tool = run.tools[step.action]
    values = step.values | {"project": str(project)}
    name, namespace, given = fill((tool.name, tool.namespace, tool.input), values)
    return Reply(tool=name, input=step.input or given, namespace=namespace) if name else Reply(given)
