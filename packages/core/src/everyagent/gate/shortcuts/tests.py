"""Shortcuts in what a change takes out of the tests: whole tests, or the strength of their assertions."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from everyagent.gate.shortcuts import patterns
from everyagent.gate.shortcuts.edit import Edit, Shortcut, line_number, stripped_lines
from everyagent.gate.shortcuts.patterns import FileType
from everyagent.support.record import Record

_MAX_NAMED = 3


class _Test(Record, frozen=True):
    name: str
    body: str
    line: int


class _TestFile(Record, frozen=True):
    edit: Edit
    language: FileType
    old: list[_Test]
    new: list[_Test]


def find(edits: list[Edit]) -> Iterator[Shortcut]:
    files = [file for edit in edits if (file := _test_file(edit))]
    added_lines: Counter[str] = Counter()
    added_names: set[str] = set()
    for file in files:
        added_lines.update(file.edit.added_lines())
        added_names |= {test.name for test in file.new} - {test.name for test in file.old}
    for file in files:
        yield from _deleted(file, added_names, added_lines)
        yield from _weakened(file, added_lines)


def _test_file(edit: Edit) -> _TestFile | None:
    language = next((each for each in patterns.types_of(edit.path) if each.test), None)
    # Rust keeps tests beside the code.
    if not language or not (
        re.search(patterns.built_in().test_paths, edit.path) or edit.path.endswith(".rs")
    ):
        return None
    return _TestFile(edit, language, _tests(language, edit.old), _tests(language, edit.new))


def _tests(language: FileType, text: str) -> list[_Test]:
    """A test's body is taken to reach to the start of the next one."""
    starts = patterns.matches(language.test, text)
    spans = pairwise([*(match.start() for match in starts), len(text)])
    return [
        _Test(match[match.lastindex or 0], text[match.end() : end], line_number(text, start))
        for match, (start, end) in zip(starts, spans, strict=True)
    ]


def _deleted(file: _TestFile, added_names: set[str], added_lines: Counter[str]) -> Iterator[Shortcut]:
    """A test that is gone from a file was renamed if the file has no fewer, or moved if it is elsewhere."""
    if len(file.new) >= len(file.old):
        return
    kept_names = added_names | {test.name for test in file.new}
    gone = [test for test in file.old if test.name not in kept_names]
    names = [test.name for test in gone if not _is_mostly_in(stripped_lines(test.body), added_lines)]
    if names:
        more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
        yield Shortcut("deleted-test", file.edit.path, detail=f"Gone: {', '.join(names[:_MAX_NAMED])}{more}.")


def _is_mostly_in(lines: Counter[str], others: Counter[str]) -> bool:
    telling = [line for line in lines if re.search(r"\w{2}.*\w", line)]  # These are more than brackets.
    return 2 * sum(line in others for line in telling) > len(telling)


def _weakened(file: _TestFile, added_lines: Counter[str]) -> Iterator[Shortcut]:
    """Finds a test that lost a strong assertion, and got a weak one or nothing at all in its place."""
    old_bodies = {test.name: test.body for test in file.old}
    repeated = Counter(test.name for test in file.old) | Counter(test.name for test in file.new)
    for test in file.new:
        if repeated[test.name] > 1 or old_bodies.get(test.name, test.body) == test.body:
            continue
        edit = Edit(file.edit.path, old_bodies[test.name], test.body)
        removed = [line for line in edit.removed_lines().elements() if line not in added_lines]
        added = [line for line in edit.added_lines().elements() if not line.startswith(file.language.comment)]
        (lost_strong, _), (new_strong, new_weak) = (
            _count(file.language, lines) for lines in (removed, added)
        )
        only_lost_assertions = not added and lost_strong == len(removed)
        if lost_strong > new_strong and (new_weak or only_lost_assertions):
            yield Shortcut("weakened-assertion", file.edit.path, test.line)


def _count(language: FileType, lines: list[str]) -> tuple[int, int]:
    """Returns the numbers of strong and of weak assertions."""
    assertions = [line for line in lines if re.search(language.assertion, line)]
    weak = sum(bool(re.search(language.weak_assertion, line)) for line in assertions)
    return len(assertions) - weak, weak
