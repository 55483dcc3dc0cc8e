"""What one of the team's hooks reads on stdin: the payload that Claude Code would send for the event."""

import re
from collections.abc import Iterator
from typing import Any

from everyagent.config import matchers, permissions
from everyagent.hook_protocol.event import STOPS, Event
from everyagent.hooks import state, tool_calls
from everyagent.hosts import tool_arguments

Hook = dict[str, Any]  # The fields of one `[hooks.NAME]` table.
Payload = dict[str, Any]

CLAUDE_EVENT_NAMES = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "post-tool": "PostToolUse",
    "compact": "PreCompact",
    "interrupt": "Interrupt",
    "stop": "Stop",
    "subagent-stop": "SubagentStop",
    "notification": "Notification",
    "session-end": "SessionEnd",
}
# For these events a matcher picks among causes: the field that holds the cause, and Claude Code's values.
# The first of them stands for any other value, or for none.
_CAUSES = {
    "session-start": ("source", ("startup", "resume", "clear", "compact", "fork")),
    "compact": ("trigger", ("auto", "manual")),
    "session-end": ("reason", ("other", "clear", "resume", "logout", "prompt_input_exit")),
}


def payloads(event: Event, hook: Hook) -> Iterator[Payload]:
    """Yields the input for each run of the hook. At a tool event, it runs once for each matching call."""
    # The host's own fields come first. Many hosts have Claude Code's, such as `tool_use_id` and `model`.
    common = (event.payload if isinstance(event.payload, dict) else {}) | {
        "hook_event_name": CLAUDE_EVENT_NAMES[event.kind],
        "session_id": event.session,
        "transcript_path": event.transcript,
        "cwd": event.cwd,
        "host": event.host.id,
    }
    if not event.kind.endswith("-tool"):
        fields, subject = _fields_of(event)
        if subject is None or _matches(hook, subject):
            yield common | fields
        return
    result = {"tool_response": event.result} if event.kind == "post-tool" else {}
    for tool, arguments in tool_calls.calls_of(event):
        if _matches(hook, tool) and _meets_condition(event, hook, tool, arguments):
            yield common | {"tool_name": tool, "tool_input": arguments, **result}


def continued_file(event: Event) -> str:
    """This file is not empty if the team's hooks made the agent continue when it last stopped."""
    return state.session_file(event, f"continued-{state.digest((event.kind, event.agent))}")


def _fields_of(event: Event) -> tuple[Payload, str | None]:
    """Returns the event's own fields, and the text that a matcher is tried on, if it has any."""
    if event.kind in _CAUSES:
        key, values = _CAUSES[event.kind]
        given = tool_arguments.text(event.payload, key)
        cause = given if given in values else values[0]
        return {key: cause}, cause
    if event.kind == "notification":
        cause = tool_arguments.text(event.payload, "notification_type notificationType")
        cause = "permission_prompt" if cause == "ToolPermission" else cause
        return {"notification_type": cause}, cause
    if event.kind not in STOPS:
        return ({"prompt": event.text} if event.kind == "prompt" else {}), None
    has_continued = bool(state.store(event.root).read(continued_file(event)))
    fields = {"last_assistant_message": event.text, "stop_hook_active": has_continued}
    if event.kind == "stop":
        return fields, None
    agent = tool_arguments.text(event.payload, "agent_type subagent_type subagentType agentName")
    return fields | {"agent_type": agent}, agent


def _matches(hook: Hook, subject: str) -> bool:
    names = [subject, "Task"] if subject == "Agent" else [subject]  # That tool's earlier name still works.
    return any(re.search(matchers.expression(hook["matcher"]), name) for name in names)


def _meets_condition(event: Event, hook: Hook, tool: str, arguments: tool_calls.Arguments) -> bool:
    rule = permissions.parse(hook["condition"])
    if not rule:
        return True
    from everyagent.hooks import actions
    from everyagent.hooks.handlers import denials

    if rule.kind != "mcp" and rule.text.partition("(")[0].strip() != tool:
        return False  # Unlike a denial, `Edit(PATH)` is about that one tool.
    # Here `src/**` means the one folder, as it does in a rule that allows.
    found = actions.of_call(event, tool, arguments)
    return any(denials.matching_rule(event, [rule], action, "allow") for action in found)
