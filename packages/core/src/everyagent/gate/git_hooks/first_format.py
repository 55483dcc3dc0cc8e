"""Undoing the first format of the installation, which renamed a team's hooks or set `core.hooksPath`."""

import os
from shutil import rmtree

from everyagent import project
from everyagent.gate import state
from everyagent.gate.git_hooks import git_config
from everyagent.support import files

_MARKER = b"# everyagent git hook, format 1"
_NAMES = ("pre-commit", "pre-merge-commit", "pre-applypatch", "commit-msg", "applypatch-msg")


def uninstall(root: str) -> None:
    store = project.clone_store(root)
    git_config.stop_including(root, "everyagent/relay.config")
    store.delete("relay.config")
    rmtree(store.path("relay"), ignore_errors=True)
    for name in _NAMES:
        _restore(state.in_git_folder(root, "hooks", name))


def _restore(hook: str) -> None:
    """Deletes our script, and gives the hook that it replaced its place back."""
    for file in (hook, f"{hook}.legacy", f"{hook}.old"):
        if _MARKER in files.read(file)[:100]:
            os.unlink(file)
    original = f"{hook}.before-everyagent"
    place = f"{hook}.legacy" if os.path.lexists(hook) else hook
    if os.path.lexists(original) and not os.path.lexists(place):
        os.rename(original, place)
