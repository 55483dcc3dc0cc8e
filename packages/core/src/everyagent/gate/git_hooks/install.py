"""What `init`, `sync` and `remove` do for the gate. When nothing has changed, it only stats a few files."""

import os

from everyagent import project
from everyagent.gate import state, trust
from everyagent.gate.git_hooks import hooks, program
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
    if hooks.is_up_to_date(root) or not os.path.exists(os.path.join(root, project.LOCK)):
        return
    from everyagent.config.load import load

    program.record(root)
    if load(root).has("gate"):
        _install_hooks(root)
    else:
        hooks.mark_up_to_date(root)


def remove(root: str) -> None:
    """Uninstalls the hooks, and deletes the gate's state unless another project of the clone needs it."""
    from shutil import rmtree

    hooks.uninstall(root)
    if hooks.projects(root):
        return
    store = project.clone_store(root)
    for name in (state.GATE_ONLY_HOOKS, state.NOTES):
        rmtree(store.path(name), ignore_errors=True)
    for name in (state.PROGRAM, state.TRUST, state.SCANS):
        store.delete(name)


def _install_hooks(root: str) -> list[str]:
    if project.checkout(root) is None:
        return ["The commit gate waits for a git repository: run `git init`, then `everyagent sync`."]
    is_listed = project.prefix(root) in hooks.projects(root)
    if is_listed and hooks.is_up_to_date(root):
        return []
    was_installed = is_listed and hooks.is_installed(root)
    if not hooks.install(root):
        return [
            "The commit gate is NOT installed: another `core.hooksPath` overrides ours."
            " `git config --show-origin core.hooksPath` shows where."
        ]
    hooks.mark_up_to_date(root)
    return [] if was_installed else ["Installed the commit gate's git hooks."]


def _uninstall_hooks(root: str) -> list[str]:
    if project.checkout(root) is None:
        return []
    is_listed = project.prefix(root) in hooks.projects(root)
    if not is_listed and hooks.is_up_to_date(root):
        return []
    was_installed = is_listed and hooks.is_installed(root)
    hooks.uninstall(root)
    hooks.mark_up_to_date(root)
    return ["Uninstalled the commit gate's git hooks."] if was_installed else []


def _compile_secret_rules() -> None:
    """This takes seconds, once for each installation. They are better spent here than in a hook."""
    from contextlib import suppress

    from everyagent.secrets import prefilter

    with suppress(ImportError):  # Each commit will say that the scanner is missing.
        prefilter.outlines()


def _grant_trust(root: str, gate: Gate, committable: Iterable[str] | None) -> list[str]:
    store, fingerprint = project.clone_store(root), _commands_fingerprint(root, gate)
    if store.read_lines(state.note(root, "trust")) == fingerprint:
        return []
    from everyagent.gate import formatters

    commands = [command.run for command in gate.commands.values() if command.mode != "off"]
    new = trust.grant(root, [*commands, *formatters.commands_in_use(root, gate, committable)])
    store.write_lines(state.note(root, "trust"), fingerprint)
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
