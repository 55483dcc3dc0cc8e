"""Running the gate from lefthook's local config. Lefthook rewrites its hook files, but never that."""

import os
from collections.abc import Collection
from contextlib import suppress
from itertools import product

from everyagent import project
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.gate.git_hooks import hook_scripts, local_files
from everyagent.support import files
from everyagent.support.errors import UserError

_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_SUFFIXES = (".yml", ".yaml", ".json", ".jsonc", ".toml")
_COMMAND = "everyagent"


def wrote(hook: bytes) -> bool:
    return b"call_lefthook run" in hook


def configured_hooks(top: str) -> set[str] | None:
    """Returns the top-level keys of the team's config, or None if the repository does not use lefthook."""
    name = _find(top, "")
    return set(_read(top, name)) if name else None


def runs_gate(top: str, hook: str) -> bool:
    name = _find(top, "-local")
    return bool(name and structured.lookup(_read(top, name), (hook, "commands", _COMMAND)))


def set_hooks(top: str, hooks: Collection[str]) -> None:
    """Makes lefthook run the gate in these hooks and no others. It leaves a file that it cannot edit."""
    name = _find(top, "-local") or (_find(top, "") or "").replace("lefthook", "lefthook-local")
    file = os.path.join(top, name)
    is_new = not os.path.lexists(file)
    if not name or not (is_new or project.holds(top, name)) or not local_files.is_in_worktree(top, file):
        return
    with suppress(UserError):
        data = files.read(file)
        old = structured.read(data, name) if data else {}
        new = _with_gate_in(hooks, old)
        if new == old:
            return
        if new:
            files.write_atomically(file, structured.write(data, name, new))
        elif rest := structured.write(data, name, new).strip(b"{} \r\n"):  # Someone's comments are left.
            files.write_atomically(file, rest + b"\n")
        else:
            files.delete(file)
        if is_new or not hooks:
            local_files.set_excluded(top, file, excluded=is_new)


def _with_gate_in(hooks: Collection[str], config: Table) -> Table:
    config = dict(config)
    for hook in hook_scripts.MAIN_HOOKS:
        settings = config.get(hook) or {}
        commands = (settings.get("commands") or {}) if isinstance(settings, dict) else None
        if not isinstance(commands, dict):
            continue
        if hook in hooks:
            config[hook] = settings | {"commands": commands | {_COMMAND: _command(hook)}}
        elif _COMMAND in commands:
            others = _without(commands, _COMMAND)
            rest = settings | {"commands": others} if others else _without(settings, "commands")
            config = config | {hook: rest} if rest else _without(config, hook)
    return config


def _command(hook: str) -> Table:
    run = f"sh -c '{hook_scripts.CALL}' {hook}"
    if hook == "commit-msg":
        return {"run": run + ' "{1}"'}
    return {"run": run, "use_stdin": True} if hook == "pre-push" else {"run": run}


def _without(table: Table, unwanted: str) -> Table:
    return {key: value for key, value in table.items() if key != unwanted}


def _find(top: str, variant: str) -> str | None:
    names = (f"{stem}{variant}{suffix}" for stem, suffix in product(_STEMS, _SUFFIXES))
    return next((name for name in names if os.path.lexists(os.path.join(top, name))), None)


def _read(top: str, name: str) -> Table:
    try:
        return structured.read(project.read(top, name), name)
    except UserError:  # Lefthook reports that itself.
        return {}
