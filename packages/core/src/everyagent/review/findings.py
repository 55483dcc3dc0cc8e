"""A review's result: reading a reviewer's reply, and merging the findings of several."""

import json
import re
from difflib import SequenceMatcher
from typing import Literal

import msgspec
from msgspec.structs import replace

from everyagent.sessions.redaction import excerpt
from everyagent.support.errors import printable
from everyagent.support.record import Record

_MINOR = ("minor", "low", "nit", "info", "suggestion")
_NEARBY_LINES = 3
_SAME_WORDING = 0.6
_MAX_PROBLEM_BYTES = 1500


class Finding(Record, frozen=True, omit_defaults=False):
    path: str
    line: int | None
    severity: Literal["serious", "minor"]
    problem: str
    hosts: tuple[str, ...]

    def describe(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return printable(f"- {place}: [{self.severity}; {', '.join(self.hosts)}] {self.problem}")


class Reviewer(Record, frozen=True, omit_defaults=False):
    host: str
    checked: bool
    error: str = ""  # why it is not checked
    at_limit: bool = False
    resets_at: float | None = None


class Review(Record, frozen=True, omit_defaults=False):
    base: str
    head: str  # the last commit
    reviewers: tuple[Reviewer, ...]
    findings: tuple[Finding, ...]
    left_out: tuple[str, ...]  # changed files that the reviewers were not shown

    @property
    def serious(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "serious"]

    @property
    def not_checked(self) -> list[Reviewer]:
        return [reviewer for reviewer in self.reviewers if not reviewer.checked]

    @property
    def passed(self) -> bool:
        return not (self.serious or self.not_checked)


class _Stated(msgspec.Struct):
    """A finding as a model writes it. Further keys do no harm."""

    file: str
    severity: str
    problem: str
    line: int | str | None = None


def read_reply(reply: str, host: str, folder: str) -> list[Finding] | None:
    """Reads the last list of findings in a reply from `folder`. Returns None if any of it is unreadable."""
    starts = [found.end() for found in re.finditer(r'(?<!\\)"findings"\s*:\s*', reply)]
    if not starts:
        return None
    try:
        data, _ = json.JSONDecoder(strict=False).raw_decode(reply, starts[-1])
        return [_finding(stated, host, folder) for stated in msgspec.convert(data, list[_Stated])]
    except ValueError, RecursionError:
        return None


def _finding(stated: _Stated, host: str, folder: str) -> Finding:
    line = re.match(r"[1-9]\d{0,8}", str(stated.line))  # It may be a range, such as "12-14".
    return Finding(
        path=excerpt(stated.file.removeprefix(f"{folder}/").removeprefix("./"), 500),
        line=int(line[0]) if line else None,
        # A word that we do not know, such as "critical", must not pass.
        severity="minor" if stated.severity.strip().lower() in _MINOR else "serious",
        problem=" ".join(excerpt(stated.problem, _MAX_PROBLEM_BYTES).split()),
        hosts=(host,),
    )


def merge(findings: list[Finding]) -> tuple[Finding, ...]:
    """Returns the serious ones first. Equal findings become one, with the higher severity."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda one: (one.severity != "serious", one.path, one.line or 0)):
        for position, earlier in enumerate(merged):
            if _are_equal(earlier, finding):
                merged[position] = replace(earlier, hosts=tuple(sorted({*earlier.hosts, *finding.hosts})))
                break
        else:
            merged.append(finding)
    return tuple(merged)


def _are_equal(first: Finding, second: Finding) -> bool:
    """One line can have two problems, so the words must agree too. A host means two findings to be two."""
    if first.path != second.path or abs((first.line or 0) - (second.line or 0)) > _NEARBY_LINES:
        return False
    if set(first.hosts) & set(second.hosts):
        return (first.line, first.problem) == (second.line, second.problem)
    first_words, second_words = (re.findall(r"\w+", one.problem.lower()) for one in (first, second))
    return SequenceMatcher(None, first_words, second_words, autojunk=False).ratio() >= _SAME_WORDING
