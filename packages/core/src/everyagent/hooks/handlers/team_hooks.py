"""Running the team's own hooks. They read and answer as Claude Code's hooks do, whatever the host."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from everyagent import project
from everyagent.gate import trust
from everyagent.hook_protocol import native_hooks
from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import state, tool_calls

Hook = dict[str, Any]

NAMES = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "post-tool": "PostToolUse",
    "compact": "PreCompact",
    "interrupt": "Interrupt",
    "stop": "Stop",
}


def run_hooks(event: Event) -> Reply | None:
    said = list(_untrusted(event)) if event.kind == "session-start" else []
    for name, hook in event.host.own_hooks.items():
        if hook["event"] == event.kind and _is_trusted(event, hook) and not _runs_natively(event, hook):
            for given in _payloads(event, hook):
                reply = _run(event, name, hook, given)
                if reply.deny and event.kind == "pre-tool":
                    return reply
                said.append(reply.deny or reply.say)
    text = "\n".join(filter(None, said))
    if event.kind == "stop":
        state.save(_held(event), "held" * bool(text))
    return Reply(say=text)


def _is_trusted(event: Event, hook: Hook) -> bool:
    return event.host.is_personal or trust.is_trusted(
        event.root, trust.describe_hook(hook["event"], hook["command"])
    )


def _untrusted(event: Event) -> Iterator[str]:
    for name, hook in event.host.own_hooks.items():
        if not _is_trusted(event, hook) and not _runs_natively(event, hook):
            yield f"everyagent: the hook `{name}` does NOT run. {trust.REMEDY} Tell the user."


def _runs_natively(event: Event, hook: Hook) -> bool:
    """An adopted hook's original stays in its host's settings."""
    for path in (event.host.path, *event.host.also_runs):
        if path.endswith(".json") and (data := project.read(event.root, path)):
            from everyagent.formats import structured

            originals = native_hooks.command_hooks(structured.read(data, path), NAMES[hook["event"]])
            if any(entry["command"] == hook["command"] for _, entry in originals):
                return True
    return False


def _payloads(event: Event, hook: Hook) -> Iterator[dict[str, object]]:
    common = {
        "hook_event_name": NAMES[event.kind],
        "session_id": event.session,
        "cwd": event.cwd,
        "host": event.host.id,
    }
    if event.kind == "prompt":
        yield {**common, "prompt": event.text}
    elif event.kind == "stop":
        was_held = os.path.exists(_held(event)) and os.path.getsize(_held(event)) > 0
        yield {**common, "last_assistant_message": event.text, "stop_hook_active": was_held}
    elif not event.kind.endswith("-tool"):
        yield {**common}
    else:
        result = {"tool_response": event.result} if event.kind == "post-tool" else {}
        for tool, given in tool_calls.calls_of(event):
            if re.fullmatch(hook["matcher"] or ".*", tool):
                yield {**common, "tool_name": tool, "tool_input": given, **result}


def _held(event: Event) -> str:
    return state.path(event.root, f"held-{state.digest(event.session)}")


def _run(event: Event, name: str, hook: Hook, given: dict[str, object]) -> Reply:
    from everyagent.gate import processes
    from everyagent.gate.finding import NotChecked
    from everyagent.support import programs

    folder = event.cwd if event.host.is_personal else event.root
    env = {**os.environ, "PATH": os.environ.get("PATH", os.defpath)}
    env |= dict.fromkeys(("CLAUDE_PROJECT_DIR", "EVERYAGENT_PROJECT_DIR"), folder)
    try:
        done = processes.run(
            [programs.shell(), "-c", hook["command"]],
            folder,
            env,
            hook["timeout"],
            json.dumps(given).encode(),
        )
    except NotChecked as reason:
        return _failure(event, name, str(reason))
    if done.status == 2:
        return Reply(deny=done.stderr.decode(errors="replace").strip() or f"The hook `{name}` refused this.")
    if done.status:
        return _failure(event, name, f"It exited {done.status}. {processes.output_tail(done.stderr)}")
    return _answer(event, name, done.stdout.decode(errors="replace").strip())


def _failure(event: Event, name: str, reason: str) -> Reply:
    text = f"everyagent: the hook `{name}` did NOT check this. {reason}"
    if event.kind != "stop":
        return Reply(say=text)
    state.postpone(event, text)  # it would hold every turn, for ever
    return Reply()


def _answer(event: Event, name: str, output: str) -> Reply:
    try:
        answer = json.loads(output)
        answer |= answer.get("hookSpecificOutput", {})
    except (ValueError, AttributeError, TypeError):
        return Reply(say=output if event.kind in ("session-start", "prompt") else "")
    if answer.get("decision") in ("block", "deny") or answer.get("permissionDecision") in ("deny", "ask"):
        reason = answer.get("reason") or answer.get("permissionDecisionReason")
        return Reply(deny=str(reason or f"The hook `{name}` refused this."))
    return Reply(say="" if event.kind == "stop" else str(answer.get("additionalContext", "")))
