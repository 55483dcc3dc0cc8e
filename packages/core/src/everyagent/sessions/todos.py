"""Rebuilding an agent's to-do list and plan from the calls that it made to its host's tools."""

import re
from collections.abc import Iterable

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import JsonObject, objects_in
from everyagent.sessions.transcript import ToolCall
from everyagent.support.light_record import LightRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

type TodoState = Literal["open", "doing", "done"]

_TODO_LIST_TOOLS = ("todowrite", "todo_write", "write_todos", "todolist", "todo", "update_plan")
_PLAN_TOOLS = ("exitplanmode", "exit_plan_mode", "plan")
_STATES: dict[str, TodoState] = {"completed": "done", "done": "done", "in_progress": "doing"}
_DROPPED_STATUSES = ("cancelled", "deleted")


class Todo(LightRecord):
    text: str
    state: TodoState


def current_list(calls: Iterable[ToolCall], stored_by_host: list[JsonObject]) -> list[Todo]:
    """Returns the list that the host stores, if it has one, and else the result of replaying the calls."""
    items = _by_id(stored_by_host) or _replay(call for call in calls if not call.failed)
    todos = []
    for item in items.values():
        title, status = text(item, "content title step subject description"), text(item, "status")
        if title and status not in _DROPPED_STATUSES:
            todos.append(Todo(title, _STATES.get(status, "open")))
    return todos


def proposed_plan(calls: Iterable[ToolCall]) -> str:
    """Returns the last plan that the agent showed to the user as text."""
    plans = [text(call.arguments, "plan") for call in calls if call.tool.lower() in _PLAN_TOOLS]
    return next(filter(None, reversed(plans)), "")


def _replay(calls: Iterable[ToolCall]) -> dict[str, JsonObject]:
    items: dict[str, JsonObject] = {}
    for call in calls:
        match call.tool.lower(), call.arguments:
            case tool, {"todos": list(listed)} | {"plan": list(listed)} if tool in _TODO_LIST_TOOLS:
                before = items if first(call.arguments, "merge") else {}
                items = before | {key: before.get(key, {}) | item for key, item in _by_id(listed).items()}
            case "taskcreate", dict(task):
                number = re.search(r"#(\d+)", call.output or "")
                items[number[1] if number else str(len(items) + 1)] = task
            case "taskupdate", {"taskId": key, **changes} if str(key) in items:
                items[str(key)] = items[str(key)] | {str(name): new for name, new in changes.items()}
    return items


def _by_id(listed: object) -> dict[str, JsonObject]:
    return {text(item, "id") or str(position): item for position, item in enumerate(objects_in(listed))}
