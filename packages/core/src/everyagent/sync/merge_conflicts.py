"""Resolving merge conflicts that concern only our own parts of a file. The next plan rewrites those parts."""

import re

from everyagent.support.errors import UserError
from everyagent.sync.baseline import Baseline
from everyagent.sync.lockfile.entries import CreatedContainer, Entry, Identity, PartEntry
from everyagent.sync.parts import digest_of, open_parts
from everyagent.sync.tree.large_files import LargeContent
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

_START_MARKER = b"<" * 7 + b" "
# One side of a conflict. It stops at any marker. Otherwise each conflict that is never closed would be
# searched to the end of the file, which takes quadratic time.
_SIDE = rb"(?>(?:(?!<{7} |\|{7}|={7}\r?\n|>{7} ).*\n)*)"
# Group 1 is our side and group 2 is theirs. The base, which git shows only on request, is skipped.
_CONFLICT = rb"(?m)^<{7} .*\n(%s)(?:\|{7}.*\n%s)?={7}\r?\n(%s)>{7} .*\n" % (_SIDE, _SIDE, _SIDE)


def resolve(tree: Tree, baseline: Baseline) -> None:
    """Stages our side of each conflicted file whose two sides differ only in what the lockfile lists."""
    entries = baseline.entries
    hashes = {entry.hash for entry in entries if isinstance(entry, PartEntry)}
    for path in {entry.path for entry in entries if isinstance(entry, PartEntry | CreatedContainer)}:
        blob = tree.read(path)
        if not blob or _is_as_written(blob, hashes) or _START_MARKER not in blob.data:
            continue
        ours = Blob(re.sub(_CONFLICT, rb"\1", blob.data), blob.executable)
        theirs = Blob(re.sub(_CONFLICT, rb"\2", blob.data), blob.executable)
        file_entries = [entry for entry in entries if entry.path == path]
        if ours != theirs and _differ_only_in(file_entries, baseline.merged, ours, theirs):
            tree.stage(path, ours)


def _is_as_written(blob: Blob, hashes: set[str]) -> bool:
    """This saves reading a large copy."""
    return isinstance(blob.content, LargeContent) and blob.digest in hashes


def _differ_only_in(entries: list[Entry], merged: frozenset[Identity], ours: Blob, theirs: Blob) -> bool:
    try:
        return _without_parts(entries, merged, ours) == _without_parts(entries, merged, theirs)
    except UserError:
        return False


def _without_parts(entries: list[Entry], merged: frozenset[Identity], blob: Blob | None) -> Blob | None:
    """Returns the file without those of our parts that are still as we wrote them, or as git merged them."""
    containers = {entry.key: entry for entry in entries if isinstance(entry, CreatedContainer)}
    for entry in entries:
        if not isinstance(entry, PartEntry):
            continue
        parts = open_parts(entry, blob, dict(containers))
        actual = parts.get(entry)
        if actual is not None and (digest_of(actual) == entry.hash or entry.identity in merged):
            parts.drop(entry)
            blob = parts.result()
    return blob
