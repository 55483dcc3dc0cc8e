"""`AGENTS.md`, nested ones too, by the thinnest bridge that gets it to each host once."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.formats import blocks, frontmatter, structured, text
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import Instructions
from everyagent.project import CONFIG
from everyagent.sync.context import Context
from everyagent.sync.lockfile import digest
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.targets import Block, Delivery, File, Note, Planned, Target, from_setting
from everyagent.sync.tree.staging import Tree

_IMPORT = re.compile(rb"```(?s:.*?)```|`[^`\n]*`|(?<![^\s\xbf])@([\w.][^\s,;)]*[\w])")
_SKILL_DESCRIPTION = "This project's instructions. Load them before any work in the project."
_NESTED_LIMITS = {
    "at launch": "read only when the host is started in that folder",
    "by setting": "read only if the user switches nested files on in the host",
    "never": "not delivered: the host reads no nested instructions",
}

Blocks = dict[str | None, dict[str, str]]  # by real path, the text of each planned block


def plan(context: Context, other_blocks: list[Block]) -> Iterator[Planned]:
    """`other_blocks` are the blocks that the rest of the plan puts into Markdown files."""
    planned: Blocks = {}

    def note_block(part: Planned) -> None:
        if isinstance(part, Block):
            planned.setdefault(context.tree.real(part.path), {})[part.name] = part.text

    for block in other_blocks:
        note_block(block)
    sources = _sources_to_be(context.tree, planned)
    specs = {host.id: host.instructions for host in context.hosts("instructions") if host.instructions}
    copies: list[Target] = []
    # Mentions first: through a symlink, one may reach a host that would otherwise need a copy.
    for host_id, spec in sorted(specs.items(), key=lambda pair: bool(pair[1].copy)):
        for part in _plan_host(context, host_id, spec, sources, planned):
            note_block(part)
            copies += [part] if isinstance(part, Target) and part.source else []
            yield part
    for host_id, spec in specs.items():
        for copy in copies:
            where = "nested" if "/" in copy.source else "root"
            name = copy.path.removeprefix(copy.source.removesuffix(INSTRUCTIONS))
            if spec.overhears.get(name) in (where, "both") and not _skips(context.tree, spec, copy, planned):
                problem = f"may arrive twice: this host also reads the copy that {copy.host} needs"
                yield Note(host_id, "instructions", problem, names=(copy.source,))


def _skips(tree: Tree, spec: Instructions, copy: Target, planned: Blocks) -> bool:
    """Whether the host leaves the copy out for having the very same text."""
    return (
        spec.skips_same and isinstance(copy, File) and copy.data == _with_blocks(tree, copy.source, planned)
    )


def source_files(tree: Tree) -> list[str]:
    """Not those inside hosts' folders, skills or another project."""
    others = tuple(path.removesuffix(CONFIG) for path in tree.named(CONFIG) if path != CONFIG)
    return [
        path for path in tree.named(INSTRUCTIONS) if "/." not in f"/{path}" and not path.startswith(others)
    ]


def _sources_to_be(tree: Tree, planned: Blocks) -> list[str]:
    """A file that holds only our blocks comes and goes with them."""
    sources, will_be = source_files(tree), _with_blocks(tree, INSTRUCTIONS, planned)
    if not tree.read(INSTRUCTIONS):
        return [INSTRUCTIONS] * bool(will_be) + sources
    return [path for path in sources if path != INSTRUCTIONS or will_be or not tree.data(path)]


def imports_moved(data: bytes, tree: Tree, old_folder: str, new_folder: str) -> bytes:
    """`@path` is relative to the file that holds it."""

    def moved(found: re.Match[bytes]) -> bytes:
        imported = posixpath.normpath(posixpath.join(old_folder, (found[1] or b"").decode()))
        if not found[1] or not tree.is_shared(imported):
            return found[0]
        return b"@" + posixpath.relpath(f"/{imported}", f"/{new_folder}").encode()

    return _IMPORT.sub(moved, data)


