"""The config's `[loop]` table."""

import shlex
from typing import Annotated

from msgspec import Meta

from everyagent.support.record import Record


class LoopOptions(Record, frozen=True):
    """Options for `everyagent loop`."""

    setup: Annotated[str, Meta(description="A shell command that prepares a new worktree.")] = ""
    sandbox: Annotated[tuple[str, ...], Meta(description="Confines the command that is appended to it.")] = ()

    def commands(self) -> dict[str, str]:
        """What the user must have been shown, by key."""
        texts = {"setup": self.setup, "sandbox": shlex.join(self.sandbox)}
        return {key: f"as {key}: {text}" for key, text in texts.items() if text}
