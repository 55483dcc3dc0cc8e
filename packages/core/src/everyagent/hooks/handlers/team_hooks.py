"""Running the hooks in the config's `[hooks]`. In every host, their input and output are Claude Code's."""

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
from everyagent.hooks.handlers import report_failure

Hook = dict[str, Any]  # The keys of one `[hooks.NAME]` table.

CLAUDE_EVENT_NAMES = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "post-tool": "PostToolUse",
    "compact": "PreCompact",
    "interrupt": "Interrupt",
    "stop": "Stop",
}


def run_hooks(event: Event) -> Reply | None:
    """Runs the trusted hooks for this event. A refusal is a denial at `pre-tool`, and else a message."""
    messages = list(_warnings_about_untrusted(event)) if event.kind == "session-start" else []
    for name, hook in event.host.team_hooks.items():
        if hook["event"] != event.kind or not _is_trusted(event, hook) or _host_runs_it(event, hook):
            continue
        for payload in _payloads(event, hook):
            reply = _run(event, name, hook, payload)
            if reply.deny and event.kind == "pre-tool":
                return reply
            messages.append(reply.deny or reply.message)
    text = "\n".join(filter(None, messages))
    if event.kind == "stop":
        state.store(event.root).try_write(_continued_file(event), b"yes" if text else b"")
    return Reply(message=text)


def _is_trusted(event: Event, hook: Hook) -> bool:
    if event.host.is_personal:
        return True
    return trust.is_trusted(event.root, trust.describe_hook(hook["event"], hook["command"]))


def _warnings_about_untrusted(event: Event) -> Iterator[str]:
    for name, hook in event.host.team_hooks.items():
        if not _is_trusted(event, hook) and not _host_runs_it(event, hook):
            yield f"everyagent: the hook `{name}` does NOT run. {trust.REMEDY} Tell the user."


def _host_runs_it(event: Event, hook: Hook) -> bool:
    """A hook that `init` adopted stays in its original host's settings too, and must not run twice."""
    for path in (event.host.path, *event.host.also_runs):
        if path.endswith(".json") and (data := project.read(event.root, path)):
            from everyagent.formats import structured

            settings = structured.read(data, path)
            originals = native_hooks.command_hooks(settings, CLAUDE_EVENT_NAMES[hook["event"]])
            if any(native_hooks.same_command(entry["command"], hook["command"]) for _, entry in originals):
                return True
    return False


def _payloads(event: Event, hook: Hook) -> Iterator[dict[str, object]]:
    """Yields the input for each run of the hook. At a tool event, it runs once for each matching call."""
    common: dict[str, object] = {
        "hook_event_name": CLAUDE_EVENT_NAMES[event.kind],
        "session_id": event.session,
        "cwd": event.cwd,
        "host": event.host.id,
    }
    if event.kind == "prompt":
        yield {**common, "prompt": event.text}
    elif event.kind == "stop":
        has_continued = bool(state.store(event.root).read(_continued_file(event)))
        yield {**common, "last_assistant_message": event.text, "stop_hook_active": has_continued}
    elif event.kind in ("pre-tool", "post-tool"):
        result = {"tool_response": event.result} if event.kind == "post-tool" else {}
        for tool, arguments in tool_calls.calls_of(event):
            if re.fullmatch(hook["matcher"] or ".*", tool):
                yield {**common, "tool_name": tool, "tool_input": arguments, **result}
    else:
        yield common


def _continued_file(event: Event) -> str:
    """This file is not empty if the team's hooks made the agent continue at its last `stop`."""
    return state.session_file(event, "continued")


def _run(event: Event, name: str, hook: Hook, payload: dict[str, object]) -> Reply:
    from everyagent.gate import processes
    from everyagent.gate.finding import NotChecked
    from everyagent.support import programs

    folder = event.cwd if event.host.is_personal else event.root
    env = {"PATH": os.defpath, **os.environ, "CLAUDE_PROJECT_DIR": folder, "EVERYAGENT_PROJECT_DIR": folder}
    arguments = [programs.shell(), "-c", hook["command"]]
    try:
        result = processes.run(arguments, folder, env, hook["timeout"], json.dumps(payload).encode())
    except NotChecked as error:
        return _failure(event, name, str(error))
    if result.status == 2:
        return _refusal(name, result.stderr.decode(errors="replace").strip())
    if result.status:
        return _failure(event, name, f"It exited {result.status}. {processes.output_tail(result.stderr)}")
    return _parse_output(event, name, result.stdout.decode(errors="replace").strip())


def _failure(event: Event, name: str, reason: str) -> Reply:
    return report_failure(event, f"everyagent: the hook `{name}` did NOT check this. {reason}")


def _refusal(name: str, reason: object) -> Reply:
    return Reply(deny=str(reason or f"The hook `{name}` refused this."))


def _parse_output(event: Event, name: str, output: str) -> Reply:
    """Reads what a hook printed before it exited 0: a JSON object, or plain text."""
    try:
        answer = json.loads(output)
        answer |= answer.get("hookSpecificOutput", {})
    except ValueError, AttributeError, TypeError:
        return Reply(message=output if event.kind in ("session-start", "prompt") else "")
    if answer.get("decision") in ("block", "deny") or answer.get("permissionDecision") in ("deny", "ask"):
        return _refusal(name, answer.get("reason") or answer.get("permissionDecisionReason"))
    return Reply(message="" if event.kind == "stop" else str(answer.get("additionalContext", "")))
