"""The config's `[hooks.<name>]` tables: the team's own hooks."""

import re
from typing import Annotated

from msgspec import Meta, field

from everyagent.config import matchers, permissions
from everyagent.hosts.schema.hooks import Kind
from everyagent.support.record import Record

# The seconds that Claude Code gives a hook without a `timeout`, and the events at which it gives fewer.
DEFAULT_TIMEOUT = 600
SHORT_TIMEOUTS: dict[str, float] = {"prompt": 30, "interrupt": 30, "session-end": 1.5}
_A_DAY = 24 * 3600


class Hook(Record, frozen=True):
    """A command that runs at one event on every host. Its input and output are a Claude Code hook's."""

    event: Annotated[Kind, Meta(description="When it runs.")]
    command: Annotated[
        str, Meta(min_length=1, description="A shell command; it starts in the project's root.")
    ]
    matcher: Annotated[
        str,
        Meta(
            description="The tools or causes that it runs for: a list such as `Write|Edit`, or an expression."
        ),
    ] = ""
    condition: Annotated[
        str, Meta(description="A permission rule that the call must match, such as `Bash(git *)`.")
    ] = field(default="", name="if")
    timeout: Annotated[
        float, Meta(ge=0, le=_A_DAY, description="Seconds until it is stopped; 0 for Claude Code's default.")
    ] = 0
    hosts: Annotated[tuple[str, ...], Meta(description="Only these hosts run it.")] = ()

    def __post_init__(self) -> None:
        try:
            re.compile(matchers.expression(self.matcher))
        except re.error as error:
            raise ValueError(f"`matcher` is not a regular expression: {error}") from None
        if self.condition and not (self.event.endswith("-tool") and permissions.parse(self.condition)):
            raise ValueError(f"`if` is for `pre-tool` and `post-tool`, and takes {permissions.FORMS}")

    @property
    def seconds(self) -> float:
        return self.timeout or SHORT_TIMEOUTS.get(self.event, DEFAULT_TIMEOUT)
