"""Taking out what we added, and nothing else."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from msgspec.structs import replace

from everyagent import project
from everyagent.config.schema import FEATURES, Config
from everyagent.formats.structured import Table
from everyagent.hosts import catalog
from everyagent.support.errors import UserError
from everyagent.sync import edit_config, engine, level, locks
from everyagent.sync.engine import Outcome
from everyagent.sync.lockfile import NOBODY, Entry, Kind, digest
from everyagent.sync.parts import Parts, open_parts
from everyagent.sync.paths import PARKED, declared, feature_of, unparked
from everyagent.sync.plan import Plan
from everyagent.sync.reconcile import Policy, Reconciler
from everyagent.sync.targets import Note
from everyagent.sync.tree.staging import Tree


def some(tree: Tree, host_ids: Iterable[str]) -> Outcome:
    def without_them(table: Table) -> Table:
        table["hosts"] = sorted({*catalog.ids_in(table.get("hosts", ()))} - {*host_ids})
        for host_id in host_ids if level.is_personal(tree) else ():  # or it would count as installed
            table.setdefault("host", {}).setdefault(host_id, {})["without"] = list(FEATURES)
        return table

    selected = level.with_installed_hosts(tree, engine.read_config(tree)).hosts
    entries = edit_config.as_setup(tree, locks.read(tree).entries, without_them)
    outcome = engine.stage(tree, entries, keep=lambda edit: edit.wanted is not None)
    strangers = [Note("", "", "it was not selected", names=(one,)) for one in host_ids if one not in selected]
    return replace(outcome, notes=[*outcome.notes, *strangers])


def everything(tree: Tree) -> Outcome:
    """Needs only the lock, so it works with broken sources too."""
    before = locks.read(tree)
    done = Reconciler(tree, before.entries, Policy(lambda _: "release", partial(before.is_hearsay, tree)))
    done.run([])
    notes = list(_bring_back_parked(tree))
    notes += _take_back_sources(tree, before.entries)
    return Outcome(
        tree, Config(), Plan(), [], done.edits, notes, done.sources, engine.state_of(done, before, None)
    )


def _bring_back_parked(tree: Tree) -> Iterator[Note]:
    for parked in tree.under(PARKED):
        path = unparked(parked)
        if tree.read(path) or not tree.real(path):
            yield Note("", "", "kept, because another file has its old place", names=(parked,))
        else:
            tree.stage(path, tree.read(parked))
            tree.stage(parked, None)


def _take_back_sources(tree: Tree, entries: list[Entry]) -> Iterator[Note]:
    """A source that `init` wrote goes only if nobody edited it and its original is still there."""
    opened = cache(lambda path, kind: open_parts(path, kind, tree.read(path), {}))
    has_original = {entry.source for entry in entries if _is_original(tree, entry, opened)}
    groups: dict[str, dict[str, str]] = {}
    for entry in (entry for entry in entries if entry.kind == "source"):
        is_skill = feature_of(entry.path) == "skills"
        groups.setdefault("/".join(entry.path.split("/")[: 3 if is_skill else None]), {})[entry.path] = (
            entry.hash
        )
    for group, written in groups.items():
        present = {
            path: digest(blob.data) for path in [group, *tree.under(group)] if (blob := tree.read(path))
        }
        if present == written and all(_contents(tree, path) <= has_original for path in written):
            for path in written:
                tree.stage(path, None)
        elif present:
            yield Note("", "", "kept: it holds work that is nowhere else", names=(group,))


def _is_original(tree: Tree, entry: Entry, opened: Callable[[str, Kind], Parts]) -> bool:
    if entry.kind in ("parked", "origin"):
        return bool(tree.read(entry.path)) and "".join(entry.key).encode() in tree.data(entry.path)
    if entry.adopted in ("", NOBODY):
        return False
    return opened(entry.path, entry.kind).get(entry) is not None


def _contents(tree: Tree, source: str) -> set[str]:
    if source != project.CONFIG:
        return {source}
    try:
        return declared(engine.read_config(tree))
    except UserError:
        return {source}
