"""The model providers' HTTP protocols: encoding a reply for each, and reading their requests."""

import json
from collections.abc import Callable, Iterator
from typing import Any
from uuid import uuid4

from everyagent.verify.steps import Reply

LOOPBACK = "127.0.0.1"
MCP_PATH = "/mcp"  # The scripted model serves the mock MCP server under this path.

Json = dict[str, Any]
Encoder = Callable[[Reply, Json], list[Json]]
ERROR_KINDS = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


def _new_id(kind: str) -> str:
    return f"{kind}_{uuid4().hex[:20]}"  # Random, so that it is still unique in a resumed session.


def _anthropic(reply: Reply, request: Json) -> list[Json]:
    usage = {"input_tokens": reply.tokens, "output_tokens": 1}
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "content": [], "usage": usage}
    block: Json = {"type": "text", "text": ""}
    delta, reason = {"type": "text_delta", "text": reply.text}, "end_turn"
    if reply.tool:
        block = {"type": "tool_use", "id": _new_id("toolu"), "name": reply.tool, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}, "tool_use"
    return [
        {"type": "message_start", "message": message | {"model": request["model"]}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _response_item(reply: Reply) -> Json:
    if not reply.tool:
        content = [{"type": "output_text", "text": reply.text}]
        return {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
    call = {"call_id": _new_id("call"), "name": reply.tool}
    if reply.namespace:
        call["namespace"] = reply.namespace
    if isinstance(reply.input, str):
        return call | {"type": "custom_tool_call", "input": reply.input}
    return call | {"type": "function_call", "arguments": json.dumps(reply.input)}


def _openai_responses(reply: Reply, request: Json) -> list[Json]:
    item = _response_item(reply)
    usage = {"input_tokens": reply.tokens, "output_tokens": 1, "total_tokens": reply.tokens + 1}
    response: Json = {"id": _new_id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response | {"output": [item], "usage": usage}},
    ]


def _openai_chat(reply: Reply, request: Json) -> list[Json]:
    message: Json = {"role": "assistant", "content": reply.text}
    if reply.tool:
        function = {"name": reply.tool, "arguments": json.dumps(reply.input)}
        message["tool_calls"] = [
            {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
        ]
    kind, key = (
        ("chat.completion.chunk", "delta") if request.get("stream") else ("chat.completion", "message")
    )
    choice = {"index": 0, key: message, "finish_reason": "tool_calls" if reply.tool else "stop"}
    usage = {"prompt_tokens": reply.tokens, "completion_tokens": 1, "total_tokens": reply.tokens + 1}
    head = {"id": _new_id("chatcmpl"), "object": kind, "created": 0, "model": request["model"]}
    return [head | {"choices": [choice], "usage": usage}]


def _gemini(reply: Reply, request: Json) -> list[Json]:
    part = {"functionCall": {"name": reply.tool, "args": reply.input}} if reply.tool else {"text": reply.text}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": reply.tokens, "candidatesTokenCount": 1, "totalTokenCount": reply.tokens + 1}
    return [{"candidates": [candidate], "usageMetadata": usage}]


ENCODERS: dict[str, Encoder] = {
    "/v1/messages": _anthropic,
    "/v1/responses": _openai_responses,
    "/v1/chat/completions": _openai_chat,
    ":streamGenerateContent": _gemini,
    ":generateContent": _gemini,
}


def encoder(path: str) -> Encoder | None:
    route = path.partition("?")[0]
    return next((encode for ending, encode in ENCODERS.items() if route.endswith(ending)), None)


def encode(reply: Reply, request: Json, encoder: Encoder, path: str) -> tuple[str, str]:
    """Returns the content type and the body of the response."""
    if reply.status != 200:
        kind = ERROR_KINDS.get(reply.status, "api_error")
        error = {"type": kind, "code": reply.status, "message": reply.text}
        return "application/json", json.dumps({"type": "error", "error": error})
    events = encoder(reply, request)
    if not request.get("stream") and "alt=sse" not in path:
        return "application/json", json.dumps(events[-1])
    stream = ""
    for event in events:
        if "type" in event:
            stream += f"event: {event['type']}\n"
        stream += f"data: {json.dumps(event)}\n\n"
    if encoder is _openai_chat:
        stream += "data: [DONE]\n\n"
    return "text/event-stream", stream


def _nodes(value: object) -> Iterator[object]:
    """Yields a JSON value and everything inside it, except the values of `type` keys."""
    yield value
    if isinstance(value, dict):
        for key, child in value.items():
            if key != "type":
                yield from _nodes(child)
    elif isinstance(value, list):
        for child in value:
            yield from _nodes(child)


def all_text(value: object) -> str:
    """Joins all the strings in a request, or in a part of one."""
    return "\n".join(node for node in _nodes(value) if isinstance(node, str))


def tool_names(request: Json) -> list[str]:
    tools = (node for node in _nodes(request.get("tools")) if isinstance(node, dict))
    return [tool["name"] for tool in tools if isinstance(tool.get("name"), str)]


def tool_results(request: Json) -> list[str]:
    return [
        all_text(
            node.get("content") or node.get("output") or node.get("functionResponse", {}).get("response")
        )
        for node in _nodes(request)
        if isinstance(node, dict) and _is_result(node)
    ]


def _is_result(node: Json) -> bool:
    kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
    return node.get("type") in kinds or node.get("role") == "tool" or "functionResponse" in node
