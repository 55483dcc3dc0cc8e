"""Encoding a Reply in each host's format. A host ignores a denial in the wrong format, and runs the call."""

import json

from everyagent.hook_protocol.event import STOPS, Event, Reply

JsonObject = dict[str, object]


def encode(event: Event, reply: Reply) -> str:
    """Returns one line of JSON, or plain text; nothing if the reply is empty."""
    if event.host.dialect == "plain":
        return reply.deny or reply.message
    answer: JsonObject = {}
    if reply.deny and event.kind == "prompt":
        answer = _rejected_prompt(event, reply.deny)
    elif reply.deny or reply.message or reply.arguments or reply.ask:
        answer = DIALECTS[event.host.dialect](event, reply)
    if reply.end_turn:
        answer |= {"continue": False, "stopReason": reply.end_turn}
    answer |= _given(systemMessage=reply.notice)
    return json.dumps(answer) if answer else ""


def _rejected_prompt(event: Event, reason: str) -> JsonObject:
    if event.host.dialect == "cursor":
        return {"continue": False, "user_message": reason}
    return {"decision": "block", "reason": reason}


def _codex(event: Event, reply: Reply) -> JsonObject:
    """Claude Code's documented format. Codex discards a reply that has any other key."""
    if reply.deny:
        return _hook_specific(event, **_permission("deny", reply.deny))
    if event.kind in STOPS:
        return {"decision": "block", "reason": reply.message}
    fields = _given(additionalContext=reply.message, updatedInput=reply.arguments)
    return _hook_specific(event, **fields, **_permission("ask", reply.ask))


def _copilot(event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return _permission("deny", reply.deny)
    if event.kind in STOPS:
        return _codex(event, reply)
    return _given(additionalContext=reply.message, modifiedArgs=reply.arguments) | _permission(
        "ask", reply.ask
    )


def _claude(event: Event, reply: Reply) -> JsonObject:
    """Copilot also runs Claude Code's hooks, so this has both formats. Each ignores the other's keys."""
    return _codex(event, reply) | _copilot(event, reply)


def _gemini(event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return {"decision": "deny", "reason": reply.deny}
    return _hook_specific(event, tool_input=reply.arguments) if reply.arguments else _codex(event, reply)


def _cline(_event: Event, reply: Reply) -> JsonObject:
    """Cline's `cancel` would end the whole run and show no reason, so a denial empties the arguments."""
    if reply.deny:
        return {"overrideInput": {}, "contextModification": reply.deny}
    return _given(contextModification=reply.message, overrideInput=reply.arguments)


def _cursor(event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return {"permission": "deny", "user_message": reply.deny, "agent_message": reply.deny}
    if event.kind in STOPS:
        return {"followup_message": reply.message}
    return _given(additional_context=reply.message, updated_input=reply.arguments)


def _kimi(event: Event, reply: Reply) -> JsonObject:
    if event.kind == "stop":
        return _hook_specific(event, **_permission("deny", reply.message))
    if event.kind == "post-tool":
        return _hook_specific(event, updatedToolOutput=f"{event.result or ''}\n\n{reply.message}")
    return _codex(event, reply)


def _hermes(event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return {"action": "block", "message": reply.deny}
    return (
        {"action": "continue", "message": reply.message}
        if event.kind == "stop"
        else {"context": reply.message}
    )


def _devin(event: Event, reply: Reply) -> JsonObject:
    return {"decision": "block", "reason": reply.deny} if reply.deny else _codex(event, reply)


def _qoder(event: Event, reply: Reply) -> JsonObject:
    return {"decision": "deny", "reason": reply.message} if event.kind in STOPS else _codex(event, reply)


def _vibe(event: Event, reply: Reply) -> JsonObject:
    if reply.deny or event.kind == "stop":
        return {"decision": "deny", "reason": reply.deny or reply.message}
    return {"hook_specific_output": _given(additional_context=reply.message, tool_input=reply.arguments)}


def _vscode(event: Event, reply: Reply) -> JsonObject:
    return _hook_specific(event, **_codex(event, reply)) if event.kind == "stop" else _codex(event, reply)


def _crush(_event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return {"decision": "deny", "reason": reply.deny}
    return _given(context=reply.message, updated_input=reply.arguments)


def _relay(_event: Event, reply: Reply) -> JsonObject:
    """The format that our own JavaScript shims read."""
    return {"deny": reply.deny} if reply.deny else _given(say=reply.message, input=reply.arguments)


def _permission(decision: str, reason: str) -> JsonObject:
    return {"permissionDecision": decision, "permissionDecisionReason": reason} if reason else {}


def _given(**fields: object) -> JsonObject:
    return {name: value for name, value in fields.items() if value}


def _hook_specific(event: Event, **fields: object) -> JsonObject:
    return {"hookSpecificOutput": {"hookEventName": event.host.names[event.kind], **fields}}


DIALECTS = {
    "claude": _claude,
    "cline": _cline,
    "codex": _codex,
    "copilot": _copilot,
    "crush": _crush,
    "cursor": _cursor,
    "devin": _devin,
    "gemini": _gemini,
    "hermes": _hermes,
    "kimi": _kimi,
    "qoder": _qoder,
    "relay": _relay,
    "vibe": _vibe,
    "vscode": _vscode,
}
