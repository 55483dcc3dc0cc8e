"""The inventory's view of instructions. It works out what each host loads from the files themselves."""

import posixpath
from collections.abc import Iterator

from everyagent.formats import paragraphs
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import counted
from everyagent.sync.adoption.results import Unshared
from everyagent.sync.engine import Outcome
from everyagent.sync.features.instructions import loading, source
from everyagent.sync.lockfile.entries import FileEntry
from everyagent.sync.notes import Code, Note
from everyagent.sync.paths import INSTRUCTIONS, SKILL_FILE


def doubles_and_hidden(outcome: Outcome) -> Iterator[Note]:
    """Names each `AGENTS.md` that a selected host would get twice, or not at all."""
    tree, exists = outcome.tree, _in_every_clone(outcome)
    for delivery in outcome.plan.deliveries:
        path, host = delivery.name, tree.catalog.find(delivery.host)
        is_main_file = delivery.feature == "instructions" and not delivery.places
        if not is_main_file or not host.instructions or host.instructions.skill:
            continue
        folder = posixpath.dirname(path)
        carriers = loading.carriers(tree, host, folder, path, exists)
        if len(carriers) > 1:
            text = f"arrives twice, because the host reads both {' and '.join(carriers)}"
            yield Note(
                "twice", host.id, "instructions", text.replace(f"{folder}/", "") if folder else text, (path,)
            )
        elif not carriers and source.statements(tree, [path]):
            hider = next(
                iter(loading.loaded_files(tree, host, folder, exists)), "A file that cannot be edited"
            )
            yield Note(
                "hidden", host.id, "instructions", f"{hider} hides {INSTRUCTIONS} from this host", (path,)
            )


def unshared_files(outcome: Outcome) -> Iterator[Unshared]:
    """The instruction files that say something which is in no source."""
    tree, hosts = outcome.tree, outcome.tree.catalog.every()
    known = {tree.real(one.path) for one in outcome.plan.sources}
    known |= {entry.path for entry in outcome.entries if isinstance(entry, FileEntry)}
    by_folder = source.host_files(tree, hosts)
    for path in filter(tree.is_shared, tree.named(INSTRUCTIONS)):
        if not any(path in paths for paths in by_folder.values()):
            by_folder.setdefault(posixpath.dirname(path), []).insert(0, path)
    by_folder.setdefault("", [])
    for folder, paths in by_folder.items():
        if source.in_other_project(tree, folder) or _is_in_skill(outcome, folder):
            continue
        if misnamed := tree.in_other_case(posixpath.join(folder, INSTRUCTIONS)):
            reason = f"not shared: on Linux, hosts find only the exact name {INSTRUCTIONS}"
            yield Unshared("instructions", misnamed, misnamed, (), "wrong-case", reason)
        for path in paths:
            if tree.real(path) not in known:
                known.add(tree.real(path))
                yield from _unshared(outcome, hosts, folder, path)
    if not outcome.config.has("rules"):
        yield from _unplanned_imports(outcome, hosts)


def _unshared(outcome: Outcome, hosts: list[Host], folder: str, path: str) -> Iterator[Unshared]:
    tree, main = outcome.tree, posixpath.join(folder, INSTRUCTIONS)
    is_in_scope = source.is_in_scope(tree, outcome.config, folder)
    has_main = (
        is_in_scope
        and tree.real(path) != tree.real(main)
        and tree.is_shared(main)
        and source.own_bytes(tree, main)
    )
    extra = source.extra_text(tree, path, main) if has_main else source.own_text(tree, path)
    if not paragraphs.statements(extra):
        return
    code: Code
    if not is_in_scope:
        code, reason = "excluded", "not shared: its folder is hidden, or is excluded in the config"
    elif error := source.reading_error(tree, path):
        code, reason = "not-portable" if has_main else "no-main-instructions", f"not adopted: {error}"
    elif has_main:
        size = f"{counted(paragraphs.count_lines(extra), 'line')} ({counted(len(extra.encode()), 'byte')})"
        code, reason = "host-instructions", f"not shared: it has {size} that {INSTRUCTIONS} does not"
    else:
        code = "not-adopted" if folder else "no-main-instructions"
        reason = f"the host gets no instructions, because there is no {INSTRUCTIONS} that git commits"
    exists = _in_every_clone(outcome)
    readers = tuple(host.id for host in hosts if loading.carriers(tree, host, folder, path, exists))
    yield Unshared("instructions", path, path, readers, code, reason)


def _unplanned_imports(outcome: Outcome, hosts: list[Host]) -> Iterator[Unshared]:
    followers = tuple(host.id for host in hosts if host.instructions and host.instructions.follows_imports)
    reason = "the host follows no imports, and rules, which would carry the text, are switched off"
    for main in source.source_files(outcome.tree, outcome.config):
        for path in source.imported_files(outcome.tree, main):
            yield Unshared("instructions", path, path, followers, "switched-off", reason)


def _in_every_clone(outcome: Outcome) -> loading.Exists:
    """A file counts if it is committed, or if `sync` makes it. One person's own files do not."""
    tree, ours = outcome.tree, {entry.path for entry in outcome.entries}
    return lambda path: tree.is_shared(path) or (tree.real(path) in ours and tree.read(path))


def _is_in_skill(outcome: Outcome, folder: str) -> bool:
    """An `AGENTS.md` in a skill's folder is a part of that skill."""
    while "/." in f"/{folder}":
        if outcome.tree.read(f"{folder}/{SKILL_FILE}"):
            return True
        folder = posixpath.dirname(folder)
    return False


def repeated_lines(outcome: Outcome, unshared: list[Unshared]) -> Iterator[Note]:
    """Names the lines that a host's own file shares with the `AGENTS.md` beside it."""
    tree = outcome.tree
    for piece in unshared:
        main = posixpath.join(posixpath.dirname(piece.path), INSTRUCTIONS)
        if piece.code != "host-instructions" or loading.contains(tree, piece.path, main):
            continue
        if lines := _lines(source.own_text(tree, piece.path)) & _lines(source.own_text(tree, main)):
            text = f"in both {main} and {piece.path}, so it arrives twice in a host that reads both"
            yield Note("info", "", "instructions", text, tuple(repr(line[:60]) for line in sorted(lines)))


def _lines(text: str) -> set[str]:
    """The lines that say something, and so no headings, rules or fences."""
    lines = map(str.strip, text.splitlines())
    return {line for line in lines if len(line) > 8 and not line.startswith(("#", "```", "|-", "---"))}
