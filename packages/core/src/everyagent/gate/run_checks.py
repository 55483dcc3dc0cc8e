"""Running the checks on a set of changes. A problem that a file already had does not count.

`AGENTS.md` has the steps for adding a check.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from functools import cache, partial

from msgspec.structs import replace

from everyagent import project
from everyagent.config.gate import Check, Formatting, Junk, Oversized, Secrets, as_table
from everyagent.gate import budget, drift, file_checks, formatters, invisible_text, references
from everyagent.gate.changes import Change, Changes, Version
from everyagent.gate.contents import Content, Reader
from everyagent.gate.finding import NotChecked, Violation, level
from everyagent.gate.scope import Scope
from everyagent.gate.secret_check import SecretCheck
from everyagent.gate.shortcuts import check as shortcuts
from everyagent.support.finding import Finding
from everyagent.support.record import Record

FILE_CHECKS = ("secrets", "conflicts", "oversized", "junk", "invisible")
EVERY_CHECK = (
    *FILE_CHECKS,
    "attribution",
    "shortcuts",
    "formatting",
    "drift",
    "documents",
    "references",
    "context",
    "commands",
)


class _FileCheck(Record, frozen=True):
    name: str
    policy: Check
    violations: Callable[[Content], list[Violation]]
    repeats_are_new: bool = True  # Whether a second copy of an old violation counts.


def run(scope: Scope, changes: Changes, checks: Collection[str] = EVERY_CHECK) -> list[Finding]:
    """Runs those of the named checks that the config has not switched off."""
    with closing(Reader(scope.root)) as reader:
        findings = check_files(scope, changes, checks, reader)
        if "shortcuts" in checks:
            findings += shortcuts.findings(scope, changes, reader)
        if "formatting" in checks:
            findings += _check_formatting(scope, changes, reader)
    # A commit may remove the whole setup, and a sparse checkout may leave it out.
    has_setup = project.is_set_up(scope.root) and project.CONFIG not in changes.deleted
    if "drift" in checks and has_setup:
        findings += drift.findings(scope, changes.paths())
    may_affect_documents = changes.deleted or any(".md" in path.lower() for path in changes.paths())
    if "documents" in checks and has_setup and may_affect_documents:
        from everyagent.gate import documents

        findings += documents.findings(scope, changes)
    if "references" in checks and has_setup:
        findings += references.findings(scope, changes)
    if "context" in checks and has_setup:
        findings += budget.findings(scope, changes.paths())
    if "commands" in checks and scope.gate.commands:
        from everyagent.gate import commands

        findings += commands.findings(scope, changes)
    return _merge_not_checked(findings)


def check_files(scope: Scope, changes: Changes, names: Collection[str], reader: Reader) -> list[Finding]:
    gate = scope.gate
    secrets, junk = as_table(gate.secrets, Secrets), as_table(gate.junk, Junk)
    oversized = as_table(gate.oversized, Oversized)
    findings = []
    with closing(SecretCheck(scope, secrets)) as secret_check:
        checks = [
            _FileCheck("secrets", secrets, secret_check.violations, repeats_are_new=False),
            _FileCheck(
                "conflicts", as_table(gate.conflicts, Check), partial(file_checks.conflicts, scope.root)
            ),
            _FileCheck("oversized", oversized, partial(file_checks.oversized, oversized)),
            _FileCheck("junk", junk, partial(file_checks.junk, junk)),
            _FileCheck("invisible", as_table(gate.invisible, Check), invisible_text.violations),
        ]
        for change in changes.files:
            read = cache(reader.read)  # The checks share one read, and only one file is in memory at a time.
            for check in checks:
                if check.name in names and scope.covers(check.policy, change.new.path):
                    findings += _new_findings(check, change, read)
    return _merge_not_checked(findings)


def _check_formatting(scope: Scope, changes: Changes, reader: Reader) -> list[Finding]:
    """Runs the formatters in parallel, and returns at most one finding for each file."""
    policy = as_table(scope.gate.formatting, Formatting)
    known = formatters.known(scope.gate)
    jobs = []
    for change in changes.files:
        if change.new.is_link or not scope.covers(policy, change.new.path):
            continue
        if found := formatters.find(scope.root, known, change.new.path):
            jobs.append((change, *found))
    if not jobs:
        return []
    from concurrent.futures import ThreadPoolExecutor

    from everyagent.gate import formatting

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        futures = []
        for change, formatter, folder in jobs:
            check = _FileCheck("formatting", policy, partial(formatting.violations, scope, formatter, folder))
            futures.append(pool.submit(_new_findings, check, change, reader.read))
        try:
            return [finding for future in futures for finding in future.result()[:1]]
        finally:
            pool.shutdown(cancel_futures=True)  # After Ctrl-C, do not start the remaining files.


def _new_findings(check: _FileCheck, change: Change, read: Callable[[Version], Content]) -> list[Finding]:
    """Runs one check on one file, and drops the violations that its old versions had too."""
    path, check_level = change.new.path, level(check.policy.mode)
    try:
        violations = check.violations(read(change.new))
    except NotChecked as error:
        return [Finding(check.name, check_level, str(error), path, checked=False)]
    if not violations:
        return []
    old_counts: Counter[object] = Counter()
    for old in change.old:
        with suppress(NotChecked):  # If the old version cannot be checked, every violation counts as new.
            old_counts |= Counter(violation.key for violation in check.violations(read(old)))
    findings = []
    for violation in violations:
        if old_counts[violation.key]:
            if check.repeats_are_new:
                old_counts[violation.key] -= 1
        else:
            findings.append(
                Finding(check.name, violation.level or check_level, violation.problem, path, violation.line)
            )
    return findings


def _merge_not_checked(findings: list[Finding]) -> list[Finding]:
    """A missing tool stops its check on every file for the same reason. That is reported only once."""
    groups: dict[object, list[Finding]] = {}
    for position, finding in enumerate(findings):
        key = position if finding.checked else replace(finding, path=None)
        groups.setdefault(key, []).append(finding)
    return [
        replace(first, problem=f"{first.problem} The same goes for {len(rest)} more.") if rest else first
        for first, *rest in groups.values()
    ]
