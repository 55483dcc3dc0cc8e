"""The scripted model: a loopback server that records each request and answers with the next reply."""

import json
import re
import threading
import time
from collections import deque
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any

from msgspec.structs import replace

from everyagent.verify import mock_mcp_server, model_protocols
from everyagent.verify.isolated_run import Request
from everyagent.verify.steps import Reply

DEFAULT_REPLY = Reply("Done.")


class Model(ThreadingHTTPServer):
    def __init__(self, port: int, replies: Iterable[Reply], uses_tools: bool) -> None:
        super().__init__((model_protocols.LOOPBACK, port), _Handler)
        self.replies = deque(replies)
        self.uses_tools = uses_tools
        self.requests: list[Request] = []
        self.lock = threading.Lock()

    def server_bind(self) -> None:
        """Skips the base class's DNS lookup of this machine's name, which can take seconds."""
        TCPServer.server_bind(self)

    def next_reply(self, path: str, headers: dict[str, str], body: dict[str, Any]) -> Reply:
        """Records a request, and returns the script's next reply if the request is a turn."""
        choice = body.get("tool_choice")
        asks_for_title = isinstance(choice, dict) and choice.get("type") == "function"  # It forces one tool.
        offers_tools = bool(body.get("tools")) and not asks_for_title
        is_turn = bool(model_protocols.encoder(path)) and (offers_tools or not self.uses_tools)
        request = Request(path, headers, body, is_turn)
        with self.lock:
            self.requests.append(request)
            if is_turn and self.replies:
                return _with_numbers(self.replies.popleft(), request)
        return DEFAULT_REPLY


def _with_numbers(reply: Reply, request: Request) -> Reply:
    """Adds the input fields that are taken from the last tool result."""
    if not isinstance(reply.input, dict):
        return reply
    numbers = {
        key: int(re.findall(pattern, request.results[-1])[0]) for key, pattern in reply.numbers.items()
    }
    return replace(reply, input=reply.input | numbers)


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.next_reply(self.path, headers, body)
        if encoder := model_protocols.encoder(self.path):
            time.sleep(reply.delay)
            self.send(reply.status, *model_protocols.encode(reply, body, encoder, self.path))
        elif not self.path.startswith(model_protocols.MCP_PATH):
            self.send(404)
        elif answer := mock_mcp_server.answer(body):
            self.send(200, "application/json", json.dumps(answer))
        else:
            self.send(202 if body else 405)

    do_GET = do_DELETE = do_POST

    def send(self, status: int, kind: str = "text/plain", text: str = "") -> None:
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, because the requests are recorded."""
