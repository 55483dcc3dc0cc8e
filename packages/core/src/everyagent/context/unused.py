"""The skills, commands, subagents and servers that cost tokens, and that no past session has used."""

import re

from everyagent.context.model import Load, tokens, total
from everyagent.sessions.history.usage import Usage
from everyagent.support.record import Record


class Unused(Record, frozen=True):
    sessions: int  # How many of the host's sessions were read. With none, nothing counts as unused.
    tokens: int
    names: list[str]  # The largest first.


def find(loads: list[Load], usage: Usage, host_id: str) -> Unused:
    """A use on any host counts, because all hosts share the item. So does one as another kind."""
    sessions = usage.sessions.get(host_id, 0)
    used = {_comparable(use.name) for use in usage.uses}
    unused = [load for load in loads if sessions and load.name and _comparable(load.name) not in used]
    unused.sort(key=lambda load: -load.size)
    return Unused(
        sessions, tokens(total(unused)), [f"{load.kind} {load.name}" for load in unused if load.size]
    )


def _comparable(name: str) -> str:
    """Hosts write a command in a subfolder as `git:push`, `git/push` or `git-push`."""
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")
