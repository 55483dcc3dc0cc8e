"""Carrying a hand edit of a generated copy back to its source."""

import posixpath
from typing import cast

from msgspec.structs import replace

from everyagent.formats import blocks, frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import PromptPlace
from everyagent.support.errors import UserError
from everyagent.sync import edit_config, engine
from everyagent.sync.engine import Outcome
from everyagent.sync.features.mcp import translate as mcp_translate
from everyagent.sync.features.mcp.credentials import literal_token
from everyagent.sync.features.prompts import translate as prompts_translate
from everyagent.sync.features.prompts.source import normalised
from everyagent.sync.features.skills import source as skills_source
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.entries import HASH_PENDING, FileEntry
from everyagent.sync.lockfile.shared_and_local import read_lockfiles
from everyagent.sync.parts import as_bytes, content_of, digest_of, entry_for
from everyagent.sync.paths import INSTRUCTIONS, SERVER_PREFIX, feature_of
from everyagent.sync.reconcile import HandEdit
from everyagent.sync.targets import Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob


def stage(tree: Tree, edits: list[HandEdit]) -> Outcome:
    """Stages the edits in their sources, and then the `sync` that passes them on."""
    accepted, first_edits = {}, dict[str, HandEdit]()
    for edit in edits:
        first = first_edits.setdefault(edit.entry.source, edit)
        try:
            if first is edit:
                _carry(tree, edit)
            elif first.actual != edit.actual:
                raise Untranslatable(f"{first.entry.path}, from the same source, was edited too")
        except Untranslatable as reason:
            remedy = "Make the edit in the source, then run `everyagent sync --force`."
            raise UserError(f"The edit in {edit.entry.path} cannot be pulled: {reason}. {remedy}") from None
        # The user's wording stays, except in a file that has to be the same as its AGENTS.md.
        source_hash = "" if is_main_file_edit(edit) else HASH_PENDING
        accepted[edit.entry.identity] = replace(
            edit.entry, hash=digest_of(edit.actual), source_hash=source_hash
        )
    others = [entry for entry in read_lockfiles(tree).entries if entry.identity not in accepted]
    return engine.stage(tree, [*others, *accepted.values()])


def is_main_file_edit(edit: HandEdit) -> bool:
    """Whether the team has edited the file that `AGENTS.md` was made from, as it always has.

    Such an edit is pulled without being asked for, unless `AGENTS.md` has changed too.
    """
    entry, target = edit.entry, edit.wanted
    is_original = (
        isinstance(entry, FileEntry)
        and entry.adopted_from
        and posixpath.basename(entry.source) == INSTRUCTIONS
    )
    return bool(is_original and target and not _source_changed(edit, target))


def _source_changed(edit: HandEdit, target: Target) -> bool:
    return edit.entry.source_version != entry_for(target).source_version


def _carry(tree: Tree, edit: HandEdit) -> None:
    target = edit.wanted
    if not target or not target.host or not target.source:
        raise Untranslatable("it has no one source")
    if _source_changed(edit, target):
        raise Untranslatable(f"{target.source} has changed too")
    feature = feature_of(target.source)
    if feature == "mcp":
        _carry_server(tree, edit, target)
    elif feature == "permissions":
        raise Untranslatable("a permission is changed only in the config")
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


def _carry_server(tree: Tree, edit: HandEdit, target: Target) -> None:
    name = target.source.removeprefix(SERVER_PREFIX)
    place = next(place for place in tree.catalog.find(target.host).mcp if place.path == target.path)
    written = mcp_translate.from_host(content_of(target), target.host, place)
    edited = mcp_translate.from_host(edit.actual, target.host, place)
    if (advice := literal_token(edited)) and advice != literal_token(written):
        raise Untranslatable(f"the config is committed, and {advice}")
    source, before, after = map(
        edit_config.server_table, (engine.read_config(tree).mcp[name], written, edited)
    )
    edit_config.edit(
        tree, lambda table: edit_config.with_servers(table, {name: _merged(source, before, after)})
    )


def _carry_prompt(tree: Tree, edit: HandEdit, target: Target) -> None:
    feature = feature_of(target.source)
    places = cast(tuple[PromptPlace, ...], tree.catalog.find(target.host).places(feature))
    place = next((place for place in places if prompts_translate.name_in(place, target.path)), places[0])

    def as_source(content: Blob) -> Document:
        data = tree.relinked(as_bytes(content), target.path, target.source)
        return prompts_translate.from_host(data, target.path, target.host, place)

    before, after = as_source(content_of(target)), as_source(edit.actual)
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
