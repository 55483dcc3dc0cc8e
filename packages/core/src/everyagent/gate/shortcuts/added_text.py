"""Shortcuts that a pattern finds in new text, such as a skipped test or a suppression."""

import re
from collections import Counter
from collections.abc import Iterator

from everyagent.config.gate import Shortcuts
from everyagent.gate.finding import ALLOW_COMMENT
from everyagent.gate.shortcuts import patterns
from everyagent.gate.shortcuts.edit import Edit, Shortcut, line_number
from everyagent.support import globs
from everyagent.support.record import Record

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`"""
_CONTEXT_LINES = 2  # A pattern may span so many unchanged lines, as `except:` and `pass` do.
# Stubs and dropped errors are normal in tests.
_NOT_IN_TESTS = ("stub", "swallowed-error")


class _Hit(Record, frozen=True):
    kind: str
    text: str  # The whole lines of the match, without indentation.
    line: int


def find(edits: list[Edit], policy: Shortcuts) -> Iterator[Shortcut]:
    """Text that was only moved, even to another file, or that was edited in place is not new."""
    hits = {edit.path: _old_and_new_hits(edit, policy) for edit in edits}
    unmatched = Counter((hit.kind, hit.text) for old, _ in hits.values() for hit in old)
    new_hits = {path: _take_unknown(new, unmatched) for path, (_, new) in hits.items()}
    for path, (old, _) in hits.items():
        edited = Counter(hit.kind for hit in old if unmatched[hit.kind, hit.text])
        for hit in new_hits[path]:
            if edited[hit.kind]:
                edited[hit.kind] -= 1
            else:
                yield Shortcut(
                    hit.kind, path, hit.line, takes_comment=True, is_allowed=ALLOW_COMMENT in hit.text
                )


def _take_unknown(hits: list[_Hit], known: Counter[tuple[str, str]]) -> list[_Hit]:
    """Returns the hits that are not in `known`, and takes the others out of it."""
    unknown = []
    for hit in hits:
        if known[hit.kind, hit.text]:
            known[hit.kind, hit.text] -= 1
        else:
            unknown.append(hit)
    return unknown


def _old_and_new_hits(edit: Edit, policy: Shortcuts) -> tuple[list[_Hit], list[_Hit]]:
    types = patterns.types_of(edit.path)
    comment = types[-1].comment if types else ""
    is_test = re.search(patterns.built_in().test_paths, edit.path)
    built_in = [
        (kind, pattern)
        for file_type in types
        for kind, pattern in file_type.added.items()
        if not (is_test and kind in _NOT_IN_TESTS)
    ]
    teams = [
        (kind, pattern.match)
        for kind, pattern in policy.patterns.items()
        if not pattern.files or globs.matcher(pattern.files)(edit.path)
    ]
    start, tail = _unchanged_ends(edit.old, edit.new)

    def hits(text: str) -> list[_Hit]:
        span = start, len(text) - tail
        return [*_hits(built_in, text, span, comment), *_hits(teams, text, span, "")]

    return hits(edit.old), hits(edit.new)


def _unchanged_ends(old: str, new: str) -> tuple[int, int]:
    """Returns how many characters at the start and at the end need no search."""
    old_lines, new_lines = old.split("\n"), new.split("\n")
    head = _common_start(old_lines, new_lines)
    tail = _common_start(old_lines[len(head) :][::-1], new_lines[len(head) :][::-1])
    start, end = (sum(len(line) + 1 for line in part[: -_CONTEXT_LINES - 1]) for part in (head, tail))
    return start, end


def _common_start(old: list[str], new: list[str]) -> list[str]:
    pairs = enumerate(zip(old, new, strict=False))
    return old[: next((index for index, (one, other) in pairs if one != other), min(len(old), len(new)))]


def _hits(wanted: list[tuple[str, str]], text: str, span: tuple[int, int], comment: str) -> Iterator[_Hit]:
    """With a `comment` sign, matches in strings and comments are skipped. A line gets only its first kind."""
    seen = set()
    for kind, pattern in wanted if text else ():
        for match in re.compile(pattern, re.MULTILINE).finditer(text, *span):
            line_start = text.rfind("\n", 0, match.start()) + 1
            if line_start in seen or (comment and _is_quoted(text, line_start, match, comment)):
                continue
            seen.add(line_start)
            line_end = text.find("\n", match.end())
            lines = text[line_start : line_end if line_end >= 0 else None]
            yield _Hit(kind, " ".join(lines.split()), line_number(text, match.start()))


def _is_quoted(text: str, line_start: int, match: re.Match[str], comment: str) -> bool:
    """A guess from counting quotes, which needs no parser."""
    before = re.sub(_STRING, "", text[line_start : match.start()])
    if comment in before or before.lstrip().startswith("* "):
        return not match[0].startswith(comment) or not before.partition(comment)[0].strip()
    if re.search("[\"'`]", before):
        return True
    long_quotes = ['"""', "'''"] if comment == "#" else ['"""', "`"]
    return any(text.count(quote, 0, line_start) % 2 for quote in long_quotes)