def _plan_host(
    context: Context, host_id: str, spec: Instructions, sources: list[str], planned: Blocks
) -> Iterator[Planned]:
    tree = context.tree
    hidden = spec.copy and any(_is_hand_written(context, path) for path in tree.named(*spec.own))
    bridged = bool(hidden or spec.skill or (spec.mention and not _is_configured(tree, spec)))
    for source in sources:
        folder = posixpath.dirname(source)
        if folder and spec.nested != "always":
            yield Note(host_id, "instructions", _NESTED_LIMITS[spec.nested], names=(source,))
            if spec.nested == "never":
                continue
        yield Delivery(host_id, "instructions", source)
        carriers = dict(_carriers(context, spec, source, planned))
        if bridged and not carriers:
            yield _bridge(context, host_id, spec, source, planned)
        for path in (path for path, by_import in carriers.items() if by_import and not bridged):
            yield Note(host_id, "instructions", f"arrives twice, because {path} imports it", names=(source,))
    for path in filter(tree.read, spec.hidden_by) if sources and not (spec.copy and bridged) else ():
        is_link = tree.real(path) == tree.real(INSTRUCTIONS)
        if not is_link and digest(tree.data(path)) != digest(_with_blocks(tree, INSTRUCTIONS, planned)):
            yield Note(host_id, "instructions", f"{path} hides {INSTRUCTIONS} from this host")


def _is_hand_written(context: Context, path: str) -> bool:
    return path not in context.generated and context.tree.is_shared(path)


def _is_configured(tree: Tree, spec: Instructions) -> bool:
    if not spec.unless or not tree.is_shared(spec.unless.path):
        return False
    found = structured.lookup(structured.read(tree.data(spec.unless.path), spec.unless.path), spec.unless.key)
    return spec.unless.value in (found if isinstance(found, list) else [found])


def _carriers(
    context: Context, spec: Instructions, source: str, planned: Blocks
) -> Iterator[tuple[str, bool]]:
    """The user's own files that already bring `source` to the host, and whether by an import."""
    tree, folder = context.tree, posixpath.dirname(source)
    for path in (posixpath.join(folder, name) for name in spec.own):
        if _is_hand_written(context, path):
            data = _with_blocks(tree, path, planned)
            names = (found[1].decode() for found in _IMPORT.finditer(data) if found[1])
            if source in (
                posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names
            ):
                yield path, True
            elif _is_copy(tree, path, source):
                yield path, False


def _is_copy(tree: Tree, path: str, source: str) -> bool:
    """Two files that hold nothing but our blocks are not alike."""
    own, wanted = _with_blocks(tree, path, {}), _with_blocks(tree, source, {})
    return digest(own) == digest(wanted) and (bool(own) or tree.real(path) == tree.real(source))


def _bridge(context: Context, host_id: str, spec: Instructions, source: str, planned: Blocks) -> Planned:
    tree, folder = context.tree, posixpath.dirname(source)
    if spec.mention:
        return from_setting(replace(spec.mention, path=posixpath.join(folder, spec.mention.path)))
    if spec.skill:
        return _as_skill(posixpath.join(folder, spec.skill), _with_blocks(tree, source, planned))
    path = posixpath.join(folder, spec.copy)
    data = imports_moved(_with_blocks(tree, source, planned), tree, folder, posixpath.dirname(path))
    basis = digest(_with_blocks(tree, source, {}))
    if not _is_hand_written(context, path):
        return File(data, path=path, source=source, basis=basis, host=host_id)
    lines = blocks.without_markers(data.decode("utf-8-sig").replace("\r\n", "\n"))
    return Block(
        "instructions", lines.rstrip("\n") + "\n", path=path, source=source, basis=basis, host=host_id
    )


def _as_skill(path: str, data: bytes) -> File:
    fields = {"name": posixpath.basename(posixpath.dirname(path)), "description": _SKILL_DESCRIPTION}
    body = blocks.without_markers(text.decode(data, INSTRUCTIONS).replace("\r\n", "\n")).strip()
    return File(frontmatter.write(b"", path, Document(fields, body)), path=path)


def _with_blocks(tree: Tree, path: str, planned: Blocks) -> bytes:
    """The file as it will be."""
    return blocks.write(blocks.write(tree.data(path), path, {}), path, planned.get(tree.real(path), {}))
