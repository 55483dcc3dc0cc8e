"""Installing our hooks when the hooks folder is not ours to write to: it is tracked, husky's, or the user's.

We point `core.hooksPath` at a folder of relay scripts, each of which runs the original hook and then the
gate. The setting is in a file that the clone's config includes, for two reasons. It survives when husky sets
`core.hooksPath` again. And if the clone is moved, git ignores the missing file and runs the original hooks.
"""

import os

from everyagent import project
from everyagent.gate import state
from everyagent.gate.git_hooks.hook_scripts import NAMES, relay_script
from everyagent.support import files

_INCLUDED_CONFIG = "everyagent/relay.config"
_ALWAYS_RELAYED = (
    *NAMES,
    *("prepare-commit-msg", "post-commit", "post-applypatch", "pre-rebase", "post-rewrite", "post-checkout"),
    *("post-merge", "pre-push", "pre-auto-gc", "sendemail-validate"),
    *("pre-receive", "update", "post-receive", "post-update"),
)
# These run many times for each git command, or change git's behaviour just by existing.
_RELAYED_IF_USED = (
    *("reference-transaction", "post-index-change", "push-to-checkout", "proc-receive"),
    *("p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)


def folder(root: str) -> str:
    return project.clone_store(root).path(state.RELAY_HOOKS).replace(os.sep, "/")


def is_relay(hooks_path: str) -> bool:
    """Whether a value of `core.hooksPath` is one that we set."""
    return hooks_path.endswith("/everyagent/relay")


def install(root: str, original_folder: str) -> None:
    used = [name for name in _RELAYED_IF_USED if os.path.exists(os.path.join(original_folder, name))]
    for name in (*_ALWAYS_RELAYED, *used):
        files.write_if_changed(os.path.join(folder(root), name), relay_script(name), executable=True)
    included = f"{folder(root)}.config"
    _git_config(root, "--file", included, "core.hooksPath", folder(root))
    _git_config(root, "--local", "--replace-all", "include.path", included, f"{_INCLUDED_CONFIG}$")


def uninstall(root: str) -> None:
    clone_config = os.path.join(os.path.dirname(project.clone_state(root)), "config")
    if os.fsencode(_INCLUDED_CONFIG) in files.read(clone_config):
        _git_config(root, "--local", "--unset-all", "include.path", f"{_INCLUDED_CONFIG}$")
    if os.path.isdir(folder(root)):
        from shutil import rmtree

        rmtree(folder(root))
    files.delete(f"{folder(root)}.config")


def _git_config(root: str, *arguments: str) -> None:
    from everyagent.support import git

    git.run(root, "config", *arguments)
