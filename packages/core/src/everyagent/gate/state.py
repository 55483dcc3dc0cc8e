"""The names of the gate's files in `project.clone_store`."""

import os

from everyagent import project

PROGRAM = "program"  # Where everyagent is installed. The shell scripts read this one too.
PROJECTS = "projects"  # The projects of this clone that installed the git hooks.
TRUST = "trust"  # The commands that may be run.
SCANS = "scans"  # The secret scanner's latest results.
NOTES = "notes"  # A folder; see `note`.
GATE_ONLY_HOOKS = "hooks"  # A folder of git hooks that run nothing but the gate.
GIT_CONFIG = "git.config"  # The settings that the clone's git config includes.
GATE_SCRIPT = "gate.sh"  # What every git hook runs.
INSTALL_LOCK = "installing"


def projects(root: str) -> list[str]:
    """Returns the projects of this clone that installed the hooks, as paths from the top of the worktree."""
    return project.clone_store(root).read_lines(PROJECTS)


def in_git_folder(root: str, *names: str) -> str:
    """Returns a path in the `.git` that all worktrees share."""
    return os.path.join(os.path.dirname(project.clone_state(root)), *names)


def note(root: str, subject: str) -> str:
    """Returns the name of a cache file that belongs to one project in one worktree."""
    from zlib import crc32

    return os.path.join(NOTES, f"{subject}-{crc32(os.fsencode(root)):08x}")
