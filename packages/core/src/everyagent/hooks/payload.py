"""Reading a host's payload. Hosts differ here only in what they call things, so one reader serves all."""

import os

from everyagent import project
from everyagent.hook_protocol.event import Event, Facts
from everyagent.hosts import tool_arguments

CWD = "cwd workspaceRoots.0 workspace_roots.0 tool_info.cwd"
SESSION = "session_id sessionId conversation_id sessionContext.rootSessionId thread-id trajectory_id"
TOOL = "tool_name toolName tool_call.name tool_result.name agent_action_name"
ARGUMENTS = "tool_input toolArgs tool_call.input tool_result.input tool_info.mcp_tool_arguments tool_info"
RESULT = "tool_response tool_output toolResult tool_result extra.result tool_info.mcp_result"
TEXT = (
    "last_assistant_message lastAssistantMessage prompt_response response_text turn.outputText"
    " extra.final_response prompt prompt.0.text userPromptSubmit.prompt extra.user_message"
    " assistant_response tool_info.response tool_info.user_prompt"
)
TRANSCRIPT = "transcript_path transcriptPath"


def find_root(payload: object) -> str | None:
    """The project that the agent is in, or else the one whose hook this is."""
    roots = (project.find_root(folder) for folder in (tool_arguments.text(payload, CWD), "."))
    return next((root for root in roots if _uses_us(root)), None)


def borrower(payload: object, host: Facts) -> str:
    """The host that runs this one's hook, if it is another that speaks differently."""
    transcript = tool_arguments.text(payload, TRANSCRIPT).replace("\\", "/").lower()
    return next((name for sign, name in host.borrowers.items() if sign in transcript), "")


def decode(payload: object, kind: str, host: Facts, root: str) -> Event:
    cwd = tool_arguments.text(payload, CWD) or os.getcwd()
    tool, arguments = _tool(payload, host), tool_arguments.first(payload, ARGUMENTS)
    paths = tool_arguments.paths(arguments) if tool in host.write_tools else []
    return Event(
        kind=kind,
        host=host,
        root=root,
        cwd=cwd,
        session=tool_arguments.text(payload, SESSION),
        agent=tool_arguments.text(payload, "agent_id"),
        transcript=tool_arguments.text(payload, TRANSCRIPT),
        flushed_mark=str(tool_arguments.first(payload, host.flush_marker_field) or ""),
        source=tool_arguments.text(payload, "source"),
        text=tool_arguments.text(payload, TEXT),
        tool=tool,
        arguments=arguments,
        result=tool_arguments.first(payload, RESULT),
        commands=tuple(tool_arguments.commands(arguments)) if tool in host.shell_tools else (),
        paths=tuple(os.path.realpath(os.path.join(cwd, os.path.expanduser(path))) for path in paths),
    )


def _tool(payload: object, host: Facts) -> str:
    if server := tool_arguments.text(payload, "tool_info.mcp_server_name"):
        return host.mcp_tool.format(
            server=server, tool=tool_arguments.text(payload, "tool_info.mcp_tool_name")
        )
    return tool_arguments.text(payload, TOOL)


def _uses_us(root: str) -> bool:
    """`remove --all` takes the lock, but leaves a config that the user edited."""
    return project.is_set_up(root) and os.path.exists(os.path.join(root, project.LOCK))
