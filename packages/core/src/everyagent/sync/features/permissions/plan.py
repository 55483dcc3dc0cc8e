"""Planning permission rules.

A host that has such rules gets them in its own config. For any other, our pre-tool hook enforces a `deny`.
"""

from collections.abc import Iterator
from functools import partial
from typing import cast

from everyagent.config.permissions import DECISIONS, Rule
from everyagent.config.schema import item_name
from everyagent.formats import structured
from everyagent.hook_protocol import subscriptions
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import PermissionPlace
from everyagent.project import CONFIG
from everyagent.sync import placement
from everyagent.sync.context import Context
from everyagent.sync.features.permissions import ignore_files
from everyagent.sync.features.permissions import translate as permissions_translate
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.lockfile.hashes import digest_value
from everyagent.sync.notes import Code, Note
from everyagent.sync.paths import PERMISSION_PREFIX, permission_source
from everyagent.sync.placement import Choice, Placement, Request
from everyagent.sync.targets import Delivery, File, Item, Key, Planned, Source, Target, from_setting
from everyagent.sync.tree.staging import Tree


def plan_permissions(context: Context) -> Iterator[Planned]:
    prefix_files: dict[str, list[tuple[str, str]]] = {}
    ignored = ignore_files.wanted(context)
    for (decision, rule), audience in context.config.permission_rules().items():
        source = permission_source(decision, rule.text)
        name = f"{decision} {rule.text}"
        skipped_by = context.config.hosts_that_skip(item_name("permissions", name))
        yield Source("permissions", name, CONFIG, audience, source)
        originals = tuple(placement.originals(context, "permissions", source, lambda place: place.path))
        request = Request("permissions", name, audience, originals)
        placed = placement.place(context, request, partial(_objection, context.tree, decision, rule))
        for host in context.hosts("permissions"):
            is_for_host = (not audience or host.id in audience) and host.id not in skipped_by
            if host.id in placed.served or is_for_host:
                report = _report(context, placed, host, decision, rule)
                if isinstance(report, Note) and decision == "deny":
                    report = ignore_files.delivery(host, rule, ignored) or report
                yield report
        for choice in placed.choices:
            place = cast(PermissionPlace, choice.place)
            yield from map(from_setting, place.needs)
            if place.shape != "prefixes":
                yield from _targets(context.tree, decision, rule, choice)
                continue
            for entry in permissions_translate.to_host(decision, rule, place):
                prefix_files.setdefault(place.path, []).append((place.decisions[decision], entry))
    yield from ignore_files.plan(context.tree, ignored)
    for path, rules in prefix_files.items():
        data = permissions_translate.write_prefix_rules(rules)
        yield File(data, path=path, source=PERMISSION_PREFIX, source_hash=digest_value(rules))


def _targets(tree: Tree, decision: str, rule: Rule, choice: Choice) -> Iterator[Target]:
    place = cast(PermissionPlace, choice.place)
    listed = structured.lookup(tree.table(place.path), (*place.key, place.decisions[decision]))
    existing = listed if isinstance(listed, list) else []
    for each in permissions_translate.with_implied(decision, rule, place):
        if each is rule or not _objection(tree, decision, each, choice):
            stricter = _stricter_patterns(tree, decision, each, place)
            for entry in permissions_translate.to_host(decision, each, place, existing):
                yield target(decision, each.replace(text=rule.text), entry, choice, stricter)


def target(decision: str, rule: Rule, entry: str, choice: Choice, stricter: tuple[str, ...] = ()) -> Target:
    """Returns the list item or key for `entry`, which is the rule in the host's dialect.

    In a table, the key goes before the patterns in `stricter`.
    """
    place, source = cast(PermissionPlace, choice.place), permission_source(decision, rule.text)
    host_decision, path, host_id = place.decisions[decision], place.path, choice.host.id
    if place.shape == "lists":
        required_lists = tuple(place.decisions.values()) if place.needs_each_list else ()
        return Item(
            (*place.key, host_decision), entry, required_lists, path=path, source=source, host=host_id
        )
    key = (*_table_key(rule, place), entry)
    return Key(key, host_decision, goes_before=stricter, path=path, source=source, host=host_id)


def _stricter_patterns(tree: Tree, decision: str, rule: Rule, place: PermissionPlace) -> tuple[str, ...]:
    """Returns the user's patterns that must stay after ours, because in a table the last match wins."""
    if place.shape != "table":
        return ()
    table = structured.lookup(tree.table(place.path), _table_key(rule, place))
    if not table:
        return ()
    stricter = [place.decisions[other] for other in DECISIONS[DECISIONS.index(decision) + 1 :]]
    # `"*": "ask"` is only a default for everything else, so our rule may override it.
    return tuple(
        pattern
        for pattern, answer in table.items()
        if answer in stricter and (pattern, answer) != ("*", "ask")
    )


def _table_key(rule: Rule, place: PermissionPlace) -> tuple[str, ...]:
    return (*place.key, place.tools[rule.kind]) if rule.kind in place.tools else place.key


def _objection(tree: Tree, decision: str, rule: Rule, choice: Choice) -> str:
    """Returns why the rule cannot go into this place, or an empty string if it can."""
    place = cast(PermissionPlace, choice.place)
    try:
        permissions_translate.to_host(decision, rule, place)
    except Untranslatable as reason:
        return str(reason)
    if place.shape != "table":
        return ""
    for other in choice.host.permissions:
        for key in (place.key, _table_key(rule, place)):
            if not isinstance(structured.lookup(tree.table(other.path), key), dict | None):
                return (
                    f"{other.path} has one answer for all of `{'.'.join(key)}`, which a table would replace"
                )
    return ""


def _has_own_path_rules(host: Host) -> bool:
    """If so, they go on denying a file for which our hook would make an exception."""
    return any(not place.forms or "read" in place.forms for place in host.permissions)


def _report(context: Context, placed: Placement, host: Host, decision: str, rule: Rule) -> Delivery | Note:
    """Says whether the rule reaches the host, in its config or through our hook, and if not, why not."""
    name = f"{decision} {rule.text}"
    if host.id in placed.served:
        return Delivery(host.id, "permissions", name, placed.served[host.id])
    problem = next(text for host_id, _, text in placed.problems if host_id == host.id)
    if decision == "allow" or (rule.is_exception and _has_own_path_rules(host)):
        return Note("unsupported", host.id, "permissions", problem, (name,))
    events = host.events if decision == "deny" else None  # Our hook can deny a call, but it cannot ask.
    if events and context.config.has("hooks", host.id):
        if events.layout == "user":
            problem = "not delivered: only the user-level plugin can enforce it"
        elif subscriptions.can_enforce(events, rule):
            return Delivery(host.id, "permissions", name)
        elif rule.kind == "mcp":
            problem = "not delivered: its hooks do not say which server is called"
    code: Code = "needs-plugin" if events and events.layout == "user" else "not-enforced"
    return Note(code, host.id, "permissions", problem.replace("not delivered", "NOT enforced"), (name,))
