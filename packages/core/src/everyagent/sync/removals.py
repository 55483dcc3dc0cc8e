"""Leaving removed what somebody removed from one host: a server, permission, hook or adopted file.

The other hosts keep it, so the config gets a `skip` entry for that host. If no host is left, the source goes.
"""

from collections.abc import Iterator
from functools import partial

from everyagent.config.schema import item_name
from everyagent.formats.structured import Table
from everyagent.project import CONFIG
from everyagent.sync import edit_config
from everyagent.sync.adoption.results import Declared
from everyagent.sync.baseline import Baseline
from everyagent.sync.context import make_context
from everyagent.sync.features.hooks import originals as hook_originals
from everyagent.sync.inherited import state as inherited
from everyagent.sync.levels import effective_config, level_of
from everyagent.sync.lockfile.entries import (
    CreatedContainer,
    Entry,
    FileEntry,
    Identity,
    PartEntry,
    ReadOnlyOriginal,
)
from everyagent.sync.notes import Note
from everyagent.sync.parts import PartReader, entry_for
from everyagent.sync.paths import HOOK_PREFIX, feature_of, is_config_source
from everyagent.sync.plan import Plan, make_plan
from everyagent.sync.source_names import source_exists
from everyagent.sync.targets import Source
from everyagent.sync.tree.staging import Tree


def find(tree: Tree, baseline: Baseline) -> list[PartEntry]:
    """Returns the entries of the parts that were removed by hand."""
    parts, stored = PartReader(tree), tree.unstaged()
    created = {one.path for one in baseline.entries if isinstance(one, CreatedContainer) and not one.key}
    found = []
    for entry in baseline.entries:
        if not isinstance(entry, PartEntry) or not _stays_removed(entry, created, tree):
            continue
        actual = parts.hash_of(entry)
        # A permission with a new answer is another permission.
        is_gone = not actual or (feature_of(entry.source) == "permissions" and actual != entry.hash)
        is_known = entry.hash and entry.identity not in baseline.one_sided
        if is_gone and is_known and source_exists(stored, entry.source) and source_exists(tree, entry.source):
            found.append(entry)
    return found


def find_hooks(tree: Tree, baseline: Baseline) -> list[ReadOnlyOriginal]:
    """Returns the entries of the adopted hooks that have gone from the host's settings."""
    originals = (entry for entry in baseline.entries if isinstance(entry, ReadOnlyOriginal))
    return [
        entry
        for entry in originals
        if entry.source.startswith(HOOK_PREFIX) and source_exists(tree, entry.source)
        if not tree.parse_error(entry.path) and not hook_originals.is_still_there(tree, entry)
    ]


def stage_hooks(tree: Tree, removed: list[ReadOnlyOriginal], entries: list[Entry]) -> Iterator[Note]:
    """Our hook would otherwise run such a hook in place of the original. An edit adds to `entries`."""
    for entry in removed:
        source = Source("hooks", entry.source.removeprefix(HOOK_PREFIX), CONFIG, key=entry.source)
        if command := hook_originals.edited_command(tree, entry):
            edit_config.edit(
                tree,
                partial(edit_config.with_declared, [Declared(("hooks", source.name, "command"), command)]),
            )
            entries.append(ReadOnlyOriginal(entry.path, entry.source, command))
            yield Note("carried", "", "", f"the edit is now in {CONFIG}", (entry.path,))
            continue
        for host in make_context(tree, effective_config(tree), []).selected:
            if host.events and host.events.path == entry.path:
                _skip(tree, source, host.id, {})
        yield _report(tree, _plan(tree, entries), source, entries)


def _stays_removed(entry: PartEntry, created: set[str], tree: Tree) -> bool:
    """A file that only we ever wrote is simply written again."""
    if isinstance(entry, FileEntry):
        is_original = entry.is_adopted_original and feature_of(entry.source) != "instructions"
        return is_original and tree.real(entry.path) == entry.path
    if not is_config_source(entry.source) or not tree.real(entry.path):
        return False
    if not tree.read(entry.path):
        return entry.is_adopted_original or entry.path not in created
    return not tree.parse_error(entry.path)


