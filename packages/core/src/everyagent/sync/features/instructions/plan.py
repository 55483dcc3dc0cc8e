"""Getting each `AGENTS.md` to each host: by nothing at all if it can, else by an import or a copy."""

import posixpath
from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.formats import blocks, frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Instructions
from everyagent.sync.context import Context
from everyagent.sync.features.instructions import loading, source
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.notes import Note
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.targets import Block, Delivery, File, Key, Planned, Source, from_setting
from everyagent.sync.tree.staging import Tree

_SKILL_DESCRIPTION = "This project's instructions. Load them before any work in the project."
_ONLY_IN_FOLDER = {
    "at launch": "read only when the host is started in that folder",
    "by setting": "read only if the user switches nested files on in the host",
}


class _FutureFiles:
    """Markdown files as they will be once the planned blocks are in them."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._blocks: dict[str | None, dict[str, str]] = {}

    def add(self, part: Planned) -> None:
        if isinstance(part, Block):
            self._blocks.setdefault(self._tree.real(part.path), {})[part.name] = part.text

    def blocks_in(self, path: str) -> dict[str, str]:
        return self._blocks.get(self._tree.real(path), {})

    def data(self, path: str) -> bytes:
        return source.with_blocks(self._tree.data(path), path, self.blocks_in(path))


def plan_instructions(context: Context, other_blocks: list[Block]) -> Iterator[Planned]:
    """`other_blocks` are the blocks that the rest of the plan puts into Markdown files."""
    future = _FutureFiles(context.tree)
    for block in other_blocks:
        future.add(block)
    sources = _future_sources(context, future)
    yield from (Source("instructions", path, path) for path in sources)
    hosts = [host for host in context.hosts("instructions") if host.instructions]
    # Imports are planned before copies, because an import that is added through a symlink ends up in
    # AGENTS.md itself, and so must be in its copies.
    for host in sorted(hosts, key=lambda host: not (host.instructions and host.instructions.mention)):
        for part in _plan_host(context, host, sources, future):
            future.add(part)
            yield part
        yield from _raise_size_limit(host, sources, future)
    if context.config.has("instructions"):
        for path in sources:
            yield from _update_originals(context, path, future)


def _future_sources(context: Context, future: _FutureFiles) -> list[str]:
    """A root `AGENTS.md` that holds only our blocks comes and goes with them."""
    tree = context.tree
    nested = [path for path in source.source_files(tree, context.config) if path != INSTRUCTIONS]
    is_private = tree.read(INSTRUCTIONS) and not tree.is_shared(INSTRUCTIONS)
    is_empty = tree.read(INSTRUCTIONS) and not tree.data(INSTRUCTIONS)
    if not is_private and (future.data(INSTRUCTIONS) or is_empty):
        return [INSTRUCTIONS, *nested]
    return nested


def _plan_host(context: Context, host: Host, sources: list[str], future: _FutureFiles) -> Iterator[Planned]:
    spec = host.instructions
    assert spec
    needs_bridge = _needs_bridge(context, spec)
    for path in sources:
        if "/" in path and spec.nested == "never":
            text = "not delivered: the host reads no nested instructions"
            yield Note("unsupported", host.id, "instructions", text, (path,))
            continue
        if "/" in path and spec.nested != "always":
            yield Note("only-in-folder", host.id, "instructions", _ONLY_IN_FOLDER[spec.nested], (path,))
        yield Delivery(host.id, "instructions", path)
        if needs_bridge and not _has_own_bridge(context, spec, path):
            yield _bridge(context, host.id, spec, path, future)
    if INSTRUCTIONS in sources and spec.outside_copy:
        yield from _copy_for_outside_readers(context, host, spec.outside_copy, future)
    if INSTRUCTIONS in sources and spec.merged_copy:
        yield from _merge_with_hiding_file(context, host.id, spec, future)


def _copy_for_outside_readers(
    context: Context, host: Host, path: str, future: _FutureFiles
) -> Iterator[File | Note]:
    """The host skips a copy only if it has the same bytes, so its links are not rewritten."""
    own = source.own_bytes(context.tree, INSTRUCTIONS)
    if not own.strip() or context.is_hand_written(path):
        return
    if twice := _would_read_twice(context, path):
        text = f"not copied to {path}, which some editors need, because {twice[0].name} would get it twice"
        yield Note("info", "", "instructions", text, (INSTRUCTIONS,))
        return
    data = future.data(INSTRUCTIONS)
    yield File(data, path=path, source=INSTRUCTIONS, source_hash=digest(own), host=host.id)


def _would_read_twice(context: Context, copy_path: str) -> list[Host]:
    """A host compares the texts with their imports filled in, and a copy's imports lead elsewhere."""
    has_imports = bool(source.imported_files(context.tree, INSTRUCTIONS))
    return [
        host
        for host in context.selected
        if (spec := host.instructions)
        and any(place.path == copy_path for place in host.rules)
        and (not spec.skips_same or (has_imports and spec.follows_imports))
    ]


