"""The config's `[mcp.<name>]` tables."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta

from everyagent.support.record import Record

NAME = re.compile(r"[A-Za-z0-9_][\w.@/ -]{0,99}", re.ASCII)
# `${NAME}` or `${NAME:-default}`. The groups are the name and the default.
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}", re.ASCII)
# This variable stands for the project's root, and is not looked up in the environment.
ROOT = "workspaceFolder"

Seconds = Annotated[int, Meta(ge=0, le=86400)]
ToolNames = Annotated[tuple[Annotated[str, Meta(pattern=r"^[\w.-]+$")], ...], Meta(min_length=1)]


class OAuth(Record, frozen=True):
    """The OAuth client, for a server that does not register clients by itself."""

    client_id: Annotated[str, Meta(description="The client's id.")] = ""
    client_secret: Annotated[str, Meta(description="Its secret, as `${NAME}`.")] = ""
    scopes: Annotated[tuple[str, ...], Meta(description="The scopes to ask for.")] = ()
    callback_port: Annotated[int, Meta(ge=0, le=65535, description="The port of its redirect address.")] = 0


class Server(Record, frozen=True):
    """An MCP server. In its values, `${NAME}` and `${NAME:-default}` refer to environment variables."""

    command: Annotated[str, Meta(description="The program of a stdio server.")] = ""
    args: Annotated[tuple[str, ...], Meta(description="Its arguments.")] = ()
    env: Annotated[dict[str, str], Meta(description="Its environment variables.")] = {}
    cwd: Annotated[str, Meta(description="The folder that it starts in.")] = ""
    url: Annotated[str, Meta(description="The address of a remote server.")] = ""
    headers: Annotated[dict[str, str], Meta(description="Its HTTP headers.")] = {}
    sse: Annotated[bool, Meta(description="It speaks SSE, not streamable HTTP.")] = False
    hosts: Annotated[tuple[str, ...], Meta(description="Only these hosts get it.")] = ()
    native: Annotated[
        dict[str, dict[str, Any]], Meta(description="By host: keys to pass on as they are.")
    ] = {}
    oauth: Annotated[OAuth, Meta(description="The OAuth client of a remote server.")] = OAuth()
    tools: Annotated[ToolNames, Meta(description="The model gets only these of its tools.")] = ()
    disabled_tools: Annotated[ToolNames, Meta(description="The model does not get these tools.")] = ()
    timeout: Annotated[Seconds, Meta(description="How many seconds a call may take.")] = 0
    startup_timeout: Annotated[Seconds, Meta(description="How many seconds it may take to start.")] = 0

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("A server needs either `command` or `url`")
        if self.url and (self.args or self.env or self.cwd):
            raise ValueError("`args`, `env` and `cwd` belong with `command`, not with `url`")
        if self.command and (self.headers or self.sse or self.oauth != OAuth()):
            raise ValueError("`headers`, `oauth` and `sse` belong with `url`, not with `command`")

    @property
    def transport(self) -> Literal["stdio", "http", "sse", "ws"]:
        if self.command:
            return "stdio"
        if self.url.lower().startswith(("ws://", "wss://")):
            return "ws"
        return "sse" if self.sse else "http"

    @property
    def texts(self) -> list[str]:
        """Every string in which a variable may appear."""
        local = [self.command, *self.args, *self.env.values(), self.cwd]
        return [*local, self.url, *self.headers.values(), self.oauth.client_id, self.oauth.client_secret]
