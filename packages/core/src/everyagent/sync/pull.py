"""Carrying a hand edit of a generated copy back to its source."""

import posixpath
from collections.abc import Iterable

from msgspec.structs import replace

from everyagent.config.schema import item_name
from everyagent.formats import blocks, frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.project import RULES
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync import as_source, edit_config
from everyagent.sync.adoption.conflicts import comparable
from everyagent.sync.engine import Outcome
from everyagent.sync.features.mcp.credentials import literal_token
from everyagent.sync.features.prompts import rules
from everyagent.sync.features.prompts.source import normalised
from everyagent.sync.features.skills import source as skills_source
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.inherited import state as inherited
from everyagent.sync.levels import read_config
from everyagent.sync.lockfile.entries import Entry
from everyagent.sync.notes import Note
from everyagent.sync.parts import as_bytes, content_of, digest_of, entry_for
from everyagent.sync.paths import INSTRUCTIONS, SERVER_PREFIX, feature_of, is_config_source
from everyagent.sync.reconcile import HandEdit
from everyagent.sync.source_names import file_of
from everyagent.sync.targets import File, Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

_EDITED_DIFFERENTLY = "another copy of the same source was edited differently"
# No source has this hash, so the plan rewrites the copy from the source that now has the edit.
_OUTDATED = "-"


class Pulled(Record, frozen=True):
    entries: list[Entry]  # With these, the next plan rewrites each edited copy from its source.
    refused: list[HandEdit]
    notes: list[Note]
    backups: set[str]


def stage(tree: Tree, outcome: Outcome, *, trust_copies: bool) -> Pulled:
    """Stages the outcome's hand edits in their sources."""
    before = tree.fork()
    pulled = Pulled([], [], [], set())
    for edit in outcome.edits:
        path, source = edit.entry.path, edit.entry.source
        try:
            if _has_no_source(edit):
                note = Note(
                    "restored", "", "", "restored, as it has no source to edit; a backup is kept", (path,)
                )
            else:
                _carry_if_safe(before, tree, edit, trust_copies)
                note = Note("carried", "", "", f"the edit is now in {file_of(source)}", (path,))
        except (Untranslatable, UserError) as error:
            reason = error.reason if isinstance(error, UserError) else str(error)
            pulled.refused.append(replace(edit, reason=reason))
            continue
        pulled.notes.append(note)
        pulled.backups.update((path, file_of(source)) if source else (path,))
        pulled.entries.append(
            replace(edit.entry, hash=digest_of(edit.actual), source_hash=_OUTDATED, meaning="")
        )
    edited = {entry.identity for entry in pulled.entries}
    pulled.entries.extend(entry for entry in outcome.entries if entry.identity not in edited)
    return pulled


def _has_no_source(edit: HandEdit) -> bool:
    """Whether the text is wholly generated, so that no source can take the edit."""
    is_index = edit.entry.source == RULES and edit.wanted and rules.is_index(_text(content_of(edit.wanted)))
    return not edit.entry.source or bool(is_index)


def _carry_if_safe(before: Tree, tree: Tree, edit: HandEdit, trust_copies: bool) -> None:
    """Tries the edit on the sources as they were `before` any other, and then stages it in `tree`."""
    target = edit.wanted
    if not target:
        raise Untranslatable("no host needs this copy any longer")
    alone = before.fork()
    _carry(alone, edit, target)
    changed = {path: blob for path, blob in alone.changes().items() if blob != before.read(path)}
    if not changed:
        return
    _refuse_inherited(before, target, changed)
    if not edit.entry.hash and not trust_copies:
        raise Untranslatable("git's history does not show which side changed; if it was this one, use --pull")
    if edit.entry.hash and edit.entry.source_version != entry_for(target).source_version:
        if all(_say_the_same(blob, before.read(path)) for path, blob in changed.items()):
            return  # Both sides got the same edit.
        raise Untranslatable(f"{target.source} has changed too")
    if tree.store.is_repository and tree.ignored([target.path]) and _adds_secret(edit, target):
        raise Untranslatable("git ignores this file, and the edit has a secret")
    if not is_config_source(target.source):
        _stage_once(before, tree, changed)
    elif _server(tree, target) == _server(before, target):  # The config holds many sources.
        _carry(tree, edit, target)
    elif _server(tree, target) != _server(alone, target):
        raise Untranslatable(_EDITED_DIFFERENTLY)


def _refuse_inherited(tree: Tree, target: Target, paths: Iterable[str]) -> None:
    origins = inherited.origins(tree)
    items = [inherited.item_at(tree, path) for path in paths]
    if target.source.startswith(SERVER_PREFIX):
        items.append(item_name("mcp", target.source.removeprefix(SERVER_PREFIX)))
    for item in items:
        if item in origins:
            raise Untranslatable(f"it comes from {origins[item]}. {inherited.how_to_own(item)}")


