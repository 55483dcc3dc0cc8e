"""The steps of a script. The model answers each request with one step, translated for the host's tools."""

from pathlib import Path
from typing import Any

from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.run import Action, Run
from everyagent.support.errors import UserError
from everyagent.support.record import Record


class Reply(Record, frozen=True):
    """One answer of the model, with the tool name and input that this particular host expects."""

    text: str = ""
    tool: str = ""
    input: dict[str, Any] | str = {}  # A string is the input of a free-form tool.
    namespace: str = ""
    status: int = 200
    tokens: int = 10  # The prompt size to report. A large one makes the host compact the conversation.
    delay: float = 0
    # More input fields. Each value is a pattern that finds the field's number in the last tool result.
    numbers: dict[str, str] = {}


class ToolUse(Record, frozen=True):
    """A tool call that is the same for every host. `translate` turns it into a `Reply`."""

    action: Action
    values: dict[str, str]
    input: dict[str, Any] = {}


Step = Reply | ToolUse


def say(text: str) -> Step:
    return Reply(text)


def fail(status: int, message: str) -> Step:
    """Answers with an HTTP error. Hosts retry after most errors, and each retry takes the next step."""
    return Reply(message, status=status)


def call(tool: str, given: dict[str, Any] | str) -> Step:
    return Reply(tool=tool, input=given)


def shell(command: str) -> Step:
    return ToolUse("shell", {"command": command})


def read(path: str) -> Step:
    """`path` is relative to the project's root, here and in `write` and `edit`."""
    return ToolUse("read", {"path": path})


def write(path: str, content: str) -> Step:
    return ToolUse("write", {"path": path, "content": content})


def edit(path: str, old: str, new: str) -> Step:
    """`old` should be whole lines, because some hosts edit by patch."""
    return ToolUse("edit", {"path": path, "old": old, "new": new})


def mcp(server: str, tool: str, given: dict[str, Any] | None = None) -> Step:
    return ToolUse("mcp", {"server": server, "tool": tool}, given or {})


def delegate(agent: str, task: str) -> Step:
    """Starts a subagent, whose requests take the steps that follow, up to its first `say`."""
    return ToolUse("delegate", {"agent": agent, "task": task})


def translate(step: Step, run: Run, project: Path) -> Reply:
    if isinstance(step, Reply):
        return step
    if step.action not in run.tools:
        raise UserError(f"{run.program} has no tool for the step {step.action!r}.")
    tool = run.tools[step.action]
    values = step.values | {"project": str(project)}
    name, namespace, given = fill((tool.name, tool.namespace, tool.input), values)
    return Reply(tool=name, input=step.input or given, namespace=namespace) if name else Reply(given)
