"""Adopting permission rules. An allow stays with its host until the user moves it."""

from collections.abc import Iterator
from typing import cast

from msgspec.structs import replace

from everyagent.config.permissions import DECISIONS, Rule
from everyagent.formats import structured, text
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import PermissionPlace
from everyagent.support.errors import printable
from everyagent.sync.adoption import private, results
from everyagent.sync.adoption.results import Adopted, Adoption, Declared, Result, Unshared
from everyagent.sync.features.permissions import ignore_files
from everyagent.sync.features.permissions import translate as permissions_translate
from everyagent.sync.features.permissions.plan import target
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.entries import Identity, ItemEntry, KeyEntry
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.parts import entry_for
from everyagent.sync.paths import permission_source
from everyagent.sync.placement import Choice
from everyagent.sync.tree.staging import Tree

_NO_KIND = "other"  # of an entry that is no rule of ours
Written = tuple[
    str, str, str, str
]  # the file, the host's word for the decision, the kind if known, the entry


def adopt_permissions(adoption: Adoption) -> Iterator[Result]:
    # By decision, kind, pattern and host; an empty host stands for all.
    known = {
        (decision, rule.kind, rule.pattern, host_id): rule
        for (decision, rule), audience in adoption.config.permission_rules().items()
        for host_id in audience or ("",)
    }
    for host, place in adoption.places("permissions"):
        yield from _adopt_place(adoption, Choice(host, place), known)
    denials = [rule for (decision, *_), rule in known.items() if decision == "deny"]
    yield from ignore_files.adopt(adoption, denials)


def _adopt_place(
    adoption: Adoption, choice: Choice, known: dict[tuple[str, str, str, str], Rule]
) -> Iterator[Result]:
    place, host_id = cast(PermissionPlace, choice.place), choice.host.id
    decisions = {word: decision for decision, word in place.decisions.items()}
    in_lockfile = adoption.identities
    for path, word, kind, entry in _written(adoption.tree, place, adoption.whole_files, in_lockfile):
        if _is_ours(in_lockfile, place, path, word, kind, entry):
            continue
        readers = adoption.readers("permissions", place)
        if private.in_commands(adoption.tree, [entry]):
            name = f"a rule in {path}"  # Its text must not be printed.
            yield Unshared("permissions", name, path, readers, "not-portable", private.REASON)
            continue
        rule, decision = permissions_translate.from_host(entry, kind, place), decisions.get(word)
        if (
            not rule
            or rule.kind == "parameter"
            or not decision
            or structured.encoding_error(entry)
            or not _round_trips(decision, rule, entry, place)
        ):
            reason = "not adopted: other hosts have no rule that means the same"
            yield Unshared("permissions", printable(f"{word} {entry}"), path, readers, "not-portable", reason)
            continue
        if kept := adoption.kept_to_host("permissions", f"{decision} {rule.text}", path, readers):
            yield kept
            continue
        only = host_id if decision == "allow" else ""
        key = (decision, rule.kind, rule.pattern)
        same = known.get((*key, "")) or known.get((*key, only))
        if not same:
            known[(*key, only)] = rule
            name = f"{decision} {rule.text}"
            yield Unshared("permissions", name, path, readers)
            yield Adopted("permissions", f"{name} (for {only} alone)" if only else name)
            table = ("host", only, "permissions") if only else ("permissions",)
            yield Declared((*table, decision), [rule.text])
        yield from _claim(path, decision, same or rule, entry, choice)


def _is_ours(
    in_lockfile: set[Identity], place: PermissionPlace, path: str, word: str, kind: str, entry: str
) -> bool:
    """Whether we wrote the rule, or have adopted it."""
    if structured.encoding_error(entry):
        return False
    if place.shape == "lists":
        return Identity(path, ItemEntry, (*place.key, word), digest_value(entry)) in in_lockfile
    table = (*place.key, place.tools[kind]) if kind in place.tools else place.key
    return Identity(path, KeyEntry, (*table, entry)) in in_lockfile


def _claim(path: str, decision: str, rule: Rule, entry: str, choice: Choice) -> Iterator[Result]:
    place = cast(PermissionPlace, choice.place)
    if place.shape == "prefixes":  # a program, which we read but do not edit
        yield results.origin(path, permission_source(decision, rule.text), entry.split()[-1])
    elif _round_trips(decision, rule, entry, place):
        yield replace(entry_for(target(decision, rule, entry, choice)), adopted_from=choice.host.id)


def _round_trips(decision: str, rule: Rule, entry: str, place: PermissionPlace) -> bool:
    try:
        return entry in permissions_translate.to_host(decision, rule, place, [entry])
    except Untranslatable:
        return False


def _written(
    tree: Tree, place: PermissionPlace, owned_files: set[str], in_lockfile: set[Identity]
) -> Iterator[Written]:
    if place.shape == "prefixes":
        folder, suffix = place.path.rpartition("/")[0], place.path.rpartition(".")[2]
        for path in (
            path for path in tree.under(folder) if path.endswith(suffix) and path not in owned_files
        ):
            yield from ((path, word, "command", prefix) for word, prefix in _prefixes(tree, path))
        return
    rules = structured.lookup(tree.table(place.path), place.key) if tree.is_shared(place.path) else None
    if not isinstance(rules, dict):
        return
    for word, entries in rules.items():
        if place.shape == "lists":
            listed = entries if isinstance(entries, list) else [entries]
            yield from ((place.path, word, "", str(entry)) for entry in listed)
        elif not isinstance(entries, dict):
            yield place.path, str(entries), _NO_KIND, word
        else:
            kind = next((kind for kind, tool in place.tools.items() if tool == word), _NO_KIND)
            portable = dict(_without_exceptions(entries))
            for pattern, decision in entries.items():
                if pattern in portable and kind != _NO_KIND:
                    yield place.path, decision, kind, pattern
                elif not _is_ours(in_lockfile, place, place.path, decision, kind, pattern):
                    yield place.path, str(decision), _NO_KIND, f"{word}: {pattern}"


def _prefixes(tree: Tree, path: str) -> list[tuple[str, str]]:
    try:
        return list(permissions_translate.read_prefix_rules(text.decode(tree.data(path), path)))
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        return []  # it computes its rules; they stay its own


def _without_exceptions(table: Table) -> Iterator[tuple[str, str]]:
    """Yields the rules that are safe to adopt: not `*`, and not loosened by a later rule.

    In a host's table the last match wins, but in our config the strictest does.
    """
    rules = [(pattern, decision) for pattern, decision in table.items() if decision in DECISIONS]
    for position, (pattern, decision) in enumerate(rules, 1):
        weaker = (
            other for other, later in rules[position:] if DECISIONS.index(later) < DECISIONS.index(decision)
        )
        if pattern != "*" and not any(_may_overlap(pattern, other) for other in weaker):
            yield pattern, decision


def _may_overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one.partition("*")[0], other.partition("*")[0]), key=len)
    return longer.startswith(shorter)
