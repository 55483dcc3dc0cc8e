"""The repository's commands that the user has been shown in this clone. Only those may be run.

A "command" here is any text that says exactly what would run. Only `init` and `sync` grant trust.
"""

from collections.abc import Iterable

from everyagent import project
from everyagent.gate import state

REMEDY = "It is not trusted in this clone. Run `everyagent sync`, which shows it and trusts it."


def describe_hook(event: str, command: str) -> str:
    """Returns the text under which one of the team's hooks is shown and trusted."""
    return f"at {event}: {command}"


def is_trusted(root: str, command: str) -> bool:
    return _entry(root, command) in project.clone_store(root).read_lines(state.TRUST)


def grant(root: str, commands: Iterable[str]) -> list[str]:
    """Trusts the commands, and returns those that were not trusted before. The caller must show them.

    Earlier grants are kept, because worktrees on different branches share the list.
    """
    store = project.clone_store(root)
    trusted = store.read_lines(state.TRUST)
    new = [command for command in dict.fromkeys(commands) if _entry(root, command) not in trusted]
    if new:
        store.write_lines(state.TRUST, trusted + [_entry(root, command) for command in new])
    return new


def _entry(root: str, command: str) -> str:
    return ascii((project.prefix(root), command))
