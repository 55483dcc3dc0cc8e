"""Under which policy, and where, the gate is judging."""

from everyagent import project
from everyagent.config.gate import Check, Gate
from everyagent.gate.git_hooks import hooks
from everyagent.support import globs
from everyagent.support.record import Record


class Scope(Record, frozen=True):
    root: str
    gate: Gate
    inner: tuple[str, ...] = ()
    """The folders of projects within this one, which have a policy of their own."""
    revision: str | None = None
    """The commit that is judged; without one, it is the index or the working tree."""
    parents: tuple[str, ...] = ("HEAD",)
    on_disk: bool = False
    trusted: bool = False
    """The user said so for this run."""
    wrapper: tuple[str, ...] = ()
    """Goes before each of the project's programs, to confine it."""

    def covers(self, check: Check, path: str) -> bool:
        return (
            check.mode != "off"
            and not path.startswith(self.inner)
            and not globs.matcher(self.gate.exclude + check.exclude)(path)
        )


def for_project(root: str, gate: Gate) -> Scope:
    own = f"{project.prefix(root)}/".removeprefix("./")
    places = [f"{place}/" for place in hooks.projects(root) if place != "."]
    return Scope(root, gate, tuple(p.removeprefix(own) for p in places if p.startswith(own) and p != own))
