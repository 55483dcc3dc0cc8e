"""Carrying a hand edit of a generated copy back to its source."""

import posixpath
from typing import cast

from msgspec.structs import replace

from everyagent.formats import blocks, frontmatter
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import DocumentPlace
from everyagent.support.errors import UserError
from everyagent.sync import edit_config, engine, level
from everyagent.sync.features.instructions.plan import imports_moved
from everyagent.sync.features.mcp import translate as mcp_translate
from everyagent.sync.features.mcp.credentials import literal_token
from everyagent.sync.features.prompts import translate as prompts_translate
from everyagent.sync.features.prompts.source import normalised
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile import UNSEEN, Entry
from everyagent.sync.parts import content_of, digest_of, entry_for, shown
from everyagent.sync.paths import SERVER, feature_of
from everyagent.sync.reconcile import HandEdit
from everyagent.sync.targets import Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob


def stage(tree: Tree, edits: list[HandEdit], entries: list[Entry]) -> list[Entry]:
    """Stages the sources, and returns `entries` with the edits accepted."""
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
        accepted[edit.entry.slot] = replace(edit.entry, hash=digest_of(edit.actual), basis=UNSEEN)
    return [*(entry for entry in entries if entry.slot not in accepted), *accepted.values()]


def _carry(tree: Tree, edit: HandEdit) -> None:
    target = edit.wanted
    if not target or not target.host or not target.source:
        raise Untranslatable("it has no one source")
    if (edit.entry.basis or edit.entry.hash) != (target.basis or entry_for(target).hash):
        raise Untranslatable(f"{target.source} has changed too")
    feature = feature_of(target.source)
    if feature == "mcp":
        _carry_server(tree, edit, target)
    elif feature == "permissions":
        raise Untranslatable("a permission is changed only in the config")
    elif feature == "skills":
        tree.stage(target.source, edit.actual)
    elif feature == "instructions":
        data = blocks.write(
            shown(edit.actual), target.path, blocks.read(tree.data(target.source), target.source)
        )
        folders = posixpath.dirname(target.path), posixpath.dirname(target.source)
        tree.stage(
            target.source, Blob(data if level.is_personal(tree) else imports_moved(data, tree, *folders))
        )
    else:
        _carry_text(tree, edit, target)


def _carry_server(tree: Tree, edit: HandEdit, target: Target) -> None:
    name = target.source.removeprefix(SERVER)
    place = next(spot for spot in level.host(tree, target.host).mcp if spot.path == target.path)
    written, edited = (
        mcp_translate.from_host(entry, target.host, place) for entry in (content_of(target), edit.actual)
    )
    if (advice := literal_token(edited)) and advice != literal_token(written):
        raise Untranslatable(f"the config is committed, and {advice}")
    before, after, source = map(
        edit_config.server_table, (written, edited, engine.read_config(tree).mcp[name])
    )
    edit_config.as_user(
        tree, lambda table: edit_config.with_servers(table, {name: _merged(source, before, after)})
    )


def _carry_text(tree: Tree, edit: HandEdit, target: Target) -> None:
    feature = feature_of(target.source)
    places = cast(tuple[DocumentPlace, ...], level.host(tree, target.host).places(feature))
    place = next(spot for spot in places if prompts_translate.name_in(spot, target.path))
    before, after = (
        prompts_translate.from_host(feature, shown(content), target.path, target.host, place)
        for content in (content_of(target), edit.actual)
    )
    data = tree.data(target.source)
    source = frontmatter.read(data, target.source)
    same = normalised(feature, before.fields, target.path) == normalised(feature, after.fields, target.path)
    fields = (
        source.fields
        if same
        else _merged(normalised(feature, source.fields, target.source), before.fields, after.fields)
    )
    body = source.body if before.body == after.body else after.body
    tree.stage(target.source, Blob(frontmatter.write(data, target.source, Document(fields, body))))


def _merged(source: Table, before: Table, after: Table) -> Table:
    """`source` with only what the edit changed, so that what this host cannot show stays."""
    merged = dict(source)
    for key in (key for key in before | after if before.get(key) != after.get(key)):
        tables = [table.get(key, {}) for table in (source, before, after)]
        value = _merged(*tables) if all(isinstance(table, dict) for table in tables) else after.get(key)
        merged[key] = value
    return {key: value for key, value in merged.items() if value not in (None, {})}
