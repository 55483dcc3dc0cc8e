"""Our hooks in front of a hooks folder that we must not write to: a tracked one, husky's, or the user's own.

The clone's config includes a file of ours that points `core.hooksPath` at relays. An include outlives husky
setting that key again, and git ignores it when the clone is moved, so the other hooks never stop.
"""

import os

from everyagent.gate import state
from everyagent.gate.git_hooks.hook_scripts import NAMES, relayed
from everyagent.support import files

_INCLUDED = "everyagent/relay.config"
_ALWAYS = (
    *NAMES,
    *("prepare-commit-msg", "post-commit", "post-applypatch", "pre-rebase", "post-rewrite", "post-checkout"),
    *("post-merge", "pre-push", "pre-auto-gc", "sendemail-validate"),
    *("pre-receive", "update", "post-receive", "post-update"),
)
# These run many times for each git command, or change what git does by being there.
_ONLY_IF_USED = (
    *("reference-transaction", "post-index-change", "push-to-checkout", "proc-receive"),
    *("p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)


def folder(root: str) -> str:
    return state.path(root, "relay").replace(os.sep, "/")


def is_relay(hooks_path: str) -> bool:
    return hooks_path.endswith("/everyagent/relay")


def install(root: str, theirs: str) -> None:
    used = [name for name in _ONLY_IF_USED if os.path.exists(os.path.join(theirs, name))]
    for name in (*_ALWAYS, *used):
        state.write(os.path.join(folder(root), name), relayed(name), executable=True)
    included = f"{folder(root)}.config"
    _config(root, "--file", included, "core.hooksPath", folder(root))
    _config(root, "--local", "--replace-all", "include.path", included, f"{_INCLUDED}$")


def uninstall(root: str) -> None:
    if os.fsencode(_INCLUDED) in files.read(os.path.join(os.path.dirname(state.path(root)), "config")):
        _config(root, "--local", "--unset-all", "include.path", f"{_INCLUDED}$")
    if os.path.isdir(folder(root)):
        from shutil import rmtree

        rmtree(folder(root))
    files.delete(f"{folder(root)}.config")


def _config(root: str, *arguments: str) -> None:
    from everyagent.support import git

    git.run(root, "config", *arguments)
