"""The config's `[hooks.<name>]` tables: the team's own hooks."""

import re
from typing import Annotated

from msgspec import Meta

from everyagent.hosts.schema.hooks import Kind
from everyagent.support.record import Record

LONGEST_TIMEOUT = 55  # Hosts allow 60 seconds for all hooks of an event.


class Hook(Record, frozen=True):
    """A command that runs at one event on every host. Its input and output are a Claude Code hook's."""

    event: Annotated[Kind, Meta(description="When it runs.")]
    command: Annotated[
        str, Meta(min_length=1, description="A shell command; it starts in the project's root.")
    ]
    matcher: Annotated[
        str, Meta(description="A regular expression for the tool's name: `Bash`, `Write|Edit`.")
    ] = ""
    timeout: Annotated[float, Meta(gt=0, le=LONGEST_TIMEOUT, description="Seconds until it is stopped.")] = 30
    hosts: Annotated[tuple[str, ...], Meta(description="Only these hosts run it.")] = ()

    def __post_init__(self) -> None:
        try:
            re.compile(self.matcher)
        except re.error as error:
            raise ValueError(f"`matcher` is not a regular expression: {error}") from None
