"""The references check: what a change makes stale. A change that no text speaks of loads no parser."""

from contextlib import closing
from typing import TYPE_CHECKING

from everyagent.config.gate import Reported, as_table
from everyagent.config.load import load
from everyagent.gate.changes import Changes
from everyagent.gate.contents import Reader
from everyagent.gate.finding import NotChecked, level
from everyagent.gate.scope import Scope
from everyagent.project import CONFIG
from everyagent.references import runners, texts
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding

if TYPE_CHECKING:
    from everyagent.references.model import Stale
    from everyagent.sync.tree.stores import Store

_HISTORY_DEPTH = (
    300  # Somebody waits for a commit, and what it breaks is recent. `doctor` looks further back.
)


def findings(scope: Scope, changes: Changes) -> list[Finding]:
    policy = as_table(scope.gate.references, Reported)
    if policy.mode == "off":
        return []
    try:
        found = _new_references(scope, changes)
    except (UserError, NotChecked) as error:
        return [Finding("references", level(policy.mode), str(error), checked=False)]
    return [
        Finding(
            "references",
            level(policy.mode) if stale.is_certain else "report",
            f"{stale.problem} {stale.remedy}",
            stale.path,
            stale.line,
        )
        for stale in found
        if scope.covers(policy, stale.path)
    ]


def _new_references(scope: Scope, changes: Changes) -> list[Stale]:
    removed_names = _removed_names(scope, changes)
    changed = {change.new.path for change in changes.files if texts.may_be_text(change.new.path)}
    if not (changes.deleted or removed_names or changed):
        return []
    from everyagent.references import precheck

    config = load(scope.root)
    changed = {path for path in changed if precheck.is_read_by_agents(scope.root, path, config)}
    if not (
        changed or precheck.is_any_named(scope.root, scope.revision, changes.deleted, removed_names, config)
    ):
        return []
    from everyagent.references import find, selection
    from everyagent.references.project_files import ProjectFiles

    with closing(ProjectFiles(_store(scope), _HISTORY_DEPTH)) as files:
        words = removed_names | precheck.words_for_deleted(changes.deleted, files.listing.files)
        paths = selection.text_paths(files.tree, files.listing.files, config)
        affected = [
            path for path in paths if path in changed or precheck.has_any(files.tree.data(path), words)
        ]
        found = find.stale_references(files, affected)
    old_paths = {change.new.path: change.old[0].path for change in changes.files if change.old}
    for parent in scope.parents:
        found = _without_those_of(scope.root, parent, found, old_paths) if found else []
    return found


def _store(scope: Scope) -> Store:
    from everyagent.sync.tree.git_snapshot import Snapshot
    from everyagent.sync.tree.stores import Disk

    return Disk(scope.root) if scope.on_disk else Snapshot(scope.root, scope.revision)


def _without_those_of(root: str, parent: str, found: list[Stale], old_paths: dict[str, str]) -> list[Stale]:
    """Drops the references that were stale in the parent commit already, also if their text has moved."""
    from everyagent.references import find
    from everyagent.references.project_files import ProjectFiles
    from everyagent.sync.tree.git_snapshot import Snapshot

    if not git.run(root, "rev-parse", "--quiet", "--verify", parent, ok=(0, 1)):
        return found
    with closing(ProjectFiles(Snapshot(root, parent), _HISTORY_DEPTH)) as files:
        before = find.stale_references(files, {old_paths.get(stale.path, stale.path) for stale in found})
    known = {(stale.path, stale.written) for stale in before}
    return [stale for stale in found if (old_paths.get(stale.path, stale.path), stale.written) not in known]


def _removed_names(scope: Scope, changes: Changes) -> set[str]:
    """Returns the tasks and the MCP servers that the change takes out of the files that define them."""
    names: set[str] = set()
    with closing(Reader(scope.root)) as reader:
        for change in changes.files:
            path = change.new.path
            readers = [runner.tasks for runner in runners.defined_in(path)]
            if path == CONFIG or path.endswith("mcp.json"):
                readers.append(runners.keys_of("mcp", "mcpServers", "servers"))
            for read in readers:
                for old in change.old:
                    names |= read(reader.read(old).data, path) - read(reader.read(change.new).data, path)
    return names - {runners.ANY}
