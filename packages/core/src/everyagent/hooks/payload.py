"""Reading a host's payload into an Event. Hosts differ only in their key names, so one reader serves all."""

import json
import os

from everyagent import project
from everyagent.hook_protocol.event import Event, HostSettings
from everyagent.hosts import tool_arguments

# Each of these lists the keys that hosts use for one thing. A dot leads into a nested object or list.
CWD_KEYS = "cwd workspaceRoots.0 workspace_roots.0 tool_info.cwd"
SESSION_KEYS = "session_id sessionId conversation_id sessionContext.rootSessionId thread-id trajectory_id"
TOOL_KEYS = "tool_name toolName tool_call.name tool_result.name agent_action_name"
ARGUMENTS_KEYS = (
    "tool_input toolArgs tool_call.input tool_result.input tool_info.mcp_tool_arguments tool_info"
)
RESULT_KEYS = "tool_response tool_output toolResult tool_result extra.result tool_info.mcp_result result_json"
TEXT_KEYS = (
    "last_assistant_message lastAssistantMessage prompt_response response_text turn.outputText"
    " extra.final_response prompt prompt.0.text userPromptSubmit.prompt extra.user_message"
    " assistant_response tool_info.response tool_info.user_prompt"
)
TRANSCRIPT_KEYS = "transcript_path transcriptPath"


def find_root(payload: object) -> str | None:
    """Returns the project that the agent is in, or else the one in which the hook was started."""
    roots = (project.find_root(folder) for folder in (tool_arguments.text(payload, CWD_KEYS), "."))
    return next((root for root in roots if _uses_everyagent(root)), None)


def actual_host(payload: object, host: HostSettings) -> str:
    """Returns the id of another host if that one is running this host's hook, as VS Code does Copilot's."""
    transcript = tool_arguments.text(payload, TRANSCRIPT_KEYS).replace("\\", "/").lower()
    for marker, host_id in host.hosts_by_transcript_marker.items():
        if marker in transcript:
            return host_id
    return next(
        (name for key, name in host.hosts_by_payload_key.items() if tool_arguments.text(payload, key)), ""
    )


def is_for_another_hosts_hooks(payload: object, event: Event) -> bool:
    """Whether it comes from a host that runs these hooks beside its own, which will answer it."""
    keys = event.host.other_hosts_payload_keys
    return event.tool in event.host.other_hosts_tools or any(
        tool_arguments.text(payload, key) for key in keys
    )


def decode(payload: object, kind: str, host: HostSettings, root: str) -> Event:
    cwd = tool_arguments.text(payload, CWD_KEYS) or os.getcwd()
    tool, arguments = _tool_name(payload, host), tool_arguments.first(payload, ARGUMENTS_KEYS)
    if host.mcp_events and isinstance(arguments, str):
        arguments = _parsed(arguments)  # At those events, they come as JSON in a string.
    event = Event(
        kind=kind,
        host=host,
        root=root,
        cwd=cwd,
        session=tool_arguments.text(payload, SESSION_KEYS),
        agent=tool_arguments.text(payload, "agent_id"),
        transcript=tool_arguments.text(payload, TRANSCRIPT_KEYS),
        flush_marker=str(tool_arguments.first(payload, host.flush_marker_field) or ""),
        source=tool_arguments.text(payload, "source"),
        text=tool_arguments.text(payload, TEXT_KEYS),
        tool=tool,
        result=tool_arguments.first(payload, RESULT_KEYS),
        payload=payload,
    )
    return with_arguments(event, arguments)


def with_arguments(event: Event, arguments: object) -> Event:
    tool, host, cwd = event.tool, event.host, event.cwd
    paths = tool_arguments.paths(arguments) if tool in host.write_tools else []
    return event.replace(
        arguments=arguments,
        commands=tuple(tool_arguments.commands(arguments)) if tool in host.shell_tools else (),
        paths=tuple(os.path.realpath(os.path.join(cwd, os.path.expanduser(path))) for path in paths),
    )


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return text


def _tool_name(payload: object, host: HostSettings) -> str:
    if server := tool_arguments.text(
        payload, "mcp_server_name" if host.mcp_events else "tool_info.mcp_server_name"
    ):
        tool = tool_arguments.text(payload, "tool_info.mcp_tool_name tool_name")
        return host.mcp_tool.format(server=server, tool=tool)
    return tool_arguments.text(payload, TOOL_KEYS)


def _uses_everyagent(root: str) -> bool:
    """The config is not enough: `remove --all` deletes the lockfile, but keeps a config that was edited."""
    return project.is_set_up(root) and os.path.exists(os.path.join(root, project.LOCK))
