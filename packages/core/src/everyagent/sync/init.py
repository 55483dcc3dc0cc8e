"""Setting a project up: select hosts, adopt what is there, then sync."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import partial, reduce

from msgspec.structs import replace

from everyagent.config.schema import FEATURES, Config, Feature
from everyagent.formats import blocks, text
from everyagent.formats.structured import Table
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.sync import edit_config, engine, level, locks
from everyagent.sync.adoption.results import Adopted, Declared, Result
from everyagent.sync.engine import Outcome
from everyagent.sync.features.hooks import adopt as hooks_adopt
from everyagent.sync.features.instructions import adopt_personal
from everyagent.sync.features.instructions.plan import source_files
from everyagent.sync.features.mcp import adopt as mcp_adopt
from everyagent.sync.features.permissions import adopt as permissions_adopt
from everyagent.sync.features.prompts import adopt as prompts_adopt
from everyagent.sync.features.skills import adopt as skills_adopt
from everyagent.sync.lockfile import Entry
from everyagent.sync.paths import DOCUMENTS, INSTRUCTIONS
from everyagent.sync.targets import Note
from everyagent.sync.tree.staging import Tree


def stage(
    tree: Tree, host_ids: Iterable[str], only: Iterable[Feature], without: Iterable[Feature]
) -> Outcome:
    before = engine.read_config(tree)
    off = ({*FEATURES} - {*only} if only else {*before.without}) | {*without}
    selection: Table = {
        "hosts": sorted({*before.hosts, *host_ids}),
        "without": [f for f in FEATURES if f in off],
    }
    changed = {key: value for key, value in selection.items() if {*value} != {*getattr(before, key)}}
    entries = edit_config.as_setup(tree, locks.read(tree).entries, lambda table: table | changed)
    results = list(_adopt(tree, engine.read_config(tree), entries))
    entries = edit_config.as_setup(tree, entries, partial(_with_declared, results))
    outcome = engine.stage(tree, [*entries, *(result for result in results if isinstance(result, Entry))])
    notes = [*(result for result in results if isinstance(result, Note)), *_about_instructions(outcome)]
    adopted = tuple(result for result in results if isinstance(result, Adopted))
    return replace(outcome, notes=[*notes, *outcome.notes], adopted=adopted)


def _adopt(tree: Tree, config: Config, entries: list[Entry]) -> Iterator[Result]:
    def hosts(feature: Feature) -> list[Host]:
        return [host for host in level.every_host(tree) if config.has(feature, host.id)]

    owned = {entry.path for entry in entries}
    if level.is_personal(tree):
        yield from adopt_personal.adopt(tree, hosts("instructions"), owned)
    if config.has("skills"):
        yield from skills_adopt.adopt(tree, hosts("skills"), owned)
    for feature in filter(config.has, DOCUMENTS):
        yield from prompts_adopt.adopt(tree, hosts(feature), feature, owned)
    slots = {entry.slot for entry in entries}
    yield from mcp_adopt.adopt(tree, hosts("mcp"), config.mcp, slots)
    yield from permissions_adopt.adopt(tree, hosts("permissions"), config, slots)
    yield from hooks_adopt.adopt(tree, hosts("hooks"), config)


def _with_declared(results: list[Result], table: Table) -> Table:
    for result in (result for result in results if isinstance(result, Declared)):
        *parents, name = result.key
        inner = reduce(lambda outer, key: outer.setdefault(key, {}), parents, table)
        inner[name] = (
            [*inner.get(name, ()), *result.value] if isinstance(result.value, list) else result.value
        )
    return table


def _about_instructions(outcome: Outcome) -> Iterator[Note]:
    tree, sources = outcome.tree, source_files(outcome.tree)
    if not outcome.config.has("instructions"):
        return
    if INSTRUCTIONS not in sources:
        where, flag = (f"{tree.root}/", " --global") if level.is_personal(tree) else ("", "")
        yield Note("", "instructions", f"write {where}{INSTRUCTIONS}, then run `everyagent sync{flag}`", True)
    ours = {entry.path for entry in outcome.entries if entry.kind == "file"}
    names = {name for host in catalog.every() if host.instructions for name in host.instructions.own}
    for source in sources:
        for path in sorted(posixpath.join(posixpath.dirname(source), name) for name in names):
            is_own = path not in ours and tree.is_shared(path) and tree.data(path) != tree.data(source)
            if is_own and (shared := _lines(tree, path) & _lines(tree, source)):
                problem = f"in both {source} and {path}, which stays yours, so it arrives twice"
                yield Note("", "instructions", problem, names=tuple(map(repr, sorted(shared))))


def _lines(tree: Tree, path: str) -> set[str]:
    """Those that say something: no headings, rules or fences."""
    lines = map(str.strip, text.decode(blocks.write(tree.data(path), path, {}), path).splitlines())
    return {line for line in lines if line and not line.startswith(("#", "```", "|-", "---"))}
