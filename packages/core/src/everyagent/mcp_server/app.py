"""The MCP server. Each tool is a function, and its docstring is the description that the model reads."""

import inspect
from collections.abc import Callable
from functools import wraps
from threading import Lock

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from everyagent.config.docs import SERVER_NAME
from everyagent.mcp_server import documents, locate, reports, sessions
from everyagent.support.errors import UserError

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
REPLACES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)

TOOLS: list[tuple[Callable[..., str], ToolAnnotations]] = [
    (documents.list_documents, READS),
    (documents.search_documents, READS),
    (documents.read_document, READS),
    (documents.create_document, ADDS),
    (documents.update_document, REPLACES),
    (sessions.search_sessions, READS),
    (sessions.show_session, READS),
    (reports.check, READS),
    (reports.status, READS),
    (reports.doctor, READS),
    (reports.handoff, READS),
    (reports.loop_status, READS),
]

# The SDK runs tools in threads, and our caches are not thread-safe.
_one_call_at_a_time = Lock()


def serve() -> None:
    server = MCPServer(SERVER_NAME, log_level="WARNING")
    must_locate = not locate.started_in_project()
    for function, annotations in TOOLS:
        description = " ".join((inspect.getdoc(function) or "").split())
        tool = locate.in_hosts_project(_as_tool(function)) if must_locate else _as_tool(function)
        server.add_tool(tool, description=description, annotations=annotations, structured_output=False)
    server.run()


def _as_tool(function: Callable[..., str]) -> Callable[..., str]:
    """Wraps a function so that calls do not overlap, and so that the model sees our error messages."""

    @wraps(function)
    def call(**arguments: object) -> str:
        try:
            with _one_call_at_a_time:
                return function(**arguments)
        except (UserError, OSError) as error:
            raise ToolError(str(error)) from None

    return call
