"""Running the checks on a set of changes. Only what the changes bring in counts."""

import os
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from functools import cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from everyagent.config.gate import Check, Formatter, Formatting, Junk, Oversized, Secrets, as_table
from everyagent.gate import drift, file_checks, formatters
from everyagent.gate.changes import Change, Changes, Version
from everyagent.gate.contents import Content, Reader
from everyagent.gate.finding import NotChecked, Violation, level
from everyagent.gate.scope import Scope
from everyagent.gate.secret_check import SecretCheck
from everyagent.support.finding import Finding

FILE_CHECKS = ("secrets", "conflicts", "oversized", "junk")
EVERY_CHECK = (*FILE_CHECKS, "formatting", "drift", "documents", "commands")


class _FileCheck(NamedTuple):
    name: str
    policy: Check
    faults: Callable[[Content], list[Violation]]


def run(scope: Scope, changes: Changes, checks: Collection[str] = EVERY_CHECK) -> list[Finding]:
    with closing(Reader(scope.root)) as reader:
        findings = _files(scope, changes, checks, reader)
        if "formatting" in checks:
            findings += _formatting(scope, changes, reader)
    if "drift" in checks:
        findings += drift.findings(scope, changes.paths())
    if "documents" in checks and (changes.deleted or any(".md" in path.lower() for path in changes.paths())):
        from everyagent.gate import documents

        findings += documents.findings(scope, changes)
    if "commands" in checks and scope.gate.commands:
        from everyagent.gate import commands

        findings += commands.findings(scope, changes)
    return _without_repeats(findings)


def _files(scope: Scope, changes: Changes, names: Collection[str], reader: Reader) -> list[Finding]:
    gate = scope.gate
    secrets, junk = as_table(gate.secrets, Secrets), as_table(gate.junk, Junk)
    oversized = as_table(gate.oversized, Oversized)
    findings = []
    with closing(SecretCheck(scope.root, secrets)) as secret_check:
        checks = [
            _FileCheck("secrets", secrets, secret_check),
            _FileCheck("conflicts", as_table(gate.conflicts, Check), file_checks.conflicts),
            _FileCheck("oversized", oversized, partial(file_checks.oversized, oversized)),
            _FileCheck("junk", junk, partial(file_checks.junk, junk)),
        ]
        for change in changes.files:
            read = cache(reader.read)
            for check in checks:
                if check.name in names and scope.covers(check.policy, change.new.path):
                    findings += _brought_in(check, change, read)
    return findings


def _formatting(scope: Scope, changes: Changes, reader: Reader) -> list[Finding]:
    policy = as_table(scope.gate.formatting, Formatting)
    table = formatters.table(scope.gate)
    jobs = [
        (change, *found)
        for change in changes.files
        if not change.new.is_link
        and scope.covers(policy, change.new.path)
        and (found := formatters.find(scope.root, table, change.new.path))
    ]
    if not jobs:
        return []
    from concurrent.futures import ThreadPoolExecutor

    from everyagent.gate import formatting

    def first_fault(change: Change, formatter: Formatter, folder: str) -> list[Finding]:
        faults = partial(formatting.faults, scope, formatter, folder)
        return _brought_in(_FileCheck("formatting", policy, faults), change, reader.read)[:1]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return [finding for found in pool.map(lambda job: first_fault(*job), jobs) for finding in found]


def _brought_in(check: _FileCheck, change: Change, read: Callable[[Version], Content]) -> list[Finding]:
    finding = partial(Finding, check.name, level(check.policy.mode), path=change.new.path)
    try:
        faults = check.faults(read(change.new))
    except NotChecked as error:
        return [finding(str(error), checked=False)]
    old: Counter[object] = Counter()
    for earlier in change.earlier if faults else ():
        with suppress(NotChecked):  # Then nothing is known to be old.
            old |= Counter(fault.key for fault in check.faults(read(earlier)))
    new = []
    for fault in faults:
        old[fault.key] -= 1
        if old[fault.key] < 0:
            new.append(finding(fault.problem, line=fault.line))
    return new


def _without_repeats(findings: list[Finding]) -> list[Finding]:
    """A missing tool stops its check on every file for one reason, which is told once."""
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        groups.setdefault(number if finding.checked else replace(finding, path=None), []).append(finding)
    return [
        replace(first, problem=f"(And {len(rest)} more.) {first.problem}") if rest else first
        for first, *rest in groups.values()
    ]
