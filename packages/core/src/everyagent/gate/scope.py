"""The circumstances of one run of the gate: which project, which settings, and which state of its files."""

from everyagent import project
from everyagent.config.gate import Check, Gate
from everyagent.gate import state
from everyagent.support import git, globs
from everyagent.support.record import Record


class Scope(Record, frozen=True):
    root: str
    gate: Gate
    # The folders of other projects inside this one, each ending in `/`. They have their own settings.
    nested_projects: tuple[str, ...] = ()
    # The commit that is checked. Without one it is the index, or the working tree if `on_disk` is set.
    revision: str | None = None
    # What the changes are compared with, to tell new problems from old ones.
    parents: tuple[str, ...] = ("HEAD",)
    on_disk: bool = False
    # The commit whose allow-lists for other scanners count in full.
    base: str = "HEAD"
    # Whether the user passed `--trust`, which lets every command and formatter run.
    trusted: bool = False
    # A command that goes in front of each command and formatter, such as a loop's sandbox.
    wrapper: tuple[str, ...] = ()

    def covers(self, check: Check, path: str) -> bool:
        """Whether the check is switched on and applies to this file."""
        return (
            check.mode != "off"
            and not path.startswith(self.nested_projects)
            and not globs.matcher(self.gate.exclude + check.exclude)(path)
        )


def for_project(root: str, gate: Gate) -> Scope:
    """Returns the scope for checking what is staged. Callers `replace` its fields to check something else."""
    own_folder = project.from_top(root, "")
    folders = [f"{prefix}/" for prefix in state.projects(root) if prefix != "."]
    nested = [folder for folder in folders if folder.startswith(own_folder) and folder != own_folder]
    # Until its config is committed, a project is checked by the outer one's settings too.
    committed = [folder for folder in nested if git.has_file(root, "HEAD", folder + project.CONFIG)]
    return Scope(root, gate, tuple(folder.removeprefix(own_folder) for folder in committed))
