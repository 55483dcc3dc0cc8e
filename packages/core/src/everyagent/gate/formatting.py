"""The formatting check: the project's own formatter is given a version's bytes, and no file."""

import os
from collections import Counter
from itertools import zip_longest

from everyagent import project
from everyagent.config.gate import Formatter
from everyagent.gate import formatters, processes, state, trust
from everyagent.gate.contents import Content
from everyagent.gate.finding import NotChecked, Violation
from everyagent.gate.scope import Scope

_STORED_ELSEWHERE = (b"version https://git-lfs", b"\0GITCRYPT")


def faults(scope: Scope, formatter: Formatter, folder: str, file: Content) -> list[Violation]:
    """One for each line that the formatter would change, so that old ones can be told from new ones."""
    if file.data.startswith(_STORED_ELSEWHERE):
        return []
    root = scope.root
    if not (scope.trusted or trust.is_trusted(root, formatters.command(formatter))):
        project.clone_store(root).delete(
            state.note(root, "trust")
        )  # The next sync must look for formatters again.
        raise NotChecked(f"`{formatter.run[0]}` was not run. {trust.REMEDY}")
    path = file.version.path
    env = processes.environment(formatters.folders_up(root, os.path.dirname(path)))
    arguments = [*scope.wrapper, *formatters.arguments(root, formatter, path)]
    done = processes.run(arguments, folder, env, formatter.timeout, file.data)
    if done.status:
        raise NotChecked(f"`{formatter.run[0]}` failed:\n{processes.output_tail(done.stderr or done.stdout)}")
    # Some formatters print nothing for a file that their config leaves out.
    if done.stdout == file.data or (not done.stdout and file.data.strip()):
        return []
    problem = f"Format this file with `{formatter.run[0]}`."
    return [Violation(key, problem, line) for key, line in _differences(file.data, done.stdout)]


def _differences(actual: bytes, wanted: bytes) -> list[tuple[object, int]]:
    """The lines that would go, and those that would come, in linear time."""
    have, want = actual.splitlines(keepends=True), wanted.splitlines(keepends=True)
    first = next(number for number, (a, b) in enumerate(zip_longest(have, want), 1) if a != b)
    first = max(min(first, len(have)), 1)
    kept = Counter(want)
    going: list[tuple[object, int]] = []
    for number, line in enumerate(have, 1):
        if kept[line]:
            kept[line] -= 1
        else:
            going.append((line, number if line.strip() else first))
    return [*going, *((("missing", line), first) for line in kept.elements())] or [("order", first)]
