"""The config's `[mcp.<name>]` tables."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta

from everyagent.support.record import Record

NAME = re.compile(r"[A-Za-z0-9_][\w.@/ -]{0,99}", re.ASCII)
# `${NAME}` or `${NAME:-default}`. The groups are the name and the default.
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}", re.ASCII)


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

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("A server needs either `command` or `url`")
        if self.url and (self.args or self.env or self.cwd):
            raise ValueError("`args`, `env` and `cwd` belong with `command`, not with `url`")
        if self.command and (self.headers or self.sse):
            raise ValueError("`headers` and `sse` belong with `url`, not with `command`")

    @property
    def transport(self) -> Literal["stdio", "http", "sse"]:
        if self.command:
            return "stdio"
        return "sse" if self.sse else "http"

    @property
    def texts(self) -> list[str]:
        """Every string in which a variable may appear."""
        return [self.command, *self.args, *self.env.values(), self.cwd, self.url, *self.headers.values()]
