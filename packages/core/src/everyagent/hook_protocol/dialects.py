"""One reply in each host's shape. A denial in the wrong shape lets the call through."""

import json

from everyagent.hook_protocol.event import Event, Reply

Shape = dict[str, object]


def encode(event: Event, reply: Reply) -> str:
    """One line of JSON or plain text, or nothing where there is nothing to answer."""
    if not (reply.deny or reply.say or reply.command):
        return ""
    if event.host.dialect == "plain":
        return reply.deny or reply.say
    return json.dumps(DIALECTS[event.host.dialect](event, reply))


def _codex(event: Event, reply: Reply) -> Shape:
    """Claude Code's documented shapes with no other key, because Codex voids a reply that has one."""
    if reply.deny:
        return _nested(event, **_denial(reply.deny))
    if event.kind == "stop":
        return {"decision": "block", "reason": reply.say}
    return _nested(event, additionalContext=reply.say)


def _copilot(event: Event, reply: Reply) -> Shape:
    if reply.deny:
        return _denial(reply.deny)
    return _codex(event, reply) if event.kind == "stop" else {"additionalContext": reply.say}


def _claude(event: Event, reply: Reply) -> Shape:
    """Copilot runs Claude Code's hooks too. Each of the two ignores the other's keys."""
    return _codex(event, reply) | _copilot(event, reply)


def _gemini(event: Event, reply: Reply) -> Shape:
    if reply.deny:
        return {"decision": "deny", "reason": reply.deny}
    if reply.command and isinstance(event.arguments, dict):
        return _nested(event, tool_input=event.arguments | {"command": reply.command})
    return _codex(event, reply)


def _cline(_event: Event, reply: Reply) -> Shape:
    """`cancel` would end the whole run and show no reason. A tool without arguments just fails."""
    if reply.deny:
        return {"overrideInput": {}, "contextModification": reply.deny}
    return {"contextModification": reply.say}


def _cursor(event: Event, reply: Reply) -> Shape:
    if reply.deny:
        return {"permission": "deny", "user_message": reply.deny, "agent_message": reply.deny}
    return {"followup_message" if event.kind == "stop" else "additional_context": reply.say}


def _kimi(event: Event, reply: Reply) -> Shape:
    if event.kind == "stop":
        return _nested(event, **_denial(reply.say))
    if event.kind == "post-tool":
        return _nested(event, updatedToolOutput=f"{event.result or ''}\n\n{reply.say}")
    return _codex(event, reply)


def _hermes(event: Event, reply: Reply) -> Shape:
    if reply.deny:
        return {"action": "block", "message": reply.deny}
    return {"action": "continue", "message": reply.say} if event.kind == "stop" else {"context": reply.say}


def _devin(event: Event, reply: Reply) -> Shape:
    return {"decision": "block", "reason": reply.deny} if reply.deny else _codex(event, reply)


def _qoder(event: Event, reply: Reply) -> Shape:
    return {"decision": "deny", "reason": reply.say} if event.kind == "stop" else _codex(event, reply)


def _vibe(event: Event, reply: Reply) -> Shape:
    if reply.deny or event.kind == "stop":
        return {"decision": "deny", "reason": reply.deny or reply.say}
    return {"hook_specific_output": {"additional_context": reply.say}}


def _vscode(event: Event, reply: Reply) -> Shape:
    return _nested(event, **_codex(event, reply)) if event.kind == "stop" else _codex(event, reply)


def _crush(_event: Event, reply: Reply) -> Shape:
    return {"decision": "deny", "reason": reply.deny} if reply.deny else {"context": reply.say}


def _relay(_event: Event, reply: Reply) -> Shape:
    """What our JavaScript shims read."""
    return {"deny": reply.deny} if reply.deny else {"say": reply.say}


def _denial(reason: str) -> Shape:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _nested(event: Event, **fields: object) -> Shape:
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
