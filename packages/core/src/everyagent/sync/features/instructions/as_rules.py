"""Instruction text that only some hosts read by themselves. The other hosts get it as a rule.

That is a file that `AGENTS.md` imports, and a host's own file that a rule names with `include`.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from everyagent.formats.frontmatter import Document
from everyagent.sync.context import Context
from everyagent.sync.features.instructions import loading, source
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.lockfile.hashes import digest
from everyagent.sync.paths import INSTRUCTIONS


def imported_rules(context: Context) -> Iterator[Prompt]:
    """One rule for each imported file, for the hosts that do not follow `@` imports."""
    tree, done = context.tree, set[str | None]()
    sources = source.source_files(tree, context.config) if context.config.has("instructions") else []
    importers = [
        host.id for host in context.selected if host.instructions and host.instructions.follows_imports
    ]
    for path in sorted(sources, key=lambda path: path.count("/")):
        folder = posixpath.dirname(path)
        # A host that works in this folder has these already.
        done |= {tree.real(parent) for parent in source.with_parents(path)}
        for imported in source.imported_files(tree, path, source.own_text(tree, path)):
            if tree.real(imported) in done:
                continue
            if not folder:
                done.add(tree.real(imported))
            scope = {"paths": [f"{folder}/**"]} if folder else {}
            name = rule_name(f"{folder}/import/{imported}")
            document = Document(scope, source.own_text(tree, imported))
            yield _rule(context, name, imported, document, folder, importers=importers)


def with_included_text(context: Context, rule: Prompt) -> Prompt:
    """The rule, with the text of the file that its `include` names in place of its own."""
    tree, fields = context.tree, dict(rule.document.fields)
    path = posixpath.normpath(str(fields.pop("include")))
    folder = _folder_of(context, path)
    main = posixpath.join(folder, INSTRUCTIONS)
    parts = [source.extra_text(tree, path, main) if tree.is_shared(path) else ""]
    known = {tree.real(one) for one in [main, *source.imported_files(tree, main)]}
    for imported in source.imported_files(tree, path, parts[0]):
        if tree.real(imported) not in known:
            parts.append(source.as_text(tree.relinked(source.own_bytes(tree, imported), imported, path)))
    return _rule(context, rule.name, path, Document(fields, "\n\n".join(parts)), folder, only=rule.hosts)


def rule_name(path: str) -> str:
    return re.sub(r"[\W_]+", "-", path.removesuffix(".md")).strip("-").lower()


def _rule(
    context: Context,
    name: str,
    path: str,
    document: Document,
    folder: str,
    *,
    only: Sequence[str] = (),
    importers: Sequence[str] = (),
) -> Prompt:
    """A rule for the selected hosts that do not get the text of `path` anyway. That may be none of them."""
    body = document.body.strip()
    readers = tuple(
        host.id
        for host in context.selected
        if not body
        or host.id in importers
        or path in loading.loaded_files(context.tree, host, folder, context.is_hand_written)
    )
    audience = tuple(host for host in only or context.config.hosts if host not in readers)
    source_hash = digest(f"{document.fields}{body}".encode())
    return Prompt(
        "rules", name, path, source_hash, Document(document.fields, body), audience, {}, True, readers
    )


def _folder_of(context: Context, path: str) -> str:
    """The folder that a host's instruction file is about."""
    by_folder = source.host_files(context.tree, context.known)
    return next((folder for folder, paths in by_folder.items() if path in paths), "")
