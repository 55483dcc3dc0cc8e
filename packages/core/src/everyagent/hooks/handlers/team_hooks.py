"""Running the hooks in the config's `[hooks]`. In every host, their input and output are Claude Code's."""

import json
import os
from collections.abc import Iterator
from typing import Any

from everyagent import project
from everyagent.gate import trust
from everyagent.hook_protocol import native_hooks
from everyagent.hook_protocol.event import STOPS, Event, Reply
from everyagent.hooks import state, team_hook_input, tool_calls
from everyagent.hooks.handlers import report_failure
from everyagent.hooks.team_hook_input import CLAUDE_EVENT_NAMES, Hook, Payload


def run_hooks(event: Event) -> Reply:
    """Runs the trusted hooks for this event, side by side as Claude Code does, and joins their replies."""
    hooks = [
        (name, hook)
        for name, hook in event.host.team_hooks.items()
        if hook["event"] == event.kind and _is_trusted(event, hook) and not _host_runs_it(event, hook)
    ]
    reply = Reply(
        message="\n".join(_warnings_about_untrusted(event)) if event.kind == "session-start" else ""
    )
    if len(hooks) > 1:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(len(hooks)) as pool:
            replies = list(pool.map(lambda named: _run_for_each_call(event, *named), hooks))
    else:
        replies = [_run_for_each_call(event, *named) for named in hooks]
    for later in replies:
        reply = reply.then(later)
    reply = _as_the_host_takes_it(event, reply)
    if event.kind in STOPS:
        state.store(event.root).try_write(
            team_hook_input.continued_file(event), b"yes" if reply.message else b""
        )
    return reply


def _as_the_host_takes_it(event: Event, reply: Reply) -> Reply:
    """Puts a refusal, or text for the model, in place of each answer that the host or the event lacks."""
    takes = event.host.takes
    if event.kind in ("notification", "session-end"):
        return Reply()
    if reply.ask and "ask" not in takes:
        reply = reply.replace(ask="").then(Reply(deny=reply.ask))
    if reply.deny and not (event.kind == "pre-tool" or (event.kind == "prompt" and "block" in takes)):
        reply = reply.replace(deny="").then(Reply(message=reply.deny))
    if reply.end_turn and event.kind in STOPS:
        reply = reply.replace(message="", end_turn="")
    elif reply.end_turn and "continue" not in takes:
        reply = reply.replace(end_turn="").then(
            Reply(message=f"A hook ends your turn here: {reply.end_turn}")
        )
    return reply if "systemMessage" in takes else reply.replace(notice="")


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


def _run_for_each_call(event: Event, name: str, hook: Hook) -> Reply:
    reply = Reply()
    for payload in team_hook_input.payloads(event, hook):
        reply = reply.then(_run(event, name, hook, payload))
    return reply


def _run(event: Event, name: str, hook: Hook, payload: Payload) -> Reply:
    from everyagent.gate import processes
    from everyagent.gate.finding import NotChecked
    from everyagent.support import programs

    folder = event.cwd if event.host.is_personal else event.root
    env = {"PATH": os.defpath, **os.environ, "CLAUDE_PROJECT_DIR": folder, "EVERYAGENT_PROJECT_DIR": folder}
    arguments = [programs.shell(), "-c", hook["command"]]
    try:
        result = processes.run(
            arguments, folder, env, hook["timeout"], _compact_json(payload).encode(errors="replace")
        )
    except NotChecked as error:
        return _failure(event, name, str(error))
    output = result.stdout.decode(errors="replace").strip()
    answer = _parse_answer(output)
    reply = _reply_to(event, name, payload, answer)
    if result.status == 2:
        return reply.replace(deny=reply.deny or _reason(name, result.stderr.decode(errors="replace").strip()))
    if answer:
        return reply
    if result.status:
        return _failure(event, name, f"It exited {result.status}. {processes.output_tail(result.stderr)}")
    return Reply(message=output if event.kind in ("session-start", "prompt") and answer is None else "")


def _compact_json(value: object) -> str:
    """As Claude Code writes it, because scripts search it for text such as `"tool_name":"Bash"`."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _failure(event: Event, name: str, reason: str) -> Reply:
    return report_failure(event, f"everyagent: the hook `{name}` did NOT check this. {reason}")


def _reason(name: str, reason: object) -> str:
    return str(reason or f"The hook `{name}` refused this.")


def _parse_answer(output: str) -> dict[str, Any] | None:
    """Returns the JSON object that a hook printed, flattened; or None if it printed plain text."""
    try:
        answer: dict[str, Any] = json.loads(output)
        answer |= answer.get("hookSpecificOutput", {})
    except ValueError, AttributeError, TypeError:
        return None
    return answer


def _reply_to(event: Event, name: str, payload: Payload, answer: dict[str, Any] | None) -> Reply:
    if not answer:
        return Reply()
    reason = _reason(name, answer.get("permissionDecisionReason") or answer.get("reason"))
    decision = answer.get("permissionDecision") if event.kind == "pre-tool" else None
    reply = Reply(
        deny=reason if decision == "deny" or answer.get("decision") in ("block", "deny") else "",
        ask=reason if decision == "ask" else "",
        message="" if event.kind in STOPS else str(answer.get("additionalContext") or ""),
        end_turn=_reason(name, answer.get("stopReason")) if answer.get("continue") is False else "",
        notice=str(answer.get("systemMessage") or ""),
    )
    updated = answer.get("updatedInput")
    if event.kind != "pre-tool" or not isinstance(updated, dict) or reply.deny:
        return reply
    return reply.then(_rewritten(event, name, payload["tool_input"], updated))


def _rewritten(event: Event, name: str, old: tool_calls.Arguments, new: tool_calls.Arguments) -> Reply:
    """The change may be what makes the call safe. So where it cannot be made, the old call must not run."""
    changes = {key: value for key, value in new.items() if old.get(key) != value}
    if not changes:
        return Reply()
    if "updatedInput" in event.host.takes and (arguments := tool_calls.in_hosts_names(event, old, changes)):
        return Reply(arguments=arguments)
    return Reply(deny=f"The hook `{name}` changes this call. Make it again, with {_compact_json(changes)}.")
