"""A stand-in MCP server with one tool, `echo`.

`python standin.py LOG [WORD]...` serves it on stdio, and appends to LOG a JSON line on how it was started.
The scripted model serves it over HTTP.
"""

import json
import os
import sys
from typing import Any

CONNECTING = ("notifications/initialized", "tools/list")  # after either, the host has a server that works
CONNECTED = ".connected"  # the ending of a file, beside LOG, that shows this
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
ECHO = {"name": "echo", "description": "Repeats a text.", "inputSchema": SCHEMA}


def _outcome(method: str, given: dict[str, Any]) -> dict[str, Any]:
    match method:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "stand-in", "version": "1"}}
            return {"result": about | {"protocolVersion": given["protocolVersion"]}}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [ECHO]}}
        case "tools/call":
            text = given.get("arguments", {}).get("text", "")
            return {"result": {"content": [{"type": "text", "text": f"echo: {text}"}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def answer(message: dict[str, Any]) -> dict[str, Any] | None:
    """None for a notification."""
    if "id" not in message:
        return None
    return {"jsonrpc": "2.0", "id": message["id"]} | _outcome(message["method"], message.get("params") or {})


def main(log: str, *words: str) -> None:
    with open(log, "a", encoding="utf-8") as file:
        file.write(json.dumps({"args": words, "cwd": os.getcwd(), "env": dict(os.environ)}) + "\n")
    for line in sys.stdin:
        message = json.loads(line)
        if message.get("method") in CONNECTING:
            open(log + CONNECTED, "w").close()
        if reply := answer(message):
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
