"""What `init`, `sync` and `remove` do for the gate. With nothing to do, it costs a few stats."""

from __future__ import annotations

import os

from everyagent import project
from everyagent.gate import state, trust
from everyagent.gate.git_hooks import hooks, program
from everyagent.support import files
from everyagent.support.files import stamp

TYPE_CHECKING = False  # Importing `typing` would cost a host hook a fifth of its time.
if TYPE_CHECKING:
    from collections.abc import Iterable

    from everyagent.config.gate import Gate
    from everyagent.config.schema import Config


def wire(root: str, config: Config, committable: Iterable[str] | None = None) -> list[str]:
    """Records the program, wires or unwires the git hooks, and grants trust. Returns what to show."""
    program.record(root)
    if not config.has("gate"):
        return _set_hooks(root, wanted=False)
    if news := _set_hooks(root, wanted=True):
        _compile_rules()
    return news + _grant_trust(root, config.gate, committable)


def ensure_wired(root: str) -> None:
    """Wires a fresh clone, or hooks that another tool displaced. It grants no trust."""
    if not hooks.is_settled(root) and os.path.exists(os.path.join(root, project.LOCK)):
        from everyagent.config.load import load

        program.record(root)
        if load(root).has("gate"):
            _set_hooks(root, wanted=True)
        else:
            hooks.settle(root)


def unwire(root: str) -> None:
    from shutil import rmtree

    hooks.uninstall(root)
    if not hooks.projects(root):
        for name in ("hooks", "notes"):
            rmtree(state.path(root, name), ignore_errors=True)
        for name in ("program", "trust", "scans"):
            files.delete(state.path(root, name))


def _set_hooks(root: str, *, wanted: bool) -> list[str]:
    if project.checkout(root) is None:
        return [
            "The commit gate waits for a git repository: run `git init`, then `everyagent sync`."
        ] * wanted
    known = project.prefix(root) in hooks.projects(root)
    if known == wanted and hooks.is_settled(root):
        return []
    was_wired = known and hooks.is_wired(root)
    if not wanted:
        hooks.uninstall(root)
    elif not hooks.install(root):
        return [
            "The commit gate is NOT wired: another `core.hooksPath` overrides ours."
            " `git config --show-origin core.hooksPath` shows where."
        ]
    hooks.settle(root)
    return [] if was_wired == wanted else [f"{'Wired' if wanted else 'Unwired'} the commit gate's git hooks."]


def _compile_rules() -> None:
    """It takes seconds once for each installation, which is better spent here than in a hook."""
    from contextlib import suppress

    from everyagent.secrets import prefilter

    with suppress(ImportError):  # Each commit will say that the scanner is missing.
        prefilter.outlines()


def _grant_trust(root: str, gate: Gate, committable: Iterable[str] | None) -> list[str]:
    # Formatters are set up by files at the root, or by ones that a checkout or `git add` brought.
    with os.scandir(root) as entries:
        files = sorted(entry.path for entry in entries if entry.is_file())
    index = os.path.join(project.git_dir(root) or root, "index")
    circumstances = [ascii(gate), stamp([*files, index])]
    if state.read_lines(state.note(root, "trust")) == circumstances:
        return []
    from everyagent.gate import formatters
    from everyagent.gate.finding import printable

    commands = [command.run for command in gate.commands.values() if command.mode != "off"]
    new = trust.grant(root, [*commands, *formatters.commands_in_use(root, gate, committable)])
    state.write_lines(state.note(root, "trust"), circumstances)
    return [f"The gate may now run: {printable(command)}" for command in new]
