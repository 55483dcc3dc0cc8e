"""The size of the MCP servers' tools. This starts each server, or connects to it, and asks for its list."""

import asyncio
import json
import os
from contextlib import AsyncExitStack

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from everyagent.config.docs import SERVER, SERVER_NAME
from everyagent.config.servers import VARIABLE, Server
from everyagent.context.model import Load, size_of
from everyagent.support.errors import counted
from everyagent.sync.engine import Outcome

SECONDS = 30


def of_host(outcome: Outcome, host_id: str) -> dict[str, Server]:
    """Returns the servers that the plan gives to the host."""
    known = {SERVER_NAME: SERVER} | outcome.config.mcp
    names = (one.name for one in outcome.plan.deliveries if (one.host, one.feature) == (host_id, "mcp"))
    return {name: known[name] for name in names if name in known}


def measure(root: str, name: str, server: Server) -> Load:
    try:
        texts = asyncio.run(asyncio.wait_for(_tools(root, server), SECONDS))
    except Exception as error:  # The client raises many kinds, mostly in groups.
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        # The error's own text may hold an address with a secret in it.
        return Load(
            "server", name, "", 0, name, f"NOT COUNTED: it did not list its tools ({type(error).__name__})"
        )
    return Load("server", name, "", sum(map(size_of, texts)), name, counted(len(texts), "tool"))


async def _tools(root: str, server: Server) -> list[str]:
    async with AsyncExitStack() as stack:
        url, headers = _filled(server.url), {key: _filled(value) for key, value in server.headers.items()}
        if server.command:
            errors = stack.enter_context(open(os.devnull, "w"))  # noqa: SIM115
            transport = stdio_client(_parameters(root, server), errors)
        elif server.sse:
            transport = sse_client(url, headers)
        else:
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers))
            transport = streamable_http_client(url, http_client=http)
        client = await stack.enter_async_context(Client(transport))
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
    return [
        json.dumps([tool.name, tool.description, tool.input_schema], ensure_ascii=False) for tool in tools
    ]


def _parameters(root: str, server: Server) -> StdioServerParameters:
    return StdioServerParameters(
        command=_filled(server.command),
        args=[_filled(argument) for argument in server.args],
        env={key: _filled(value) for key, value in server.env.items()},
        cwd=os.path.join(root, _filled(server.cwd)),
    )


def _filled(text: str) -> str:
    return VARIABLE.sub(lambda match: os.environ.get(match[1]) or match[2] or "", text)
