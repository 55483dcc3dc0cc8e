"""Adopting permission rules. An allow stays with its host until the user moves it."""

from collections.abc import Iterable, Iterator
from typing import cast

from msgspec.structs import replace

from everyagent.config.permissions import DECISIONS, Rule
from everyagent.config.schema import Config
from everyagent.formats import structured, text
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import PermissionPlace
from everyagent.sync.adoption import results
from everyagent.sync.adoption.results import Adopted, Declared, Result
from everyagent.sync.features.permissions import translate as permissions_translate
from everyagent.sync.features.permissions.plan import target
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile import Slot
from everyagent.sync.parts import entry_for
from everyagent.sync.paths import permission_source
from everyagent.sync.placement import Choice
from everyagent.sync.tree.staging import Tree

Written = tuple[
    str, str, str, str
]  # the file, the host's word for the decision, the kind if known, the entry


def adopt(tree: Tree, hosts: Iterable[Host], config: Config, owned: set[Slot]) -> Iterator[Result]:
    known = {
        (decision, *rule[1:], host): rule
        for (decision, rule), to in config.permission_rules().items()
        for host in to or ("",)
    }
    for host, spot in results.places(hosts, "permissions"):
        place, choice = cast(PermissionPlace, spot), Choice(host, spot)
        ours = {word: decision for decision, word in place.decisions.items()}
        for path, word, kind, entry in _written(tree, place, {slot[0] for slot in owned}):
            rule, decision = permissions_translate.from_host(entry, kind, place), ours.get(word)
            if not rule or not decision or not _round_trips(decision, rule, entry, place):
                continue
            if place.shape != "prefixes" and entry_for(target(decision, rule, entry, choice)).slot in owned:
                continue
            only = host.id if decision == "allow" else ""
            same = known.get((decision, *rule[1:], "")) or known.get((decision, *rule[1:], only))
            if not same:
                known[decision, *rule[1:], only] = rule
                yield Adopted("permissions", f"{decision} {rule.text}" + f" (for {only} alone)" * bool(only))
                yield Declared((*(("host", only) if only else ()), "permissions", decision), [rule.text])
            yield from _claim(path, decision, same or rule, entry, choice)


def _claim(path: str, decision: str, rule: Rule, entry: str, choice: Choice) -> Iterator[Result]:
    place = cast(PermissionPlace, choice.place)
    if place.shape == "prefixes":  # a program, which we read but do not edit
        yield results.origin(path, permission_source(decision, rule.text), entry.split()[-1])
    elif _round_trips(decision, rule, entry, place):
        yield replace(entry_for(target(decision, rule, entry, choice)), adopted=choice.host.id)


def _round_trips(decision: str, rule: Rule, entry: str, place: PermissionPlace) -> bool:
    try:
        return entry in permissions_translate.to_host(decision, rule, place)
    except Untranslatable:
        return False


def _written(tree: Tree, place: PermissionPlace, owned_files: set[str]) -> Iterator[Written]:
    if place.shape == "prefixes":
        folder, suffix = place.path.rpartition("/")[0], place.path.rpartition(".")[2]
        for path in (
            path for path in tree.under(folder) if path.endswith(suffix) and path not in owned_files
        ):
            yield from ((path, word, "command", prefix) for word, prefix in _prefixes(tree, path))
        return
    shared = tree.is_shared(place.path)
    rules = structured.part(tree.data(place.path), place.path, place.key) if shared else None
    if not isinstance(rules, dict):
        return
    for word, entries in rules.items() if place.shape == "lists" else ():
        listed = entries if isinstance(entries, list) else ()
        yield from ((place.path, word, "", entry) for entry in listed if isinstance(entry, str))
    for kind, tool in place.tools.items():
        if isinstance(table := rules.get(tool), dict):
            yield from ((place.path, word, kind, pattern) for pattern, word in _without_exceptions(table))


def _prefixes(tree: Tree, path: str) -> list[tuple[str, str]]:
    try:
        return list(permissions_translate.read_prefix_rules(text.decode(tree.data(path), path)))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return []  # it computes its rules; they stay its own


def _without_exceptions(table: Table) -> Iterator[tuple[str, str]]:
    """In a table the last match wins; with us the strictest does. A rule with a later exception stays put."""
    rules = [(pattern, word) for pattern, word in table.items() if word in DECISIONS]
    for position, (pattern, word) in enumerate(rules, 1):
        weaker = (
            other for other, later in rules[position:] if DECISIONS.index(later) < DECISIONS.index(word)
        )
        if pattern != "*" and not any(_may_overlap(pattern, other) for other in weaker):
            yield pattern, word


def _may_overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one.partition("*")[0], other.partition("*")[0]), key=len)
    return longer.startswith(shorter)
