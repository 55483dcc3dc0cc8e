"""The project's own lint, test and security commands."""

import time
from contextlib import ExitStack
from functools import cache

from everyagent.config.gate import Command
from everyagent.gate import formatters, processes, snapshot, trust
from everyagent.gate.changes import Changes
from everyagent.gate.finding import NotChecked, level
from everyagent.gate.scope import Scope
from everyagent.support import globs, programs
from everyagent.support.finding import Finding

_FILES = "{files}"
_ARGUMENT_BYTES = 24_000  # Within Windows' limit on a command line.
_NOT_RUNNABLE = (126, 127)


def findings(scope: Scope, changes: Changes) -> list[Finding]:
    found = []
    with ExitStack() as cleanup:
        unstaged = cache(lambda: ([], []) if scope.on_disk else snapshot.unstaged(scope.root, scope.revision))
        copy = cache(lambda: cleanup.enter_context(snapshot.checked_out(scope.root, scope.revision)))
        for name, command in scope.gate.commands.items():
            paths = (
                [change.new.path for change in changes.files] if _FILES in command.run else changes.paths()
            )
            if command.mode == "off" or not (files := _selected(scope, command, paths)):
                continue
            try:
                if not (scope.trusted or trust.is_trusted(scope.root, command.run)):
                    raise NotChecked(f"`{command.run}` was not run. {trust.REMEDY}")
                edited, untracked = unstaged()
                folder = copy() if edited or _selected(scope, command, untracked) else scope.root
                if failure := _run(scope, folder, command, files):
                    found.append(Finding(name, level(command.mode), failure))
            except NotChecked as error:
                found.append(Finding(name, level(command.mode), str(error), checked=False))
    return found


def _selected(scope: Scope, command: Command, paths: list[str]) -> list[str]:
    wanted = globs.matcher(command.files)
    return [path for path in paths if (not command.files or wanted(path)) and scope.covers(command, path)]


def _run(scope: Scope, folder: str, command: Command, files: list[str]) -> str:
    """What went wrong, if anything. File names are the shell's arguments, never part of its script."""
    script = command.run
    for spelling in (f'"{_FILES}"', f"'{_FILES}'", _FILES):
        script = script.replace(spelling, '"$@"')
    env = processes.environment(formatters.folders_up(scope.root, ""))
    if folder != scope.root:
        env["UV_NO_SYNC"] = "1"  # Else `uv run` would point the project's environment at the copy.
    deadline = time.monotonic() + command.timeout
    for batch in _batches(files) if _FILES in command.run else [[]]:
        arguments = [*scope.wrapper, programs.shell(), "-c", f"exec 2>&1; {script}", "sh", *batch]
        done = processes.run(arguments, folder, env, deadline - time.monotonic())
        if done.status:
            output = processes.output_tail(done.stdout + done.stderr)
            if done.status in _NOT_RUNNABLE:
                raise NotChecked(f"`{command.run}` cannot be run. Install what it needs.\n{output}")
            return f"`{command.run}` failed with status {done.status}.\n{output}".strip()
    return ""


def _batches(files: list[str]) -> list[list[str]]:
    batches: list[list[str]] = [[]]
    size = 0
    for file in files:
        size += len(file) + 5
        if size > _ARGUMENT_BYTES:
            batches.append([])
            size = len(file)
        batches[-1].append(f"./{file}" if file.startswith(("-", "@")) else file)
    return batches
