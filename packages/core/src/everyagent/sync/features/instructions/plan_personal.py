"""A person's own `AGENTS.md`: a marked block in each host's user-level file."""

from collections.abc import Iterator

from everyagent.formats import blocks, text
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.notes import Note
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.placement import Request
from everyagent.sync.targets import Block, Body, Planned, Source


def plan_personal_instructions(context: Context) -> Iterator[Planned]:
    tree = context.tree
    data = blocks.write(tree.data(INSTRUCTIONS), INSTRUCTIONS, {})
    if not data.strip() or not context.config.has("instructions"):
        return
    yield Source("instructions", INSTRUCTIONS, INSTRUCTIONS)
    originals = tuple(placement.originals(context, "instructions", INSTRUCTIONS, lambda spot: spot.path))
    # A host's file may be a link to the source.
    placed = placement.place(context, Request("instructions", (), originals, tree.real(INSTRUCTIONS) or ""))
    yield from placement.report(placed, "instructions", INSTRUCTIONS)
    content, source_hash = (
        text.decode(data, INSTRUCTIONS).replace("\r\n", "\n").rstrip("\n") + "\n",
        digest(data),
    )
    for choice in placed.choices:
        path, host_id = choice.place.path, choice.host.id
        if any(path == original.place.path for original in originals):
            yield Body(data, path=path, source=INSTRUCTIONS, source_hash=source_hash, host=host_id)
        elif digest(theirs := blocks.write(tree.data(path), path, {})) != source_hash:
            yield Block(
                "instructions", content, path=path, source=INSTRUCTIONS, source_hash=source_hash, host=host_id
            )
            for fallback in (
                spot.path for spot in choice.host.places("instructions") if spot.use == "overhear"
            ):
                if not theirs and digest(blocks.write(tree.data(fallback), fallback, {})) not in (
                    source_hash,
                    digest(b""),
                ):
                    yield Note(
                        "info",
                        host_id,
                        "instructions",
                        f"now that {path} exists, the host no longer reads {fallback}",
                    )
