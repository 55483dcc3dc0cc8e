"""The commands check: the lint, test and security commands in the config's `[gate.commands]`."""

import time
from contextlib import ExitStack, closing
from functools import cached_property

from everyagent.config.gate import Command
from everyagent.gate import formatters, processes, snapshot, trust
from everyagent.gate.changes import Changes
from everyagent.gate.finding import NotChecked, level
from everyagent.gate.scope import Scope
from everyagent.support import globs, programs
from everyagent.support.finding import Finding

_FILES_PLACEHOLDER = "{files}"
_MAX_ARGUMENT_BYTES = 24_000  # This is within Windows' limit for a command line.
_CANNOT_RUN_STATUSES = (126, 127)  # The shell's "not executable" and "not found".


class _Workspace:
    """Decides where each command runs. Git is asked, and the copy is made, only when needed and only once."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._cleanup = ExitStack()

    def folder_for(self, command: Command) -> str:
        """Returns the project's root, or a temporary checkout if the disk differs from what is checked."""
        if self._scope.on_disk:
            return self._scope.root
        edited, untracked = self._unstaged
        if edited or _selected(self._scope, command, untracked):
            return self._copy
        return self._scope.root

    def close(self) -> None:
        self._cleanup.close()

    @cached_property
    def _unstaged(self) -> tuple[list[str], list[str]]:
        return snapshot.edited(self._scope.root, self._scope.revision), snapshot.untracked(self._scope.root)

    @cached_property
    def _copy(self) -> str:
        return self._cleanup.enter_context(snapshot.checked_out(self._scope.root, self._scope.revision))


def findings(scope: Scope, changes: Changes) -> list[Finding]:
    found = []
    with closing(_Workspace(scope)) as workspace:
        for name, command in scope.gate.commands.items():
            files = _selected(scope, command, _changed_paths(command, changes))
            if not files:
                continue
            try:
                if not (scope.trusted or trust.is_trusted(scope.root, command.run)):
                    raise NotChecked(f"`{command.run}` was not run. {trust.REMEDY}")
                if failure := _run(scope, workspace.folder_for(command), command, files):
                    found.append(Finding(name, level(command.mode), failure))
            except NotChecked as error:
                found.append(Finding(name, level(command.mode), str(error), checked=False))
    return found


def _changed_paths(command: Command, changes: Changes) -> list[str]:
    """A deleted file is a reason to run a command, but it cannot be passed to one."""
    if _FILES_PLACEHOLDER in command.run:
        return [change.new.path for change in changes.files]
    return changes.paths()


def _selected(scope: Scope, command: Command, paths: list[str]) -> list[str]:
    """Returns the paths that the command applies to: none if it is switched off."""
    covered = [path for path in paths if scope.covers(command, path)]
    return list(filter(globs.matcher(command.files), covered)) if command.files else covered


def _run(scope: Scope, folder: str, command: Command, files: list[str]) -> str:
    """Returns a description of the failure, or "" if the command succeeded."""
    # File names are passed as the shell's arguments, so that they never become part of its script.
    script = command.run
    for spelling in (f'"{_FILES_PLACEHOLDER}"', f"'{_FILES_PLACEHOLDER}'", _FILES_PLACEHOLDER):
        script = script.replace(spelling, '"$@"')
    env = processes.environment(formatters.folders_up(scope.root, ""))
    if folder != scope.root:
        env["UV_NO_SYNC"] = "1"  # Otherwise `uv run` would point the project's environment at the copy.
    batches = _batches(files) if _FILES_PLACEHOLDER in command.run else [[]]
    deadline = time.monotonic() + command.timeout
    for batch in batches:
        arguments = [*scope.wrapper, programs.shell(), "-c", f"exec 2>&1; {script}", "sh", *batch]
        result = processes.run(arguments, folder, env, deadline - time.monotonic())
        if result.status:
            output = processes.output_tail(result.stdout + result.stderr)
            if result.status in _CANNOT_RUN_STATUSES:
                raise NotChecked(f"`{command.run}` cannot be run. Install what it needs.\n{output}")
            return f"`{command.run}` failed with status {result.status}.\n{output}".strip()
    return ""


def _batches(files: list[str]) -> list[list[str]]:
    """Splits the files into lists that each fit on a command line."""
    batches: list[list[str]] = [[]]
    size = 0
    for file in files:
        size += len(file) + 5  # Allow for a space, quotes and `./`.
        if size > _MAX_ARGUMENT_BYTES:
            batches.append([])
            size = len(file)
        # Programs would take a name that starts with `-` for an option, and with `@` for a file of options.
        batches[-1].append(f"./{file}" if file.startswith(("-", "@")) else file)
    return batches
