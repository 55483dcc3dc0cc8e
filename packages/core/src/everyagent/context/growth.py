"""Telling when `init` or `sync` makes a host's start much larger. Most runs load nothing else for that."""

from everyagent.support.record import Record
from everyagent.sync.engine import Outcome
from everyagent.sync.tree.staging import Tree

MIN_BYTES = 8000
MIN_FACTOR = 1.5


class Growth(Record, frozen=True):
    host: str
    before: int  # In tokens.
    after: int


def of(outcome: Outcome) -> list[Growth]:
    tree = outcome.tree
    if not tree.store.is_repository or not _may_have_grown(tree):
        return []
    from everyagent.context import loads
    from everyagent.context.files import Files
    from everyagent.context.model import tokens, total

    found = []
    states = Files(tree.unstaged()), Files(tree)
    for host in map(tree.catalog.find, outcome.config.hosts):
        before, after = (total(loads.from_files(files, host)) for files in states)
        if after >= max(before + MIN_BYTES, before * MIN_FACTOR):
            found.append(Growth(host.id, tokens(before), tokens(after)))
    return found


def _may_have_grown(tree: Tree) -> bool:
    """A small change counts too if it may point a host to a large file: by an import, a link or a setting."""
    added = 0
    for path, blob in tree.changes().items():
        stored = tree.stored(path)
        added += (len(blob.content) if blob else 0) - (len(stored.content) if stored else 0)
        if path.startswith(".everyagent/") or ("/skills/" in path and not (blob and blob.is_link)):
            continue
        if not (stored and blob):
            return True
        if any(blob.data.count(sign) > stored.data.count(sign) for sign in (b"@", b".md")):
            return True
    return added >= MIN_BYTES
