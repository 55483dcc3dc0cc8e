"""The documents check: structure that a change breaks. An ordinary commit loads no document."""

import os
from contextlib import closing
from typing import TYPE_CHECKING

from everyagent.config.gate import Check, as_table
from everyagent.config.load import load
from everyagent.documents import files
from everyagent.gate.changes import Changes
from everyagent.gate.finding import level
from everyagent.gate.scope import Scope
from everyagent.project import RULES
from everyagent.support import git
from everyagent.support.finding import Finding

if TYPE_CHECKING:
    from everyagent.config.docs import Docs
    from everyagent.documents.index import Index
    from everyagent.documents.validation import Validator


def findings(scope: Scope, changes: Changes) -> list[Finding]:
    policy, config = as_table(scope.gate.documents, Check), load(scope.root)
    if policy.mode == "off" or not config.has("docs"):
        return []
    folders = [folder for folder in files.folders(config.docs.folders) if folder != RULES]
    changed = {path for path in changes.paths() if files.is_document(path, folders)}
    has_documents = any(os.path.isdir(os.path.join(scope.root, folder)) for folder in folders)
    # Deleting any file can matter, because it may be the last one that a document's `paths` matched.
    if not changed and not (changes.deleted and has_documents):
        return []
    return [
        Finding("documents", level(policy.mode), problem, path)
        for path, problem in _new_problems(scope, config.docs, changed, changes.deleted)
        if scope.covers(policy, path)
    ]


def _new_problems(scope: Scope, docs: Docs, changed: set[str], deleted: list[str]) -> list[tuple[str, str]]:
    """Returns pairs of a path and a problem, without those that a parent commit had already."""
    from everyagent.documents.index import Index
    from everyagent.documents.validation import on_disk

    with Index(scope.root, docs.folders) as index:
        validator = on_disk(index, docs) if scope.on_disk else _validator_for(index, docs, scope.revision)
        problems = [
            (path, problem)
            for path in validator.affected_by(changed, deleted)
            for problem in validator.structure_problems(path)
        ]
        if scope.on_disk or not problems:
            return problems
        for parent in scope.parents:
            if git.run(scope.root, "rev-parse", "--quiet", "--verify", parent, ok=(0, 1)):
                old = _validator_for(index, docs, parent)
                problems = [(path, problem) for path, problem in problems if not _has(old, path, problem)]
    return problems


def _has(validator: Validator, path: str, problem: str) -> bool:
    return path in validator.documents and problem in validator.structure_problems(path)


def _validator_for(index: Index, docs: Docs, revision: str | None) -> Validator:
    """Loads the documents of a commit, or the staged ones. Only those that differ on disk are parsed."""
    from everyagent.documents.parsing import parse
    from everyagent.documents.validation import Validator
    from everyagent.gate.snapshot import edited
    from everyagent.sync.tree.git_snapshot import Snapshot

    differing = set(edited(index.root, revision))
    unchanged = {each.path: each for each in index.select("type != 'rule'") if each.path not in differing}
    folders = [folder for folder in index.folders if folder != RULES]
    with closing(Snapshot(index.root, revision)) as snapshot:
        all_paths = snapshot.listing()
        documents = [
            unchanged.get(path) or parse(path, snapshot.data(path))
            for path in all_paths
            if files.is_document(path, folders) and snapshot.kind(path) != "link"
        ]
        return Validator(documents, all_paths, docs)
