"""Our part of a clone's git config: the hooks for git 2.54 and later, and the code for `hook_scripts.LINE`.

It is a file that `.git/config` includes by a relative path, so it holds in every worktree and after a move.
"""

import os

from everyagent import project
from everyagent.gate import state
from everyagent.gate.git_hooks import hook_scripts
from everyagent.support import files, git

_INCLUDED = f"everyagent/{state.GIT_CONFIG}"


def install(root: str) -> None:
    store = project.clone_store(root)
    files.write_if_changed(store.path(state.GATE_SCRIPT), hook_scripts.gate_script().encode())
    files.write_if_changed(store.path(state.GIT_CONFIG), _text().encode())
    if not _includes(root, _INCLUDED):
        _edit(root, "--add", "include.path", _INCLUDED)


def uninstall(root: str) -> None:
    stop_including(root, _INCLUDED)
    for name in (state.GIT_CONFIG, state.GATE_SCRIPT):
        project.clone_store(root).delete(name)


def stop_including(root: str, path_ending: str) -> None:
    if _includes(root, path_ending):
        _edit(root, "--unset-all", "include.path", f"{path_ending}$")


def is_loaded(root: str) -> bool:
    """Whether git has our settings, and the script that they start exists."""
    has_settings = git.text(root, "config", "everyagent.hook", ok=(0, 1)) == hook_scripts.FROM_HOOK_FILE
    return has_settings and project.clone_store(root).exists(state.GATE_SCRIPT)


def runs_hook(root: str, name: str) -> bool:
    """Asks the git on the PATH whether it runs our hook from its config. An older one has no such command."""
    listed = git.text(root, "hook", "list", name, ok=(0, 1, 129))
    return f"everyagent-{name}" in listed.splitlines()


def hooks_folder(root: str) -> str:
    """Returns the folder of hook files for this worktree, whatever a host's shell passes with `-c`."""
    listed = git.run(root, "config", "-z", "--show-scope", "--path", "--get-all", "core.hooksPath", ok=(0, 1))
    fields = git.split(listed)
    paths = [value for scope, value in zip(fields[::2], fields[1::2], strict=True) if scope != "command"]
    if not paths:
        return state.in_git_folder(root, "hooks")
    return os.path.normpath(os.path.join(project.checkout(root) or root, paths[-1] or os.devnull))


def _edit(root: str, *arguments: str) -> None:
    """Git's status is 5 if there is nothing to unset."""
    git.run(root, "config", "--file", state.in_git_folder(root, "config"), *arguments, ok=(0, 5))


def _includes(root: str, path_ending: str) -> bool:
    return os.fsencode(path_ending) in files.read(state.in_git_folder(root, "config"))


def _text() -> str:
    lines = ["# Written by everyagent, format 2.", "[everyagent]"]
    lines.append(f"\thook = {_quoted(hook_scripts.FROM_HOOK_FILE)}")
    for name in hook_scripts.NAMES:
        command = _quoted(hook_scripts.config_command(name))
        lines += [f'[hook "everyagent-{name}"]', f"\tevent = {name}", f"\tcommand = {command}"]
    return "\n".join([*lines, ""])


def _quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
