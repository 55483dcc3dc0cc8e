"""The names of the gate's files in `project.clone_store`."""

import os

PROGRAM = "program"  # Where everyagent is installed. The shell scripts read this one too.
PROJECTS = "projects"  # The projects of this clone that installed the git hooks.
TRUST = "trust"  # The commands that may be run.
SCANS = "scans"  # The secret scanner's latest results.
NOTES = "notes"  # A folder; see `note`.
GATE_ONLY_HOOKS = "hooks"  # A folder of git hooks that run nothing but the gate.
RELAY_HOOKS = "relay"  # A folder of git hooks that run the repository's own hooks and then the gate.


def note(root: str, subject: str) -> str:
    """Returns the name of a cache file that belongs to one project in one worktree."""
    from zlib import crc32

    return os.path.join(NOTES, f"{subject}-{crc32(os.fsencode(root)):08x}")
