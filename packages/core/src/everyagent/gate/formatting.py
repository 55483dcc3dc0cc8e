"""The formatting check. The project's formatter gets the bytes on stdin, so no file is ever changed."""

import os
from collections import Counter
from itertools import zip_longest

from everyagent import project
from everyagent.config.gate import Formatter
from everyagent.gate import formatters, processes, state, trust
from everyagent.gate.contents import Content
from everyagent.gate.finding import NotChecked, Violation
from everyagent.gate.scope import Scope

# How a blob starts when Git LFS or git-crypt has replaced the real content.
_FILTERED_PREFIXES = (b"version https://git-lfs", b"\0GITCRYPT")


def violations(scope: Scope, formatter: Formatter, folder: str, file: Content) -> list[Violation]:
    """Returns one for each line that the formatter would change, so that new ones can be told from old."""
    if file.data.startswith(_FILTERED_PREFIXES):
        return []
    formatted = _format(scope, formatter, folder, file)
    # Some formatters print nothing for a file that their own config excludes.
    if formatted == file.data or (not formatted and file.data.strip()):
        return []
    problem = f"Format this file with `{formatter.run[0]}`."
    return [Violation(key, problem, line) for key, line in _differences(file.data, formatted)]


def _format(scope: Scope, formatter: Formatter, folder: str, file: Content) -> bytes:
    root, path, name = scope.root, file.version.path, formatter.run[0]
    if not (scope.trusted or trust.is_trusted(root, formatters.command(formatter))):
        # Without this note, the next `sync` looks for formatters again, and so finds this one.
        project.clone_store(root).delete(state.note(root, "trust"))
        raise NotChecked(f"`{name}` was not run. {trust.REMEDY}")
    env = processes.environment(formatters.folders_up(root, os.path.dirname(path)))
    arguments = [*scope.wrapper, *formatters.arguments(root, formatter, path)]
    result = processes.run(arguments, folder, env, formatter.timeout, file.data)
    if result.status:
        raise NotChecked(f"`{name}` failed:\n{processes.output_tail(result.stderr or result.stdout)}")
    return result.stdout


def _differences(actual: bytes, formatted: bytes) -> list[tuple[object, int]]:
    """Returns a key and a line number for each line that would be removed or added.

    It counts lines instead of running a diff, which keeps the time linear. Where there is no better line
    number, it gives that of the first difference.
    """
    actual_lines, formatted_lines = actual.splitlines(keepends=True), formatted.splitlines(keepends=True)
    pairs = enumerate(zip_longest(actual_lines, formatted_lines), 1)
    first_difference = next(number for number, (old, new) in pairs if old != new)
    first_difference = max(min(first_difference, len(actual_lines)), 1)
    unmatched = Counter(formatted_lines)
    differences: list[tuple[object, int]] = []
    for number, line in enumerate(actual_lines, 1):
        if unmatched[line]:
            unmatched[line] -= 1
        else:
            differences.append((line, number if line.strip() else first_difference))
    differences += [(("missing", line), first_difference) for line in unmatched.elements()]
    return differences or [("order", first_difference)]
