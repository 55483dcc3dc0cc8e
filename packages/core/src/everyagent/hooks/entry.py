"""`everyagent hook HOST EVENT`: from the payload on stdin to the printed reply."""

import json
import os
import sys

from everyagent import project
from everyagent.hook_protocol import dialects
from everyagent.hook_protocol.event import KINDS, LOAD, TEAM_KINDS, Event, Reply
from everyagent.hooks import clone_files, handlers, payload, settings_cache, state
from everyagent.support.errors import UserError, did_you_mean


def run(host: str, kind: str, *, plugin: bool, personal: bool = False) -> int:
    """Returns the exit status. Hosts take a failure as a denial, so after a bug of ours it is still 0."""
    _forget_git_alias()
    if kind == LOAD:
        print(_answer_loader(host), end="", flush=True)
        return 0
    try:
        if kind not in KINDS:
            raise UserError(f"There is no event {kind!r}. {did_you_mean(kind, list(KINDS))}")
        data = json.loads(sys.stdin.buffer.read())
        text, use_stderr = answer(host, kind, data, plugin=plugin, personal=personal)
        print(text, end="", file=sys.stderr if use_stderr else sys.stdout, flush=True)
        return 2 if use_stderr else 0
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except Exception as error:
        print(f"everyagent: the {kind} hook did NOT run: {type(error).__name__}: {error}", file=sys.stderr)
    return 0


def answer(
    host: str, kind: str, data: object, *, plugin: bool = False, personal: bool = False
) -> tuple[str, bool]:
    """Returns the reply to a parsed payload, and whether it must go to stderr with exit status 2."""
    root = project.user_root() if personal else payload.find_root(data)
    if not root:
        return "", False
    settings = settings_cache.load(root, host, personal=personal)
    if not personal:
        clone_files.refresh_words(root, settings.id)
    if not personal and not plugin:
        clone_files.refresh_script(root)
    route = f"{settings.id}-plugin" if plugin else settings.id
    if actual_host := payload.actual_host(data, settings):
        settings = settings_cache.load(root, actual_host, personal=personal)
    # At the end of a turn, the user is told if the agent has switched our hooks off.
    if not (settings.features or kind == "stop") or kind not in settings.names:
        return "", False
    event = payload.decode(data, kind, settings, root)
    if payload.is_for_another_hosts_hooks(data, event) or state.is_duplicate(event, route):
        return "", False
    reply = handlers.respond(event)
    if reply.arguments:  # A host may show the changed call to our next entry, which must not change it again.
        state.is_duplicate(payload.with_arguments(event, reply.arguments), route)
    text = dialects.encode(event, _reschedule_message(event, reply))
    return text, bool(text) and kind in settings.stderr_events


def run_notification(host: str, text: str) -> int:
    """Serves a host's `notify` setting, which takes no reply. So the only thing done is a checkpoint."""
    from everyagent.hooks.handlers import handoff

    try:
        data = json.loads(text)
    except ValueError:
        return 2
    if root := payload.find_root(data):
        settings = settings_cache.load(root, host)
        if "handoff" in settings.features:
            handoff.write_checkpoint(payload.decode(data, "stop", settings, root))
    return 0


def _answer_loader(host: str) -> str:
    """Returns the URL of the host's JavaScript plugin. The loader passes any other text on to the agent."""
    try:
        root = project.set_up_root()
        clone_files.refresh_script(root)
        return clone_files.write_shim(root, host)
    except (UserError, OSError) as error:
        return f"everyagent: its hooks did NOT run. Tell the user: {error}"


def _forget_git_alias() -> None:
    """In a linked worktree, git gives an alias GIT_DIR. With it, git would take any folder for the top."""
    if "alias.everyagent" in os.environ.get("GIT_CONFIG_PARAMETERS", ""):
        os.environ.pop("GIT_DIR", None)


def _reschedule_message(event: Event, reply: Reply) -> Reply:
    """Postpones a message that the host would drop at this event, or else adds those postponed earlier."""
    context_events = event.host.context_events
    if event.kind in TEAM_KINDS:
        return reply  # What was postponed is meant for the main agent.
    is_mcp_event = bool(event.host.mcp_events) and event.tool.startswith("mcp__")
    if event.kind in context_events and not (reply.deny or reply.end_turn or is_mcp_event):
        return reply.replace(message=f"{state.take_postponed(event)}\n{reply.message}".strip())
    # A message at `stop` makes the agent continue. What we say at a session's start is not worth that.
    is_dropped = event.kind == "session-start" and set(context_events) == {"stop"}
    if reply.message and not is_dropped:
        state.postpone(event, reply.message)
    return reply.replace(message="")
