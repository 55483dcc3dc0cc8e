"""Plain `sync`: a change on one side is carried to the others, and what a host has gained is shared."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from everyagent.config.schema import item_name
from everyagent.sync import edit_config, engine
from everyagent.sync.adoption.adopt_all import adopt_all
from everyagent.sync.adoption.results import Adopted, Choices, Declared, Unshared
from everyagent.sync.baseline import Baseline, read_baseline
from everyagent.sync.engine import Outcome
from everyagent.sync.inventory.collect import try_adoption
from everyagent.sync.levels import level_of
from everyagent.sync.lockfile.entries import Entry, PartEntry
from everyagent.sync.notes import Note
from everyagent.sync.tree.staging import Tree


def stage(tree: Tree, *, force: bool = False, trust_copies: bool = False) -> Outcome:
    """With `trust_copies`, a copy counts as edited where the history cannot tell which side changed."""
    before = read_baseline(tree)
    outcome = engine.stage(tree, before, force=force)
    if outcome.edits:
        from everyagent.sync import pull

        pulled = pull.stage(tree, outcome, trust_copies=trust_copies)
        if pulled.refused:
            return replace(outcome, edits=pulled.refused)
        outcome = _continued(outcome, before, pulled.entries, pulled.notes)
        outcome.state_files.update(engine.backups_of(tree, pulled.backups))
    if level_of(tree).is_project and not outcome.edits:
        outcome = _with_new_pieces_shared(outcome, before)
    return outcome


def _with_new_pieces_shared(outcome: Outcome, before: Baseline) -> Outcome:
    tree, adoptable = outcome.tree, try_adoption(outcome)
    if all(isinstance(result, Note | Unshared) for result in adoptable):
        return replace(outcome, adoptable=adoptable)
    results = adopt_all(tree, outcome.config, outcome.entries, Choices(only_new=True))
    entries = [result for result in results if isinstance(result, Entry)]
    declared = [result for result in results if isinstance(result, Declared)]
    adopted = [result for result in results if isinstance(result, Adopted)]
    if not (entries or declared or adopted):
        return replace(outcome, adoptable=adoptable)
    if declared:
        edit_config.edit(tree, partial(edit_config.with_declared, declared))
    for item in _added_again(outcome, entries):
        edit_config.edit(tree, partial(edit_config.without_skips, item))
    notes = [Note("carried", "", one.feature, "new, and now shared", (one.name,)) for one in adopted]
    return _continued(outcome, before, [*outcome.entries, *entries], notes)


def _added_again(outcome: Outcome, entries: list[Entry]) -> Iterator[str]:
    """The items that a host skipped because they were removed there, and that are back."""
    back = {(entry.source, entry.adopted_from) for entry in entries if isinstance(entry, PartEntry)}
    for source in outcome.plan.sources:
        item = item_name(source.feature, source.name)
        for host_id in outcome.config.hosts_that_skip(item):
            if any(host == host_id and source.holds(name) for name, host in back):
                yield item


def _continued(outcome: Outcome, before: Baseline, entries: list[Entry], notes: list[Note]) -> Outcome:
    """Syncs again, on top of what is staged."""
    then = engine.stage(outcome.tree, before.with_entries(entries))
    carried = [note for note in outcome.notes if note.is_change]
    backups = {name: data for name, data in outcome.state_files.items() if name.startswith(engine.BACKUPS)}
    return replace(
        then,
        notes=[*carried, *notes, *then.notes],
        sources=outcome.sources | then.sources,
        state_files=backups | then.state_files,
    )
