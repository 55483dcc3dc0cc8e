"""The documents check: broken structure that a change brings in. Ordinary commits load no document."""

import os
from contextlib import closing

from everyagent.config.gate import Check, as_table
from everyagent.config.load import load
from everyagent.documents import files
from everyagent.gate.changes import Changes
from everyagent.gate.finding import level
from everyagent.gate.scope import Scope
from everyagent.project import RULES
from everyagent.support.finding import Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from everyagent.config.docs import Docs
    from everyagent.documents.index import Index
    from everyagent.documents.validation import Validator


def findings(scope: Scope, changes: Changes) -> list[Finding]:
    policy, config = as_table(scope.gate.documents, Check), load(scope.root)
    tops = [top for top in files.folders(config.docs.folders) if top != RULES]
    touched = {path for path in changes.paths() if files.is_document(path, tops)}
    # A deleted file may be the last that a pattern matched.
    may_orphan = changes.deleted and any(os.path.isdir(os.path.join(scope.root, top)) for top in tops)
    if policy.mode == "off" or not config.has("docs") or not (touched or may_orphan):
        return []
    return [
        Finding("documents", level(policy.mode), problem, path)
        for path, problem in _brought_in(scope, config.docs, touched, changes.deleted)
        if scope.covers(policy, path)
    ]


def _brought_in(scope: Scope, docs: "Docs", touched: set[str], deleted: list[str]) -> list[tuple[str, str]]:
    from everyagent.documents.index import Index
    from everyagent.documents.validation import on_disk
    from everyagent.support import git

    with Index(scope.root, docs.folders) as index:
        validator = on_disk(index, docs) if scope.on_disk else _in_git(index, docs, scope.revision)
        found = [
            (path, one)
            for path in validator.affected_by(touched, deleted)
            for one in validator.structure_problems(path)
        ]
        for parent in scope.parents if found and not scope.on_disk else ():
            if git.run(scope.root, "rev-parse", "--quiet", "--verify", parent, ok=(0, 1)):
                before = _in_git(index, docs, parent)
                found = [
                    (p, one)
                    for p, one in found
                    if p not in before.documents or one not in before.structure_problems(p)
                ]
    return found


def _in_git(index: "Index", docs: "Docs", revision: str | None) -> "Validator":
    """The index spares us parsing the files that are the same on disk."""
    from everyagent.documents.parsing import parse
    from everyagent.documents.validation import Validator
    from everyagent.gate.snapshot import unstaged
    from everyagent.sync.tree.git_snapshot import Snapshot

    differing = set(unstaged(index.root, revision)[0])
    same = {one.path: one for one in index.select("type != 'rule'") if one.path not in differing}
    tops = [top for top in index.folders if top != RULES]
    with closing(Snapshot(index.root, revision)) as snapshot:
        listed = snapshot.listing()
        paths = [path for path in listed if files.is_document(path, tops) and snapshot.kind(path) != "link"]
        return Validator([same.get(path) or parse(path, snapshot.data(path)) for path in paths], listed, docs)
