"""Adopting a person's user-level instructions, if all their hosts have the same text."""

from collections.abc import Iterator

from everyagent.formats import blocks
from everyagent.support.record import Record
from everyagent.sync.adoption import private, results
from everyagent.sync.adoption.results import Adopted, Adoption, Result, Unshared
from everyagent.sync.lockfile.entries import HASH_PENDING, BodyEntry
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.tree.stores import Blob


class _Original(Record, frozen=True):
    host_id: str
    data: bytes  # Without our marked blocks.


def adopt_personal_instructions(adoption: Adoption) -> Iterator[Result]:
    tree = adoption.tree
    originals = _find_originals(adoption)
    for path, original in list(originals.items()):
        if reason := private.in_files(tree, {path: Blob(original.data)}):
            del originals[path]
            yield Unshared("instructions", INSTRUCTIONS, path, (original.host_id,), "not-portable", reason)
    if originals and not tree.read(INSTRUCTIONS):
        yield from _create_source(adoption, originals)
    source_hash = digest(tree.data(INSTRUCTIONS))
    for path, original in originals.items():
        if digest(original.data) == source_hash:
            yield BodyEntry(
                path,
                hash=source_hash,
                source=INSTRUCTIONS,
                source_hash=HASH_PENDING,
                adopted_from=original.host_id,
            )


def _find_originals(adoption: Adoption) -> dict[str, _Original]:
    """Returns the hosts' instruction files that the person wrote and that we have not adopted, by path."""
    tree = adoption.tree
    known = {tree.real(INSTRUCTIONS), *(entry.path for entry in adoption.entries)}
    originals = {}
    for host, place in results.places(adoption.hosts_with("instructions"), "instructions"):
        # A file that we would never create holds the host's own text, and not the user's.
        if place.use == "existing" or place.path in known:
            continue
        data = blocks.strip(tree.data(place.path), place.path)
        if data.strip():
            originals[place.path] = _Original(host.id, data)
    return originals


def _create_source(adoption: Adoption, originals: dict[str, _Original]) -> Iterator[Result]:
    """Writes `AGENTS.md` if the originals agree or the user prefers one. Otherwise reports the conflict."""
    preferred = [original for original in originals.values() if original.host_id in adoption.choices.prefer]
    versions = {digest(original.data): original.data for original in preferred[:1] or originals.values()}
    if len(versions) > 1:
        reason = f"conflict: it differs between {' and '.join(originals)}; each host keeps its own"
        for path, original in originals.items():
            yield Unshared("instructions", INSTRUCTIONS, path, (original.host_id,), "conflict", reason)
        return
    [data] = versions.values()
    yield Adopted("instructions", INSTRUCTIONS)
    yield results.write_source(adoption.tree, INSTRUCTIONS, Blob(data))
