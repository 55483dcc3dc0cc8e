"""Making an `AGENTS.md` from the instruction files that a team has for its hosts."""

import posixpath
from collections.abc import Iterator

from msgspec.structs import replace

from everyagent.formats import frontmatter, paragraphs
from everyagent.formats.frontmatter import Document
from everyagent.project import RULES
from everyagent.sync.adoption import other_tools
from everyagent.sync.adoption.results import (
    Adopted,
    Adoption,
    Result,
    claim,
    copy_to_originals,
    origin,
    write_source,
)
from everyagent.sync.features.instructions import source
from everyagent.sync.features.instructions.as_rules import rule_name
from everyagent.sync.lockfile.entries import Entry, PartEntry
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.tree.stores import Blob


def adopt_instructions(adoption: Adoption) -> Iterator[Result]:
    tree = adoption.tree
    from_tools = {} if adoption.choices.only_new else other_tools.instructions(tree)
    host_files = source.host_files(tree, adoption.hosts)
    for folder in sorted({*host_files, *from_tools}):
        if source.is_in_scope(tree, adoption.config, folder):
            paths = [path for path in host_files.get(folder, ()) if _is_usable(adoption, path)]
            main = posixpath.join(folder, INSTRUCTIONS)
            if folder in from_tools:
                yield from _from_tool(adoption, main, from_tools[folder])
            yield from _from_hosts(adoption, main, paths, is_generated=folder in from_tools)


def _is_usable(adoption: Adoption, path: str) -> bool:
    tree = adoption.tree
    is_ours = tree.real(path) in adoption.whole_files or path in adoption.adopted_from
    if is_ours or not adoption.is_wanted([adoption.owner_of(path)]):
        return False
    return bool(source.own_text(tree, path).strip()) and not source.reading_error(tree, path)


def _from_hosts(adoption: Adoption, main: str, paths: list[str], *, is_generated: bool) -> Iterator[Result]:
    tree = adoption.tree
    is_new = bool(paths) and _can_create(adoption, main)
    if is_new:
        first = _main_file(adoption, paths)
        yield Adopted("instructions", f"{first} (as {main})")
        yield _create(adoption, main, tree.relinked(source.own_bytes(tree, first), first, main))
    if not tree.is_shared(main):
        return
    if is_generated:
        paths = [*paths, *_ignored_output(adoption, main)]
    # Where AGENTS.md only points to another file, that file is the team's real instructions.
    shares_all = is_new or source.is_pointer(source.own_text(tree, main))
    seen = {tree.real(path) for path in [main, *source.imported_files(tree, main)]}
    shared_text: list[set[str]] = []
    for path in paths:
        if (real := tree.real(path)) is None or real in seen:
            continue
        seen.add(real)
        said, wanted = source.statements(tree, [path]), source.statements(tree, [main])
        if said == wanted or _is_exact_copy(adoption, path, main):
            yield _keep_equal(adoption, path, main)
        elif is_generated and said < wanted:
            yield from _make_equal(adoption, path, main)
        elif not tree.is_shared(path) or said in shared_text or not source.extra_text(tree, path, main):
            continue
        elif shares_all or path in adoption.choices.share or _is_for_rules(adoption, path):
            shared_text.append(said)
            yield from _share(adoption, path, posixpath.dirname(main))


def _main_file(adoption: Adoption, paths: list[str]) -> str:
    """The first that has instructions of its own, and does not just point to another."""
    tree = adoption.tree
    return next((path for path in paths if not source.is_pointer(source.own_text(tree, path))), paths[0])


def _can_create(adoption: Adoption, main: str) -> bool:
    """Not over a file of the user's. An `AGENTS.md` that holds only our blocks is no such file."""
    tree = adoption.tree
    if tree.real(main) != main or tree.is_folder(main):
        return False
    if tree.in_other_case(main):  # macOS and Windows could not check both out.
        return False
    if tree.read(main):
        return bool(tree.data(main)) and not source.own_bytes(tree, main)
    return "/" not in main or not tree.ignored([main])