def stage(tree: Tree, removed: list[PartEntry], entries: list[Entry]) -> Iterator[Note]:
    """Changes the config and the sources so that no plan asks for these parts. `entries` are the others."""
    sources = _plan(tree, entries).sources
    skipped: dict[Source, set[str]] = {}
    by_identity: dict[Identity, Source] = {}
    for entry in removed:
        source = next((one for one in sources if one.holds(entry.source)), None)
        if not source:
            continue
        if source.feature == "skills" and _has_main_file(tree, entry, source):
            tree.stage(entry.source, None)
            yield Note("carried", "", "", f"deleted, because {entry.path} was", (entry.source,))
            continue
        by_identity[entry.identity] = source
        if entry.is_adopted_original and not is_config_source(entry.source):
            _skip(tree, source, entry.adopted_from, skipped)
    # Several hosts may read one file. Each is skipped in turn, unless the plan finds another place for it.
    while True:
        plan = _plan(tree, entries)
        again = [one for one in plan.targets if entry_for(one).identity in by_identity]
        if not [one for one in again if _skip(tree, by_identity[entry_for(one).identity], one.host, skipped)]:
            break
    for source in dict.fromkeys(by_identity.values()):
        yield _report(tree, plan, source, entries)


def _plan(tree: Tree, entries: list[Entry]) -> Plan:
    return make_plan(make_context(tree, effective_config(tree), entries), level_of(tree))


def _has_main_file(tree: Tree, entry: PartEntry, skill: Source) -> bool:
    folder = entry.path.removesuffix(entry.source.removeprefix(skill.path))
    return any(path.lower() == f"{folder}/skill.md".lower() for path in tree.under(folder))


def _skip(tree: Tree, source: Source, host_id: str, skipped: dict[Source, set[str]]) -> bool:
    """Returns whether that is new."""
    if host_id in skipped.setdefault(source, set()):
        return False
    skipped[source].add(host_id)
    edit_config.edit(tree, partial(edit_config.with_skip, host_id, item_name(source.feature, source.name)))
    return True


def _report(tree: Tree, plan: Plan, source: Source, entries: list[Entry]) -> Note:
    """Says who still has the item or, if nobody has, deletes its source."""
    item = item_name(source.feature, source.name)
    hosts = sorted({one.host for one in plan.deliveries if item_name(one.feature, one.name) == item})
    if not hosts and (setup := inherited.origins(tree).get(item)):
        text = f"stays removed, although it comes from {setup}"
        return Note("carried", "", source.feature, text, (source.name,))
    if hosts or any(_is_original_of(source, entry) for entry in entries):
        others = ", ".join(hosts) or "hosts that are not selected"
        text = f"stays removed where it was removed. Still there for {others}; its source is {source.path}"
        return Note("carried", "", source.feature, text, (source.name,))
    edit_config.edit(tree, partial(_without, source))
    if not source.key:
        for path in (source.path, *tree.under(source.path)):
            tree.stage(path, None)
    return Note(
        "carried", "", source.feature, "removed from the sources too, as no host has it", (source.name,)
    )


def _is_original_of(source: Source, entry: Entry) -> bool:
    return isinstance(entry, PartEntry) and entry.is_adopted_original and source.holds(entry.source)


def _without(source: Source, table: Table) -> Table:
    table = edit_config.without_skips(item_name(source.feature, source.name), table)
    if source.feature == "mcp":
        return edit_config.with_servers(table, {source.name: None})
    if source.feature == "permissions":
        decision, _, rule = source.name.partition(" ")
        return edit_config.without_permission(decision, rule, table)
    if source.feature == "hooks":
        del table["hooks"][source.name]
    return table
