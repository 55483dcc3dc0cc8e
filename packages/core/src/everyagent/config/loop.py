"""The config's `[loop]` table."""

import shlex
from typing import Annotated

from msgspec import Meta

from everyagent.support.record import Record


class LoopOptions(Record, frozen=True):
    """Options for `everyagent loop`."""

    setup: Annotated[str, Meta(description="A shell command that prepares a new worktree.")] = ""
    sandbox: Annotated[
        tuple[str, ...], Meta(description="A command that runs its arguments in a sandbox.")
    ] = ()
    notify: Annotated[str, Meta(description="A shell command that runs when a loop ends.")] = ""

    def commands(self) -> dict[str, str]:
        """Returns, by key, the text under which each command is shown to the user and trusted."""
        texts = {"setup": self.setup, "sandbox": shlex.join(self.sandbox), "notify": self.notify}
        return {key: f"as {key}: {text}" for key, text in texts.items() if text}
