"""Taking out what we added, and nothing else."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from everyagent import project
from everyagent.config.schema import FEATURES, Config
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.support.errors import UserError
from everyagent.sync import edit_config, engine
from everyagent.sync.baseline import Baseline, read_baseline
from everyagent.sync.engine import Outcome
from everyagent.sync.inherited import state as inherited
from everyagent.sync.levels import effective_config, level_of, read_config
from everyagent.sync.lockfile.entries import (
    CreatedSource,
    Entry,
    FileEntry,
    KeyEntry,
    PartEntry,
    ReadOnlyOriginal,
    SavedOriginal,
)
from everyagent.sync.lockfile.shared_and_local import stage_removal
from everyagent.sync.notes import Note
from everyagent.sync.parts import digest_of, open_parts
from everyagent.sync.paths import (
    ORIGINALS,
    config_sources,
    feature_of,
    path_before_saving,
    saved_file_path,
    saved_key_path,
)
from everyagent.sync.plan import Plan
from everyagent.sync.reconcile import Policy, Reconciler
from everyagent.sync.targets import Key
from everyagent.sync.tree.staging import Tree

# The entries that can stand for the user's original of a source.
_Original = PartEntry | SavedOriginal | ReadOnlyOriginal


def remove_hosts(tree: Tree, host_ids: Iterable[str]) -> Outcome:
    def without_them(table: Table) -> Table:
        table["hosts"] = sorted({*tree.catalog.ids_in(table.get("hosts", ()))} - {*host_ids})
        # A person's setup goes to every installed host, so there a host must be switched off.
        if not level_of(tree).is_project:
            for host_id in host_ids:
                table.setdefault("host", {}).setdefault(host_id, {})["without"] = list(FEATURES)
        return table

    selected = effective_config(tree).hosts
    before = read_baseline(tree)
    entries = edit_config.edit_and_record(tree, before.entries, without_them)
    outcome = engine.stage(tree, before.with_entries(entries), keep=lambda edit: edit.wanted is not None)
    unselected = [
        Note("info", "", "", "it was not selected", (one,)) for one in host_ids if one not in selected
    ]
    return replace(outcome, notes=[*outcome.notes, *unselected])


def remove_everything(tree: Tree) -> Outcome:
    """It makes no plan of the working tree, so it works with broken sources too."""
    before = read_baseline(tree)
    _delete_rewritten_originals(tree, before)
    policy = Policy(lambda _: "leave", partial(before.lockfiles.is_untrusted, tree), recall=before.recall)
    done = Reconciler(tree, before.entries, policy)
    done.run([])
    inherited.stage_removal(tree)
    _restore_keys(tree, before)
    _restore_files(tree)
    notes = list(_delete_adopted_sources(tree, before.entries))
    _restore_files(tree)  # A source that replaced one of the user's has only now made way for it.
    text = "kept, because another file has its old place"
    notes += [Note("kept", "", "", text, (path,)) for path in tree.under(ORIGINALS)]
    state_files = engine.backups_of(tree, done.backups) | stage_removal(tree, before.lockfiles)
    return Outcome(tree, Config(), Plan(), [], done.edits, notes, done.sources, state_files)


def _delete_rewritten_originals(tree: Tree, before: Baseline) -> None:
    """Deletes the unedited files that `init` rewrote, so that their saved originals can be restored."""
    for entry in before.entries:
        if (
            isinstance(entry, FileEntry)
            and entry.is_adopted_original
            and tree.read(saved_file_path(entry.path))
        ):
            blob = tree.read(entry.path)
            if blob and digest_of(blob) == entry.hash and not before.lockfiles.is_untrusted(tree, entry):
                tree.stage(entry.path, None)


def _restore_files(tree: Tree) -> None:
    """Moves the files in `.everyagent/originals` back, where their old place is free."""
    for saved in tree.under(ORIGINALS):
        path = path_before_saving(saved)
        if path and tree.real(path) and not tree.read(path):
            tree.stage(path, tree.read(saved))
            tree.stage(saved, None)


def _restore_keys(tree: Tree, before: Baseline) -> None:
    """Puts back each server that lost a conflict, unless its replacement was edited since."""
    written = {(entry.path, entry.key): entry for entry in before.entries if isinstance(entry, KeyEntry)}
    for entry in before.entries:
        if not isinstance(entry, SavedOriginal):
            continue
        saved, ours = saved_key_path(entry.path, entry.key), written.get((entry.path, entry.key))
        if not ours or not tree.table(saved) or before.lockfiles.is_untrusted(tree, entry):
            continue
        parts = open_parts(ours, tree.read(entry.path), {})
        if digest_of(parts.get(ours)) == ours.hash:
            parts.put(Key(entry.key, structured.read(tree.data(saved), saved), path=entry.path))
            tree.stage(entry.path, parts.result())
            tree.stage(saved, None)


def _delete_adopted_sources(tree: Tree, entries: list[Entry]) -> Iterator[Note]:
    """A source that `init` wrote goes only if nobody edited it, and its original is still there."""
    has_original = {
        entry.source for entry in entries if isinstance(entry, _Original) and _is_original_there(tree, entry)
    }
    for group, written in _adopted_sources(entries).items():
        paths = [group, *tree.under(group)]
        present = {path: blob.digest for path in paths if (blob := tree.read(path))}
        if present == written and all(_items_in(tree, path) <= has_original for path in written):
            for path in written:
                tree.stage(path, None)
        elif present:
            yield Note("kept", "", "", "kept: it holds work that is nowhere else", (group,))


def _adopted_sources(entries: list[Entry]) -> dict[str, dict[str, str]]:
    """The hashes of the files that `init` wrote, grouped by what goes as a whole: a file, or a skill."""
    groups: dict[str, dict[str, str]] = {}
    for entry in entries:
        if isinstance(entry, CreatedSource):
            is_skill = feature_of(entry.path) == "skills"
            group = "/".join(entry.path.split("/")[:3]) if is_skill else entry.path
            groups.setdefault(group, {})[entry.path] = entry.hash
    return groups


def _is_original_there(tree: Tree, entry: _Original) -> bool:
    if isinstance(entry, ReadOnlyOriginal):
        # In the settings, a hook's command has JSON's escapes, so only a plain part of it can be found.
        return _contains(tree, entry.path, max(re.findall(r"[\w./-]*", entry.keyword), key=len))
    if isinstance(entry, SavedOriginal):
        return _contains(tree, entry.path, entry.key[-1] if entry.key else "")
    if not entry.is_adopted_original:
        return False
    if isinstance(entry, KeyEntry):  # The tree parses the file only once, however many keys it has.
        return structured.lookup(tree.table(entry.path), entry.key) is not None
    return open_parts(entry, tree.read(entry.path), {}).get(entry) is not None


def _contains(tree: Tree, path: str, word: str) -> bool:
    blob = tree.read(path)
    return blob is not None and word.encode() in blob.data


def _items_in(tree: Tree, source: str) -> set[str]:
    """The sources that a file holds. The config holds many."""
    if source != project.CONFIG:
        return {source}
    try:
        return config_sources(read_config(tree))
    except UserError:
        return {source}
