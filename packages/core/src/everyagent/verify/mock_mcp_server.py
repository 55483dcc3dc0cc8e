"""A mock MCP server with one tool, `echo`.

`python mock_mcp_server.py LOG [ARGUMENT]...` serves it on stdio, and appends a JSON line to LOG that says
how it was started. The scripted model also serves it over HTTP.
"""

import json
import os
import sys
from typing import Any

CONNECTING = ("notifications/initialized", "tools/list")  # Either shows that the host has connected.
CONNECTED = ".connected"  # The server then creates a file with the name of LOG and this suffix.
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
ECHO = {"name": "echo", "description": "Repeats a text.", "inputSchema": SCHEMA}


def _result(method: str, params: dict[str, Any]) -> dict[str, Any]:
    match method:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "mock", "version": "1"}}
            return {"result": about | {"protocolVersion": params["protocolVersion"]}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [ECHO]}}
        case "tools/call":
            text = params.get("arguments", {}).get("text", "")
            return {"result": {"content": [{"type": "text", "text": f"echo: {text}"}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def answer(message: dict[str, Any]) -> dict[str, Any] | None:
    """Returns the response to a JSON-RPC message, or None for a notification."""
    if "id" not in message:
        return None
    return {"jsonrpc": "2.0", "id": message["id"]} | _result(message["method"], message.get("params") or {})


def main(log: str, *arguments: str) -> None:
    with open(log, "a", encoding="utf-8") as file:
        file.write(json.dumps({"args": arguments, "cwd": os.getcwd(), "env": dict(os.environ)}) + "\n")
    for line in sys.stdin:
        message = json.loads(line)
        if message.get("method") in CONNECTING:
            open(log + CONNECTED, "w").close()
        if reply := answer(message):
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
