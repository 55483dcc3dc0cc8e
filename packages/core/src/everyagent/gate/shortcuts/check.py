"""Running the shortcuts check on a set of changes."""

import re
from collections.abc import Iterator
from contextlib import suppress

from everyagent.config.gate import Shortcuts, as_table
from everyagent.gate.changes import Changes, Version
from everyagent.gate.contents import Reader
from everyagent.gate.finding import ALLOW_COMMENT, NotChecked
from everyagent.gate.scope import Scope
from everyagent.gate.shortcuts import added_text, config_files, patterns, tests
from everyagent.gate.shortcuts.edit import Edit, Shortcut
from everyagent.support import git
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.finding import Finding

_MAX_BYTES = 2**20  # Nobody writes a larger file by hand.
_MAX_LINE_LENGTH = 2000  # A file with a longer line is minified, and would make the patterns slow.
_GENERATED_HEADER = r"(?i)@generated|do not edit|\b(?:auto-?|automatically |code |file (?:is|was) )generated"


def findings(scope: Scope, changes: Changes, reader: Reader) -> list[Finding]:
    policy = as_table(scope.gate.shortcuts, Shortcuts)
    if policy.mode == "off":
        return []
    _check_kinds(policy)
    found = _find(scope, policy, changes, _edits(scope, policy, changes, reader, parent=0))
    if found and any(len(change.old) > 1 for change in changes.files):  # A merge answers only for its own.
        from_other_parent = _find(scope, policy, changes, _edits(scope, policy, changes, reader, parent=-1))
        found = [shortcut for shortcut in found if shortcut in from_other_parent]
    wanted = (shortcut for shortcut in found if shortcut.kind not in policy.allow)
    wanted = (shortcut for shortcut in wanted if not (shortcut.is_allowed and scope.on_disk))
    return [_finding(policy, each) for each in sorted(wanted, key=lambda each: (each.path, each.line or 0))]


def _check_kinds(policy: Shortcuts) -> None:
    kinds = [*patterns.built_in().advice, *policy.patterns]
    for kind in (*policy.block, *policy.allow):
        if kind not in kinds:
            raise UserError(f"[gate.shortcuts] names {kind!r}, which is unknown. {did_you_mean(kind, kinds)}")


def _find(scope: Scope, policy: Shortcuts, changes: Changes, edits: list[Edit]) -> list[Shortcut]:
    def is_tracked(path: str) -> bool:
        return any(git.has_file(scope.root, parent, f"./{path}") for parent in scope.parents)

    found = [*added_text.find(edits, policy), *tests.find(edits)]
    changed = set(changes.paths())
    for edit in edits:
        found += [*config_files.broken(edit), *config_files.loosened(edit)]
        if not scope.on_disk:  # Right after a manifest is written, its lock file is always behind.
            found += config_files.stale_lockfile(edit, changed, is_tracked)
    return found


def _edits(scope: Scope, policy: Shortcuts, changes: Changes, reader: Reader, parent: int) -> list[Edit]:
    edits = []
    for path, old, new in _versions(changes, parent):
        if scope.covers(policy, path) and _is_of_interest(policy, path):
            with suppress(NotChecked):  # The secrets check reports a file that cannot be read.
                old_text, new_text = (_text(reader, version) if version else "" for version in (old, new))
                if old_text is not None and new_text is not None:
                    edits.append(Edit(path, old_text, new_text))
    return edits


def _versions(changes: Changes, parent: int) -> Iterator[tuple[str, Version | None, Version | None]]:
    yield from ((each.new.path, each.old[parent] if each.old else None, each.new) for each in changes.files)
    yield from ((version.path, version, None) for version in changes.removed)


def _is_of_interest(policy: Shortcuts, path: str) -> bool:
    data = patterns.built_in()
    if re.search(data.foreign_paths, path):
        return False
    if policy.patterns or patterns.types_of(path) or path.endswith(config_files.SUFFIXES):
        return True
    return any(re.search(manifest.paths, path) for manifest in data.manifests)


def _text(reader: Reader, version: Version) -> str | None:
    """Returns None unless it is a text that people write."""
    content = reader.read(version)
    if version.is_link or content.size > _MAX_BYTES or b"\0" in content.data:
        return None
    text = content.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if re.search(_GENERATED_HEADER, text[:500]) or max(map(len, text.split("\n"))) > _MAX_LINE_LENGTH:
        return None
    return text


def _finding(policy: Shortcuts, shortcut: Shortcut) -> Finding:
    kind, path, line = shortcut.kind, shortcut.path, shortcut.line
    if shortcut.is_allowed:
        return Finding("shortcuts", "report", f"New exception: a comment accepts this ({kind}).", path, line)
    advice = policy.patterns[kind].advice if kind in policy.patterns else patterns.built_in().advice[kind]
    problem = " ".join(filter(None, [f"{kind}:", advice, shortcut.detail]))
    if policy.mode == "block" and kind in policy.block:
        remedy = f" If it is meant, put `{ALLOW_COMMENT}` on its line." if shortcut.takes_comment else ""
        return Finding("shortcuts", "block", problem + remedy, path, line)
    return Finding("shortcuts", "report", problem, path, line)
