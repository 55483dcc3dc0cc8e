"""Which instruction files a host loads, and so how often a text reaches it."""

import posixpath
from collections.abc import Callable

from everyagent.formats import paragraphs, structured
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Instructions
from everyagent.sync.features.instructions.source import as_text, imported_files, statements
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.tree.staging import Tree

Exists = Callable[[str], object]


def loaded_files(tree: Tree, host: Host, folder: str, exists: Exists) -> list[str]:
    """The files that the host loads for `folder`, without their imports.

    `exists` says which files count: those that the whole team has, or all on this machine.
    """
    spec = host.instructions
    if not spec:
        return []

    def present(*names: str) -> list[str]:
        return [path for name in names if exists(path := posixpath.join(folder, name))]

    main = hiding_files(spec, folder, exists)
    if not main and _reads_agents_md(tree, spec, exists, folder):
        main = present(INSTRUCTIONS, *spec.fallbacks)
    scope = "nested" if folder else "root"
    others = [*spec.own, *(name for name, where in spec.overhears.items() if where in (scope, "both"))]
    if not folder:
        others += [place.path for place in host.rules if place.name and place.use == "read"]
    others = [name for name in others if name not in spec.hidden_by]
    return list(dict.fromkeys([*main[:1], *present(*others)]))


def hiding_files(spec: Instructions, folder: str, exists: Exists) -> list[str]:
    """The files that the host reads in place of the `AGENTS.md` in `folder`."""
    # A host that gets a copy of ours has files of its own in any folder, which it loads with that folder.
    if folder and spec.nested != "at launch" and not spec.copy:
        return []
    return [path for name in spec.hidden_by if exists(path := posixpath.join(folder, name))]


def is_configured(tree: Tree, spec: Instructions) -> bool:
    """Whether a setting of the team's makes the host read `AGENTS.md`, which it otherwise would not."""
    setting = spec.unless
    if not setting or not tree.is_shared(setting.path):
        return False
    found = structured.lookup(tree.table(setting.path), setting.key)
    return setting.value in (found if isinstance(found, list) else [found])


def _reads_agents_md(tree: Tree, spec: Instructions, exists: Exists, folder: str) -> bool:
    if spec.copy:  # One of its own files, here or in the root, ends the fallback to AGENTS.md.
        names = (*spec.own, *spec.hidden_by)
        return not any(exists(posixpath.join(top, name)) for top in ("", folder) for name in names)
    needs_import = spec.mention and spec.mention.how == "block"
    return not needs_import or is_configured(tree, spec)


def carriers(tree: Tree, host: Host, folder: str, path: str, exists: Exists) -> list[str]:
    """The loaded files that bring the whole text of `path` to the host. Two of them make it arrive twice."""
    spec = host.instructions
    if not spec:
        return []
    found: dict[object, str] = {}
    for loaded in loaded_files(tree, host, folder, exists):
        follows = spec.follows_imports and follows_imports_in(spec, loaded, folder)
        imported = imported_files(tree, loaded) if follows else []
        if contains(tree, loaded, path):
            found.setdefault(identity(tree, spec, loaded, folder), loaded)
        elif tree.real(path) in map(tree.real, imported):
            # Claude Code loads each file once, however many files name it.
            found.setdefault(tree.real(path) if spec.copy else identity(tree, spec, loaded, folder), loaded)
    return list(found.values())


def contains(tree: Tree, holder: str, path: str) -> bool:
    """Whether `holder` says all that `path` does: as a link to it, as a copy, or among other text."""
    if tree.real(holder) == tree.real(path):
        return True
    wanted = statements(tree, [path])
    return bool(wanted) and wanted <= paragraphs.statements(as_text(tree.data(holder)))


def follows_imports_in(spec: Instructions, path: str, folder: str) -> bool:
    return path in (posixpath.join(folder, name) for name in (INSTRUCTIONS, *spec.own, *spec.hidden_by))


def identity(tree: Tree, spec: Instructions, path: str, folder: str) -> object:
    """The host loads only one of the files that have the same identity."""
    if spec.skips_same and not folder:
        return tree.data(path)
    return path if spec.repeats_links else tree.real(path)
