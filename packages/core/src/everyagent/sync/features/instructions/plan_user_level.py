"""Planning a person's own `AGENTS.md`, which becomes a marked block in each host's user-level file."""

from collections.abc import Iterator

from everyagent.formats import blocks, text
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.notes import Note
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.placement import Choice, Request
from everyagent.sync.targets import Block, Body, Planned, Source
from everyagent.sync.tree.staging import Tree


def plan_personal_instructions(context: Context) -> Iterator[Planned]:
    tree = context.tree
    data = _own_text(tree, INSTRUCTIONS)
    if not data.strip() or not context.config.has("instructions"):
        return
    yield Source("instructions", INSTRUCTIONS, INSTRUCTIONS)
    originals = tuple(placement.originals(context, "instructions", INSTRUCTIONS, lambda place: place.path))
    # The request names the source's real path, because a host's file may be a link to it.
    placed = placement.place(
        context, Request("instructions", INSTRUCTIONS, (), originals, tree.real(INSTRUCTIONS) or "")
    )
    yield from placement.report(placed, "instructions", INSTRUCTIONS)
    lines = text.decode(data, INSTRUCTIONS).replace("\r\n", "\n").rstrip("\n") + "\n"
    source_hash = digest(data)
    for choice in placed.choices:
        path, host_id = choice.place.path, choice.host.id
        if any(path == original.place.path for original in originals):
            yield Body(data, path=path, source=INSTRUCTIONS, source_hash=source_hash, host=host_id)
            continue
        users_text = _own_text(tree, path)
        if digest(users_text) == source_hash:
            continue
        yield Block(
            "instructions", lines, path=path, source=INSTRUCTIONS, source_hash=source_hash, host=host_id
        )
        if not users_text:
            yield from _notes_on_hidden_files(tree, choice, source_hash)


def _notes_on_hidden_files(tree: Tree, choice: Choice, source_hash: str) -> Iterator[Note]:
    """A host that has no file of its own may read another host's. Once we create its own, it stops."""
    for place in choice.host.places("instructions"):
        if place.use != "overhear":
            continue
        hidden_text = _own_text(tree, place.path)
        if hidden_text and digest(hidden_text) != source_hash:
            message = f"now that {choice.place.path} exists, the host no longer reads {place.path}"
            yield Note("info", choice.host.id, "instructions", message)


def _own_text(tree: Tree, path: str) -> bytes:
    return blocks.strip(tree.data(path), path)