def _stage_once(before: Tree, tree: Tree, changed: dict[str, Blob | None]) -> None:
    for path, blob in changed.items():
        if tree.read(path) == before.read(path):
            tree.stage(path, blob)
        elif not _say_the_same(blob, tree.read(path)):
            raise Untranslatable(_EDITED_DIFFERENTLY)


def _server(tree: Tree, target: Target) -> object:
    return read_config(tree).mcp.get(target.source.removeprefix(SERVER_PREFIX))


def _say_the_same(one: Blob | None, other: Blob | None) -> bool:
    return comparable(_text(one)) == comparable(_text(other))


def _text(content: object) -> str:
    return as_bytes(content).decode(errors="surrogateescape").replace("\r\n", "\n")


def _adds_secret(edit: HandEdit, target: Target) -> bool:
    from everyagent.secrets import scan

    return len(scan.find(as_bytes(edit.actual))) > len(scan.find(as_bytes(content_of(target))))


def _carry(tree: Tree, edit: HandEdit, target: Target) -> None:
    if isinstance(target, File) and target.is_link:
        raise Untranslatable(f"it should be a link to the folder of {target.source}")
    feature = feature_of(target.source)
    if feature == "mcp":
        _carry_server(tree, edit, target)
    elif feature == "permissions":
        raise Untranslatable("that could widen a permission for every host")
    elif target.source == RULES:
        _carry_gathered_rules(tree, edit, target)
    elif feature == "skills":
        tree.stage(target.source, skills_source.relinked(tree, edit.actual, target.path, target.source))
    elif feature == "instructions":
        _carry_instructions(tree, edit, target)
    else:
        _carry_prompt(tree, edit, target)


def _carry_instructions(tree: Tree, edit: HandEdit, target: Target) -> None:
    if posixpath.basename(target.source) != INSTRUCTIONS:
        raise Untranslatable(f"it is not a plain copy of {target.source}")
    data = tree.relinked(as_bytes(edit.actual), target.path, target.source)
    our_blocks = blocks.read(tree.data(target.source), target.source)
    tree.stage(target.source, Blob(blocks.write(data, target.path, our_blocks)))


def _carry_gathered_rules(tree: Tree, edit: HandEdit, target: Target) -> None:
    before, after = rules.sections(_text(content_of(target))), rules.sections(_text(edit.actual))
    if before.keys() != after.keys():
        raise Untranslatable("it has other rules than the sources")
    for name in (name for name in before if before[name] != after[name]):
        path = f"{RULES}/{name}.md"
        source = frontmatter.read(tree.data(path), path)
        head, body, tail = before[name].partition(source.body.strip() or "\0")
        if not body or tail or not after[name].startswith(head):
            raise Untranslatable(f"it is not a plain copy of {path}")
        document = Document(source.fields, after[name].removeprefix(head))
        tree.stage(path, Blob(frontmatter.write(tree.data(path), path, document)))


def _carry_server(tree: Tree, edit: HandEdit, target: Target) -> None:
    name = target.source.removeprefix(SERVER_PREFIX)
    written, edited = (as_source.server(tree, target, one) for one in (content_of(target), edit.actual))
    if (advice := literal_token(edited)) and advice != literal_token(written):
        raise Untranslatable(f"the config is committed, and {advice}")
    source, before, after = map(edit_config.server_table, (read_config(tree).mcp[name], written, edited))
    edit_config.edit(
        tree, lambda table: edit_config.with_servers(table, {name: _merged(source, before, after)})
    )


def _carry_prompt(tree: Tree, edit: HandEdit, target: Target) -> None:
    feature = feature_of(target.source)
    before, after = (as_source.prompt(tree, target, one) for one in (content_of(target), edit.actual))
    data = tree.data(target.source)
    source = frontmatter.read(data, target.source)
    fields = source.fields
    if normalised(feature, before.fields, target.path) != normalised(feature, after.fields, target.path):
        fields = _merged(normalised(feature, source.fields, target.source), before.fields, after.fields)
    body = source.body if before.body == after.body else after.body
    tree.stage(target.source, Blob(frontmatter.write(data, target.source, Document(fields, body))))


def _merged(source: Table, before: Table, after: Table) -> Table:
    """Changes in `source` only what the edit changed, so that what this host cannot express stays."""
    merged = dict(source)
    for key in before | after:
        if before.get(key) != after.get(key):
            tables = [table.get(key, {}) for table in (source, before, after)]
            are_tables = all(isinstance(table, dict) for table in tables)
            merged[key] = _merged(*tables) if are_tables else after.get(key)
    return {key: value for key, value in merged.items() if value not in (None, {})}