def _needs_bridge(context: Context, spec: Instructions) -> bool:
    """Whether the host would not read `AGENTS.md` by itself."""
    if spec.copy:
        return any(map(context.is_hand_written, context.tree.named(*spec.own)))
    return bool(spec.skill or (spec.mention and not loading.is_configured(context.tree, spec)))


def _has_own_bridge(context: Context, spec: Instructions, path: str) -> bool:
    """Whether a file of the team's already gives the host this text: a link, a copy or an import."""
    tree = context.tree
    for own in (posixpath.join(posixpath.dirname(path), name) for name in spec.own):
        if tree.real(own) in context.originals_of(path):
            return True
        if context.is_hand_written(own) and _brings(tree, own, path):
            return True
    return False


def _brings(tree: Tree, own: str, path: str) -> bool:
    """Our own blocks in `own` do not count, since they are what is being planned."""
    wanted = source.statements(tree, [path])
    is_copy = bool(wanted) and wanted <= source.statements(tree, [own])
    same_files = [own, *source.imported_files(tree, own, source.own_text(tree, own))]
    return is_copy or tree.real(path) in map(tree.real, same_files)


def _bridge(context: Context, host_id: str, spec: Instructions, path: str, future: _FutureFiles) -> Planned:
    folder = posixpath.dirname(path)
    if spec.mention:
        return from_setting(replace(spec.mention, path=posixpath.join(folder, spec.mention.path)))
    if spec.skill:
        return _as_skill(posixpath.join(folder, spec.skill), future.data(path))
    return _copy(context, host_id, path, posixpath.join(folder, spec.copy), future)


def _copy(context: Context, host_id: str, path: str, copy_path: str, future: _FutureFiles) -> File | Block:
    """A whole file or, where the team has its own file of that name, a marked block in it."""
    data = context.tree.relinked(future.data(path), path, copy_path)
    source_hash = digest(source.own_bytes(context.tree, path))
    if not context.is_hand_written(copy_path):
        return File(data, path=copy_path, source=path, source_hash=source_hash, host=host_id)
    lines = blocks.without_markers(source.as_text(data)).rstrip("\n") + "\n"
    return Block("instructions", lines, path=copy_path, source=path, source_hash=source_hash, host=host_id)


def _as_skill(path: str, data: bytes) -> File:
    fields = {"name": posixpath.basename(posixpath.dirname(path)), "description": _SKILL_DESCRIPTION}
    body = blocks.without_markers(source.as_text(data)).strip()
    return File(frontmatter.write(b"", path, Document(fields, body)), path=path)


def _merge_with_hiding_file(
    context: Context, host_id: str, spec: Instructions, future: _FutureFiles
) -> Iterator[Planned]:
    """For a host that reads only one file, and would take another for `AGENTS.md`: one file with both."""
    tree = context.tree
    for hider in loading.hiding_files(spec, "", context.is_hand_written)[:1]:
        if tree.real(hider) in context.originals_of(INSTRUCTIONS) or _brings(tree, hider, INSTRUCTIONS):
            return
        copy = _copy(context, host_id, INSTRUCTIONS, spec.merged_copy, future)
        if isinstance(copy, File):
            hidden_text = source.as_text(tree.relinked(source.own_bytes(tree, hider), hider, copy.path))
            data = copy.data + b"\n" + blocks.without_markers(hidden_text).encode()
            copy = replace(copy, content=data, source=hider, source_hash=digest(data))
        yield copy


def _update_originals(context: Context, path: str, future: _FutureFiles) -> Iterator[File]:
    """Keeps the files that `AGENTS.md` was adopted from equal to it, our blocks included.

    Copilot and VS Code read such a file beside `AGENTS.md`, and skip it only if it has the same bytes.
    """
    tree = context.tree
    for entry in context.adopted.get(path, ()):
        own, data = source.own_bytes(tree, entry.path), future.data(path)
        as_source = tree.relinked(own, entry.path, path)
        if as_source != own and as_source == source.own_bytes(tree, path):
            data = source.with_blocks(own, entry.path, future.blocks_in(path))
        elif as_source != own:
            data = tree.relinked(data, path, entry.path)
        blob = tree.read(entry.path)
        executable = bool(blob and blob.executable)
        source_hash = digest(future.data(path))
        yield File(
            data, executable, path=entry.path, source=path, source_hash=source_hash, host=entry.adopted_from
        )


def _raise_size_limit(host: Host, sources: list[str], future: _FutureFiles) -> Iterator[Key]:
    """Sets the host's limit high enough for the instructions, where a project may set it."""
    budget = host.doctor.size_limit
    if not budget or not budget.paths or budget.paths[0].startswith(("~", "{")):
        return
    sizes = {path: len(future.data(path)) for path in sources}
    needed = max((sum(sizes.get(one, 0) for one in source.with_parents(path)) for path in sources), default=0)
    if needed > budget.size:
        limit = 2 ** needed.bit_length()  # with room to spare, so that few edits change it
        yield Key((budget.key,), limit, is_default=True, path=budget.paths[0])
