"""The plugin for Hermes. It passes each of Hermes's hooks to `ask`, and decides nothing itself.

`plugin install` copies this file to Hermes, so it must run on Python 3.11 with only the standard library.
"""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

Reply = dict[str, str]
Ask = Callable[[str, dict[str, Any]], str]


def connect(ctx: Any, ask: Ask, skill: str, commands: dict[str, dict[str, str]]) -> None:
    """Registers our hooks, skill and commands. `ask` takes an event and its payload, and returns JSON."""
    _relay_hooks(ctx, ask)
    ctx.register_skill("everyagent", Path(skill))
    for name, command in commands.items():
        ctx.register_command(name, partial(_submit, ctx, command["template"]), command["description"])


def _submit(ctx: Any, template: str, arguments: str) -> str | None:
    is_accepted = ctx.inject_message(template.replace("$ARGUMENTS", arguments))
    return None if is_accepted else "This command works only in Hermes's terminal."


def _relay_hooks(ctx: Any, ask: Ask) -> None:
    started: set[str] = set()

    def relay(kind: str, session_id: str = "", **fields: Any) -> Reply:
        payload = {"session_id": session_id, "cwd": os.getcwd(), **fields}
        reply: Reply = json.loads(ask(kind, payload) or "{}")
        return reply

    def prompt(session_id: str = "", user_message: Any = "", is_first_turn: bool = True, **_: Any) -> Reply:
        # `on_session_start` does not fire for a resumed session.
        if session_id not in started:
            started.add(session_id)
            relay("session-start", session_id, source="startup" if is_first_turn else "resume")
        return relay("prompt", session_id, prompt=user_message)

    def before_tool(tool_name: str, args: Any, session_id: str = "", **_: Any) -> Reply:
        return relay("pre-tool", session_id, tool_name=tool_name, tool_input=args)

    def after_tool(tool_name: str, args: Any, result: str, session_id: str = "", **rest: Any) -> None:
        if rest.get("status") != "blocked":
            relay("post-tool", session_id, tool_name=tool_name, tool_input=args, tool_response=result)

    def stop(session_id: str = "", final_response: str = "", **_: Any) -> Reply:
        return relay("stop", session_id, last_assistant_message=final_response)

    ctx.register_hook("pre_llm_call", prompt)
    ctx.register_hook("pre_tool_call", before_tool)
    ctx.register_hook("post_tool_call", after_tool)
    ctx.register_hook("pre_verify", stop)
