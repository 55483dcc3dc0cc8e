"""An agent's plan, from the calls that it made to its host's to-do tool."""

import re
from collections.abc import Iterable
from typing import Literal

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.records import objects
from everyagent.sessions.transcript import Call

State = Literal["open", "doing", "done"]

_LISTS = ("todowrite", "todo_write", "write_todos", "todolist", "todo", "update_plan")
_PROSE = ("exitplanmode", "exit_plan_mode", "plan")
_STATES: dict[str, State] = {"completed": "done", "done": "done", "in_progress": "doing"}
_DROPPED = ("cancelled", "deleted")


def steps(calls: Iterable[Call], kept: list[dict[str, object]]) -> list[tuple[str, State]]:
    """`kept` is the host's own list, where it has one."""
    items = dict(_by_id(kept)) or _replayed(call for call in calls if not call.failed)
    return [
        (title, _STATES.get(text(item, "status"), "open"))
        for item in items.values()
        if (title := text(item, "content title step subject description"))
        and text(item, "status") not in _DROPPED
    ]


def prose(calls: Iterable[Call]) -> str:
    """The last plan that the agent put to the user as text."""
    plans = [text(call.arguments, "plan") for call in calls if call.tool.lower() in _PROSE]
    return next(filter(None, reversed(plans)), "")


def _replayed(calls: Iterable[Call]) -> dict[str, dict[str, object]]:
    items: dict[str, dict[str, object]] = {}
    for call in calls:
        match call.tool.lower(), call.arguments:
            case tool, {"todos": list(listed)} | {"plan": list(listed)} if tool in _LISTS:
                before = items if first(call.arguments, "merge") else {}
                items = before | {key: before.get(key, {}) | item for key, item in _by_id(listed)}
            case "taskcreate", dict(task):
                number = re.search(r"#(\d+)", call.output or "")
                items[number[1] if number else str(len(items) + 1)] = task
            case "taskupdate", {"taskId": key, **changes} if str(key) in items:
                items[str(key)] = items[str(key)] | {str(name): new for name, new in changes.items()}
    return items


def _by_id(listed: object) -> list[tuple[str, dict[str, object]]]:
    return [(text(item, "id") or str(place), item) for place, item in enumerate(objects(listed))]
