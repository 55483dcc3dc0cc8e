"""Encoding a Reply in each host's format. A host ignores a denial in the wrong format, and runs the call."""

import json

from everyagent.hook_protocol.event import Event, Reply

JsonObject = dict[str, object]


def encode(event: Event, reply: Reply) -> str:
    """Returns one line of JSON, or plain text; nothing if the reply is empty."""
    if not (reply.deny or reply.message or reply.command):
        return ""
    if event.host.dialect == "plain":
        return reply.deny or reply.message
    return json.dumps(DIALECTS[event.host.dialect](event, reply))


def _codex(event: Event, reply: Reply) -> JsonObject:
    """Claude Code's documented format. Codex discards a reply that has any other key."""
    if reply.deny:
        return _hook_specific(event, **_permission_denial(reply.deny))
    if event.kind == "stop":
        return {"decision": "block", "reason": reply.message}
    return _hook_specific(event, additionalContext=reply.message)


def _copilot(event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return _permission_denial(reply.deny)
    return _codex(event, reply) if event.kind == "stop" else {"additionalContext": reply.message}


def _claude(event: Event, reply: Reply) -> JsonObject:
    """Copilot also runs Claude Code's hooks, so this has both formats. Each ignores the other's keys."""
    return _codex(event, reply) | _copilot(event, reply)


def _gemini(event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return {"decision": "deny", "reason": reply.deny}
    if reply.command and isinstance(event.arguments, dict):
        return _hook_specific(event, tool_input=event.arguments | {"command": reply.command})
    return _codex(event, reply)


def _cline(_event: Event, reply: Reply) -> JsonObject:
    """Cline's `cancel` would end the whole run and show no reason, so a denial empties the arguments."""
    if reply.deny:
        return {"overrideInput": {}, "contextModification": reply.deny}
    return {"contextModification": reply.message}


def _cursor(event: Event, reply: Reply) -> JsonObject:
    if reply.deny:
        return {"permission": "deny", "user_message": reply.deny, "agent_message": reply.deny}
    return {"followup_message" if event.kind == "stop" else "additional_context": reply.message}


def _kimi(event: Event, reply: Reply) -> JsonObject:
    if event.kind == "stop":
        return _hook_specific(event, **_permission_denial(reply.message))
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
    return {"decision": "deny", "reason": reply.message} if event.kind == "stop" else _codex(event, reply)


def _vibe(event: Event, reply: Reply) -> JsonObject:
    if reply.deny or event.kind == "stop":
        return {"decision": "deny", "reason": reply.deny or reply.message}
    return {"hook_specific_output": {"additional_context": reply.message}}


def _vscode(event: Event, reply: Reply) -> JsonObject:
    return _hook_specific(event, **_codex(event, reply)) if event.kind == "stop" else _codex(event, reply)


def _crush(_event: Event, reply: Reply) -> JsonObject:
    return {"decision": "deny", "reason": reply.deny} if reply.deny else {"context": reply.message}


def _relay(_event: Event, reply: Reply) -> JsonObject:
    """The format that our own JavaScript shims read."""
    return {"deny": reply.deny} if reply.deny else {"say": reply.message}


def _permission_denial(reason: str) -> JsonObject:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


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
