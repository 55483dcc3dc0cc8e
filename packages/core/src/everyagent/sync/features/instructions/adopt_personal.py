"""Adopting a person's user-level instructions, where all their hosts have the same."""

from collections.abc import Iterator

from everyagent.formats import blocks
from everyagent.sync.adoption import results
from everyagent.sync.adoption.results import Adopted, Adoption, Result, Unshared
from everyagent.sync.lockfile.entries import HASH_PENDING, BodyEntry
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.tree.stores import Blob


def adopt_personal_instructions(adoption: Adoption) -> Iterator[Result]:
    tree, hosts, owned = (
        adoption.tree,
        adoption.hosts_with("instructions"),
        {entry.path for entry in adoption.entries},
    )
    # A file that we never create is the host's own text, not the user's.
    places = [
        (host, spot.path) for host, spot in results.places(hosts, "instructions") if spot.use != "existing"
    ]
    written = {
        path: (host.id, data)
        for host, path in places
        if path not in owned and path != tree.real(INSTRUCTIONS)
        if (data := blocks.write(tree.data(path), path, {})).strip()
    }
    versions = {digest(data): data for _, data in written.values()}
    if preferred := [data for host_id, data in written.values() if host_id in adoption.choices.prefer]:
        versions = {digest(preferred[0]): preferred[0]}
    if not tree.read(INSTRUCTIONS) and len(versions) > 1:
        reason = f"conflict: it differs between {' and '.join(written)}; each host keeps its own"
        for path, (host_id, _) in written.items():
            yield Unshared("instructions", INSTRUCTIONS, path, (host_id,), "conflict", reason)
    elif not tree.read(INSTRUCTIONS) and versions:
        yield from (
            Adopted("instructions", INSTRUCTIONS),
            results.write_source(tree, INSTRUCTIONS, Blob(next(iter(versions.values())))),
        )
    for path, (host_id, data) in written.items():
        if digest(data) == digest(tree.data(INSTRUCTIONS)):
            yield BodyEntry(
                path, hash=digest(data), source=INSTRUCTIONS, source_hash=HASH_PENDING, adopted_from=host_id
            )