def _create(adoption: Adoption, main: str, data: bytes) -> Entry:
    tree = adoption.tree
    tree.unignore(main)
    return write_source(tree, main, Blob(data))


def _is_exact_copy(adoption: Adoption, path: str, main: str) -> bool:
    tree = adoption.tree
    return tree.relinked(source.own_bytes(tree, path), path, main) == source.own_bytes(tree, main)


def _keep_equal(adoption: Adoption, path: str, main: str) -> PartEntry:
    """From now on the file follows `AGENTS.md`. One that is worded otherwise waits for its next change."""
    tree = adoption.tree
    entry = claim(tree.real(path) or path, tree.read(path), main, adoption.owner_of(path))
    return replace(entry, source_hash="") if _is_exact_copy(adoption, path, main) else entry


def _make_equal(adoption: Adoption, path: str, main: str) -> Iterator[Entry]:
    """Another tool wrote only a part of `AGENTS.md` into the file, and its host needs the rest too."""
    yield copy_to_originals(adoption.tree, adoption.tree.real(path) or path, main)
    yield replace(_keep_equal(adoption, path, main), source_hash="")


def _is_for_rules(adoption: Adoption, path: str) -> bool:
    """Files such as `.cursorrules` hold rules for any agent. A `CLAUDE.md` may be meant for one host."""
    return any(place.name and place.path == path for host in adoption.hosts for place in host.rules)


def _share(adoption: Adoption, path: str, folder: str) -> Iterator[Result]:
    """Adds a rule that includes the file, so that the team goes on editing it where it is."""
    rule = f"{RULES}/{rule_name(path)}.md"
    if adoption.tree.read(rule):
        rule = f"{RULES}/{rule_name(path)}-file.md"
    fields = {"include": path, "paths": [f"{folder}/**"]} if folder else {"include": path}
    data = frontmatter.write(b"", rule, Document(fields, f"Read and follow `{path}`."))
    yield Adopted("instructions", path)
    yield write_source(adoption.tree, rule, Blob(data))
    yield origin(path, rule)


def _from_tool(adoption: Adoption, main: str, texts: dict[str, str]) -> Iterator[Result]:
    """`texts` are the instructions of ruler or rulesync, by their source files."""
    tree = adoption.tree
    texts = {path: text for path, text in texts.items() if path not in adoption.adopted_from}
    relinked = {path: tree.relinked(text.encode(), path, main) for path, text in texts.items()}
    if texts and _can_create(adoption, main):
        yield _create(adoption, main, b"\n\n".join(relinked.values()) + b"\n")
    elif texts and tree.read(main):
        tree.unignore(main)  # It is the tool's output, and no personal file.
        yield origin(main, main)
    if not tree.is_shared(main):
        return
    for path in texts:
        missing = paragraphs.missing_from(source.statements(tree, [main]), relinked[path].decode())
        rule = f"{RULES}/{rule_name(path)}.md"
        if missing:  # The tool's output is older than its source.
            scope = {"paths": [f"{posixpath.dirname(main)}/**"]} if "/" in main else {}
            data = frontmatter.write(b"", rule, Document(scope, missing))
            yield write_source(tree, rule, Blob(tree.relinked(data, main, rule)))
        yield Adopted("instructions", path)
        yield origin(path, rule if missing else main)


def _ignored_output(adoption: Adoption, main: str) -> list[str]:
    """The hosts' files that ruler or rulesync has written beside `main`, and that git ignores."""
    tree = adoption.tree
    names = sorted({name for host in adoption.hosts for name in host.instruction_files})
    paths = [posixpath.join(posixpath.dirname(main), name) for name in names if ".local." not in name]
    return [path for path in paths if not tree.is_shared(path) and _is_usable(adoption, path)]
