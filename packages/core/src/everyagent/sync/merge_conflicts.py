"""Settling merge conflicts that are only about our own parts of a file. The next plan writes those anew."""

import re

from everyagent.support.errors import UserError
from everyagent.sync.lockfile import RECORDS, Entry
from everyagent.sync.parts import digest_of, open_parts
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

_OPENING = b"<" * 7 + b" "
# No side runs past a marker, or an unclosed conflict would be searched to the file's end again and again.
_SIDE = rb"(?>(?:(?!<{7} |\|{7}|={7}\r?\n|>{7} ).*\n)*)"
_CONFLICT = rb"(?m)^<{7} .*\n(%s)(?:\|{7}.*\n%s)?={7}\r?\n(%s)>{7} .*\n" % (_SIDE, _SIDE, _SIDE)


def resolve(tree: Tree, entries: list[Entry]) -> None:
    ours = [entry for entry in entries if entry.kind not in RECORDS]
    for path in {entry.path for entry in ours}:
        blob = tree.read(path)
        if blob and _OPENING in blob.data:
            one, other = (
                Blob(re.sub(_CONFLICT, side, blob.data), blob.executable) for side in (rb"\1", rb"\2")
            )
            owned = [entry for entry in ours if entry.path == path]
            if one != other and _same_but_for(owned, one, other):
                tree.stage(path, one)


def _same_but_for(owned: list[Entry], one: Blob, other: Blob) -> bool:
    try:
        return _without(owned, one) == _without(owned, other)
    except UserError:
        return False


def _without(owned: list[Entry], blob: Blob | None) -> Blob | None:
    made = {entry.key: entry for entry in owned if entry.kind == "made"}
    for entry in (entry for entry in owned if entry.kind != "made"):
        parts = open_parts(
            entry.path, entry.kind, blob, dict(made), entry.key[:-1] if entry.kind == "block" else ()
        )
        if (actual := parts.get(entry)) is not None and digest_of(actual) == entry.hash:
            parts.drop(entry)
            blob = parts.result()
    return blob
