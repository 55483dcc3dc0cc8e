"""Setting a project up: select hosts, adopt what is there, then sync."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from everyagent import project
from everyagent.config.docs import Docs
from everyagent.config.schema import FEATURES, Config, Feature
from everyagent.formats import structured
from everyagent.formats.structured import Table
from everyagent.support import git
from everyagent.support.record import Record
from everyagent.sync import edit_config, engine
from everyagent.sync.adoption import other_tools
from everyagent.sync.adoption.adopt_all import adopt_all
from everyagent.sync.adoption.results import Adopted, Choices, Declared, claim
from everyagent.sync.baseline import Baseline, read_baseline
from everyagent.sync.engine import Outcome
from everyagent.sync.levels import effective_config, level_of, read_config
from everyagent.sync.lockfile.entries import Entry, ReadOnlyOriginal
from everyagent.sync.notes import Note
from everyagent.sync.parts import entry_for
from everyagent.sync.paths import INSTRUCTIONS
from everyagent.sync.targets import File, Key
from everyagent.sync.tree import git_files
from everyagent.sync.tree.staging import Tree


class Options(Record, frozen=True):
    hosts: tuple[str, ...] = ()  # added to those that are selected
    only: tuple[Feature, ...] = ()
    without: tuple[Feature, ...] = ()
    exclude: tuple[str, ...] = ()
    choices: Choices = Choices()
    attribution: str | Table | None = None  # for the gate in a project that has no setting yet
    docs_start: str = ""  # the new value of `start` in the config's `[docs]`, if it is to change
    extends: tuple[str, ...] = ()  # added to the config's list
    # Copies the extended setups. It runs after adoption, so that the project's own items are there to win.
    inherit: Callable[[Tree], list[Note]] = lambda _: []


class Result(Record, frozen=True):
    outcome: Outcome
    adopted: list[Adopted]


def stage(tree: Tree, options: Options) -> Result:
    changed = _changed_keys(read_config(tree), options)
    if _suits_links(tree):
        changed["links"] = True
    before = read_baseline(tree)
    entries = edit_config.edit_and_record(tree, before.entries, lambda table: table | changed)
    if options.docs_start:
        entries = edit_config.edit_and_record(tree, entries, partial(_with_docs_start, options.docs_start))
    if options.attribution:
        entries = edit_config.edit_and_record(tree, entries, partial(_with_attribution, options.attribution))
    results = adopt_all(tree, effective_config(tree), entries, options.choices)
    declared = [result for result in results if isinstance(result, Declared)]
    entries = edit_config.edit_and_record(tree, entries, partial(edit_config.with_declared, declared))
    entries += [result for result in results if isinstance(result, Entry)]
    if options.extends:
        entries = edit_config.edit_and_record(tree, entries, partial(_with_extends, options.extends))
    results += options.inherit(tree)
    entries += _claim_output_of_other_tools(tree, before.with_entries(entries))
    outcome = engine.stage(tree, before.with_entries(entries), adopting=True)
    notes = [*(result for result in results if isinstance(result, Note)), *outcome.notes, *_advice(outcome)]
    if "links" in changed:
        text = "the repository tracks symlinks, so the config has `links = true`: any skills are linked"
        notes.append(Note("info", "", "", text))
    return Result(
        replace(outcome, notes=notes), [result for result in results if isinstance(result, Adopted)]
    )


def _suits_links(tree: Tree) -> bool:
    """The choice is made once, in a new setup. A team that tracks symlinks has clones that can make them."""
    if not tree.store.is_repository or tree.read(project.CONFIG) or not project.git_dir(tree.root):
        return False
    modes = (mode for mode, _ in git_files.in_index(tree.root).values())
    return git.SYMLINK_MODE in modes and tree.store.has_symlinks()


def _changed_keys(before: Config, options: Options) -> Table:
    switched_off = {*FEATURES} - {*options.only} if options.only else {*before.without}
    wanted: Table = {
        "hosts": sorted({*before.hosts, *options.hosts}),
        "without": [feature for feature in FEATURES if feature in (*switched_off, *options.without)],
        "exclude": sorted({*before.exclude, *options.exclude}),
    }
    return {key: value for key, value in wanted.items() if {*value} != {*getattr(before, key)}}


def _with_extends(entries: tuple[str, ...], table: Table) -> Table:
    return table | {"extends": list(dict.fromkeys([*table.get("extends", ()), *entries]))}


def _with_attribution(setting: str | Table, table: Table) -> Table:
    return table | {"gate": table.get("gate", {}) | {"attribution": setting}}


def _with_docs_start(start: str, table: Table) -> Table:
    docs = table.get("docs", {})
    if docs.get("start", Docs().start) == start:
        return table
    return table | {"docs": docs | {"start": start}}


def _claim_output_of_other_tools(tree: Tree, before: Baseline) -> Iterator[Entry]:
    """Takes over the files that ruler or rulesync wrote where we write too. Git mostly ignores them."""
    entries = before.entries
    originals = (entry for entry in entries if isinstance(entry, ReadOnlyOriginal))
    imported = {entry.source for entry in originals if entry.path.startswith(other_tools.FOLDERS)}
    if not imported:
        return
    known = {entry.identity for entry in entries}
    for target in engine.stage(tree.fork(), before, adopting=True).plan.targets:
        if target.source not in imported or entry_for(target).identity in known:
            continue
        if isinstance(target, File) and (blob := tree.read(target.path)):
            yield claim(target.path, blob, target.source, target.host)
        elif isinstance(target, Key) and (value := structured.lookup(tree.table(target.path), target.key)):
            yield claim(target.path, value, target.source, target.host, target.key)


def _advice(outcome: Outcome) -> Iterator[Note]:
    tree, level = outcome.tree, level_of(outcome.tree)
    if outcome.config.has("instructions") and not tree.read(INSTRUCTIONS):
        path = INSTRUCTIONS if level.is_project else f"{tree.root}/{INSTRUCTIONS}"
        yield Note(
            "manual-step", "", "instructions", f"write {path}, then run `everyagent sync{level.option}`"
        )
    for folder in other_tools.FOLDERS:
        if tree.under(folder):
            text = f"{folder}/ is imported and no longer read; stop running that tool, and delete it at will"
            yield Note("manual-step", "", "", text)
