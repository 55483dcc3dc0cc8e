"""What `init`, `sync` and `remove` do for the gate. When nothing has changed, it only stats a few files."""

import os

from everyagent import project
from everyagent.gate import state, trust
from everyagent.gate.git_hooks import fingerprint, program
from everyagent.support import files
from everyagent.support.errors import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from everyagent.config.gate import Gate
    from everyagent.config.schema import Config


def set_up(root: str, config: Config, committable: Iterable[str] | None = None) -> list[str]:
    """Installs or uninstalls the git hooks, as the config says, and trusts the gate's commands.

    Returns the messages to show. `committable` is git's list of files, if the caller already has it.
    """
    program.record(root)
    if not config.has("gate"):
        return _uninstall_hooks(root)
    messages = _install_hooks(root)
    if messages:
        _compile_secret_rules()
    return messages + _grant_trust(root, config.gate, committable)


def ensure_installed(root: str) -> None:
    """Installs the hooks in a fresh clone, or after another tool has replaced them. It grants no trust."""
    if fingerprint.is_up_to_date(root) or not os.path.exists(os.path.join(root, project.LOCK)):
        return
    from everyagent.config.load import load
    from everyagent.gate.git_hooks import hooks

    program.record(root)
    if load(root).has("gate"):
        hooks.install(root, unasked=True)
    _mark_up_to_date(root)


def remove(root: str) -> list[str]:
    """Uninstalls the hooks and deletes the gate's state, as far as the rest of the clone can do without."""
    from shutil import rmtree

    from everyagent.gate.git_hooks import hooks

    if project.checkout(root):
        if users := _other_users(root, include_this_branch=False):
            hooks.uninstall_from_branch(root)
            return [f"The commit gate's git hooks stay installed, for {printable(users[0])}."]
        hooks.uninstall(root)
    if not state.projects(root):
        store = project.clone_store(root)
        for name in (state.GATE_ONLY_HOOKS, state.NOTES):
            rmtree(store.path(name), ignore_errors=True)
        for name in (state.PROGRAM, state.TRUST, state.SCANS, state.INSTALL_LOCK):
            store.delete(name)
    return []


def _install_hooks(root: str) -> list[str]:
    if project.checkout(root) is None:
        return ["The commit gate waits for a git repository: run `git init`, then `everyagent sync`."]
    if project.prefix(root) in state.projects(root) and fingerprint.is_up_to_date(root):
        return []
    from everyagent.gate.git_hooks import hooks

    was_installed = hooks.is_installed(root)
    shared_files = hooks.install(root)
    _mark_up_to_date(root)
    gaps = hooks.unchecked(root)
    messages = [f"The gate does NOT check {gap.subject}: {printable(gap.remedy)}" for gap in gaps]
    if shared_files:
        messages.insert(0, f"Added the gate's line to {printable(', '.join(shared_files))}. Commit that.")
    if not was_installed and all(gap.subject != "commits" for gap in gaps):
        messages.insert(0, "Installed the commit gate's git hooks.")
    return messages


def _uninstall_hooks(root: str) -> list[str]:
    """The hooks stay until the gate is off in a commit, which they must still check."""
    if project.prefix(root) not in state.projects(root) or _other_users(root, include_this_branch=True):
        return []
    from everyagent.gate.git_hooks import hooks

    hooks.uninstall(root)
    return ["Uninstalled the commit gate's git hooks."]


def _other_users(root: str, *, include_this_branch: bool) -> list[str]:
    """Returns the branches and the other worktrees in which this project has the gate."""
    from everyagent.gate import policy
    from everyagent.support import git

    listed = git.text(root, "for-each-ref", "--format=%(refname:lstrip=2) %(HEAD)", "refs/heads")
    rows = [line.split() for line in listed.splitlines()]
    branches = [branch for branch, *is_current in rows if include_this_branch or not is_current]
    with policy.Configs(root) as configs:
        users = [f"the branch {name}" for name in branches if policy.is_on(configs.at(f"refs/heads/{name}"))]
    for line in git.text(root, "worktree", "list", "--porcelain").splitlines():
        if line.startswith("worktree "):
            other = os.path.realpath(os.path.join(line.removeprefix("worktree "), project.prefix(root)))
            if other != root and policy.is_on(policy.parse(project.read(other, project.CONFIG))):
                users.append(other)
    return users


def _mark_up_to_date(root: str) -> None:
    from everyagent.gate.git_hooks import git_config

    fingerprint.mark_up_to_date(root, git_config.hooks_folder(root))


def _compile_secret_rules() -> None:
    """In an editable install this takes seconds, once. They are better spent here than in a hook."""
    from contextlib import suppress

    from everyagent.secrets import rule_index

    with suppress(ImportError):  # Each commit will say that the scanner is missing.
        rule_index.load()


def _grant_trust(root: str, gate: Gate, committable: Iterable[str] | None) -> list[str]:
    store, stamp = project.clone_store(root), _commands_fingerprint(root, gate)
    if store.read_lines(state.note(root, "trust")) == stamp:
        return []
    from everyagent.gate import formatters

    commands = [command.run for command in gate.commands.values() if command.mode != "off"]
    new = trust.grant(root, [*commands, *formatters.commands_in_use(root, gate, committable)])
    store.write_lines(state.note(root, "trust"), stamp)
    return [f"The gate may now run: {printable(command)}" for command in new]


def _commands_fingerprint(root: str, gate: Gate) -> list[str]:
    """Changes when the gate may have other commands to run.

    A formatter is configured by a file at the root, or by one that came with a checkout or a `git add`, both
    of which change the index.
    """
    with os.scandir(root) as entries:
        top_files = sorted(entry.path for entry in entries if entry.is_file())
    index = os.path.join(project.git_dir(root) or root, "index")
    return [ascii(gate), files.stamp([*top_files, index])]
