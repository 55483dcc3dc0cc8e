"""Permission rules: natively where the host has them, and a deny by our pre-tool hook elsewhere."""

from collections.abc import Iterator
from functools import partial
from typing import Any, cast

from everyagent.config.permissions import DECISIONS, Rule
from everyagent.formats import structured
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import PermissionPlace
from everyagent.project import CONFIG
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.features.permissions import translate as permissions_translate
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.notes import Code, Note
from everyagent.sync.paths import PERMISSION_PREFIX, permission_source
from everyagent.sync.placement import Choice, Request
from everyagent.sync.targets import Delivery, File, Item, Key, Planned, Source, Target, from_setting


def plan_permissions(context: Context) -> Iterator[Planned]:
    prefixes: dict[str, list[tuple[str, str]]] = {}
    tables = _Tables(context)
    for (decision, rule), audience in context.config.permission_rules().items():
        source, name = permission_source(decision, rule.text), f"{decision} {rule.text}"
        yield Source("permissions", name, CONFIG, audience, source)
        found = placement.originals(context, "permissions", source, lambda spot: spot.path)
        request = Request("permissions", audience, (*found,))
        placed = placement.place(context, request, partial(_objection, tables, decision, rule))
        for host in context.hosts("permissions"):
            if host.id in placed.served:
                yield Delivery(host.id, "permissions", name, placed.served[host.id])
            elif host.id in (audience or (host.id,)):
                yield _fallback(
                    context,
                    host,
                    decision,
                    rule,
                    next(text for who, _, text in placed.problems if who == host.id),
                )
        for choice in placed.choices:
            place = cast(PermissionPlace, choice.place)
            yield from map(from_setting, place.needs)
            for entry in permissions_translate.to_host(decision, rule, place):
                if place.shape == "prefixes":
                    prefixes.setdefault(place.path, []).append((place.decisions[decision], entry))
                else:
                    yield target(decision, rule, entry, choice, tables.stricter(decision, rule, place))
    for path, rules in prefixes.items():
        yield File(
            permissions_translate.prefix_rules(rules),
            path=path,
            source=PERMISSION_PREFIX,
            source_hash=digest_value(rules),
        )


def target(decision: str, rule: Rule, entry: str, choice: Choice, stricter: tuple[str, ...] = ()) -> Target:
    place, source = cast(PermissionPlace, choice.place), permission_source(decision, rule.text)
    word, path, host_id = place.decisions[decision], place.path, choice.host.id
    if place.shape == "lists":
        beside = tuple(place.decisions.values()) * place.needs_each_list
        return Item((*place.key, word), entry, beside, path=path, source=source, host=host_id)
    return Key(
        (*_table_key(rule, place), entry), word, goes_before=stricter, path=path, source=source, host=host_id
    )


class _Tables:
    """The user's own tables of rules, in which the last match wins."""

    def __init__(self, context: Context) -> None:
        self._tree = context.tree

    def find(self, path: str, key: tuple[str, ...]) -> Any:
        return structured.lookup(self._tree.table(path), key)

    def stricter(self, decision: str, rule: Rule, place: PermissionPlace) -> tuple[str, ...]:
        """The patterns that ours must not outrank. To ask about everything else is only a default."""
        table = self.find(place.path, _table_key(rule, place)) if place.shape == "table" else None
        words = [place.decisions[other] for other in DECISIONS[DECISIONS.index(decision) + 1 :] if table]
        return tuple(
            key for key, word in (table or {}).items() if word in words and (key, word) != ("*", "ask")
        )


def _table_key(rule: Rule, place: PermissionPlace) -> tuple[str, ...]:
    return (*place.key, place.tools[rule.kind]) if rule.kind in place.tools else place.key


def _objection(tables: _Tables, decision: str, rule: Rule, choice: Choice) -> str:
    place = cast(PermissionPlace, choice.place)
    try:
        permissions_translate.to_host(decision, rule, place)
    except Untranslatable as reason:
        return str(reason)
    for spot in choice.host.permissions if place.shape == "table" else ():
        for key in (place.key, _table_key(rule, place)):
            if not isinstance(tables.find(spot.path, key), dict | None):
                return f"{spot.path} has one answer for all of `{'.'.join(key)}`, which a table would replace"
    return ""


def _fallback(context: Context, host: Host, decision: str, rule: Rule, problem: str) -> Planned:
    name, events = f"{decision} {rule.text}", host.events
    if decision == "deny" and events and context.config.has("hooks", host.id):
        if events.layout == "user":
            problem = "not delivered: only the user-level plugin can enforce it"
        elif rule.kind == "mcp" and not events.mcp_tool:
            problem = "not delivered: its hooks do not say which server is called"
        else:
            return Delivery(host.id, "permissions", name)
    code: Code = (
        "needs-plugin" if decision == "deny" and events and events.layout == "user" else "not-enforced"
    )
    if decision == "allow":
        return Note("unsupported", host.id, "permissions", problem, (name,))
    return Note(code, host.id, "permissions", problem.replace("not delivered", "NOT enforced"), (name,))
